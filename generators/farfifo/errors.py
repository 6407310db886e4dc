"""The one kind of error that commands show as a message instead of a traceback."""


class UserError(Exception):
    """Something that the user can mend; the text names the cause."""

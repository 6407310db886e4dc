"""Runs a function in a forked copy of this process."""

import os
import pickle
import traceback
from collections.abc import Callable
from typing import TypeVar, cast

Result = TypeVar("Result")


class IsolatedError(Exception):
    """The function raised; the text is its traceback."""


def isolated(function: Callable[[], Result]) -> Result:
    """The function's result, with none of its side effects on this process."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            with open(writer, "wb") as pipe:
                try:
                    pipe.write(pickle.dumps((function(), None)))
                except Exception:
                    pipe.write(pickle.dumps((None, traceback.format_exc())))
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        answer = pipe.read()
    _, status = os.waitpid(child, 0)
    if not answer:
        raise IsolatedError(f"the child process ended with status {os.waitstatus_to_exitcode(status)}")
    result, failure = pickle.loads(answer)
    if failure:
        raise IsolatedError(failure)
    return cast(Result, result)

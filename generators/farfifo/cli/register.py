"""`farfifo register`: tells FuseSoC where the installed cores and boards are."""

import configparser
import os
from pathlib import Path
from typing import Annotated

import typer

from farfifo.errors import UserError


def register(
    everywhere: Annotated[
        bool, typer.Option("--global", help="For all your projects, not only the one in this folder.")
    ] = False,
) -> None:
    """Add this installation's cores and boards to fusesoc.conf."""
    folder = (
        Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "fusesoc")
        if everywhere
        else Path()
    )
    path = folder / "fusesoc.conf"
    library = Path(__file__).parents[1] / "library"
    # `fusesoc library add` would keep an old location without a word.
    settings = configparser.ConfigParser(interpolation=None)
    try:
        settings.read(path)
    except (configparser.Error, UnicodeError) as error:
        raise UserError(f"{path} cannot be read: {error}") from error
    settings["library.farfifo"] = {"location": str(library).replace("%", "%%"), "sync-type": "local"}
    folder.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        settings.write(file)
    typer.echo(f"{path} now lists {library}")

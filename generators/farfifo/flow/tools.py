"""Calls outside programs."""

import subprocess
from pathlib import Path

from farfifo.errors import UserError


class ToolError(UserError):
    """A program is missing or has failed."""


def run_tool(*command: str | Path, cwd: Path | None = None) -> str:
    """Runs a program to its end, and returns all that it printed."""
    try:
        done = subprocess.run(
            command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
        )
    except FileNotFoundError as error:
        raise ToolError(f"{command[0]} is not installed, or not on PATH") from error
    if done.returncode:
        raise ToolError(f"{command[0]} failed with status {done.returncode}:\n{done.stdout}")
    return done.stdout

"""`farfifo dissector`."""

import typer

from farfifo.cli import hosting


def dissector(config: hosting.ConfigFile = None) -> None:
    """Print a Wireshark dissector, in Lua."""
    from farfifo.config import Config
    from farfifo.host.dissector import lua
    from farfifo.yamlfile import load

    typer.echo(lua(load(Config, config) if config else Config()), nl=False)

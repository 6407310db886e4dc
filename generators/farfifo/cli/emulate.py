"""`farfifo emulate`."""

import signal
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Interface
from pathlib import Path
from typing import Annotated

import typer

from farfifo.cli.sim import Threads


def emulate(
    file: Annotated[
        Path | None, typer.Argument(metavar="[CONFIG.yaml]", help="The nodes' configuration.")
    ] = None,
    nodes: Annotated[int, typer.Option(min=1, max=256)] = 1,
    first: Annotated[
        IPv4Address | None,
        typer.Option(
            parser=IPv4Address,
            metavar="ADDRESS",
            help="The first node; the others follow it.",
            show_default="127.0.1.1, or 10.0.1.1 with --tap",
        ),
    ] = None,
    controller: Annotated[
        IPv4Address | None,
        typer.Option(
            parser=IPv4Address,
            metavar="ADDRESS",
            help="The host whose commands the nodes obey.",
            show_default="127.0.0.1, or 10.0.0.1 with --tap",
        ),
    ] = None,
    design: Annotated[
        Path | None, typer.Option(help="Your own MyHDL board, in place of the test node.")
    ] = None,
    tap: Annotated[
        str | None, typer.Option(help="Put the nodes on this TAP device, not on loopback.")
    ] = None,
    prefix: Annotated[int, typer.Option(min=8, max=29, help="Length of the nodes' netmask.")] = 8,
    loss: Annotated[float, typer.Option(min=0, max=1, help="Share of frames lost, in each direction.")] = 0,
    seed: Annotated[int, typer.Option(help="Decides which frames are lost.")] = 1,
    threads: Threads = None,
) -> None:
    """Run virtual boards: test nodes, as Verilog under Verilator, that host software can talk to."""
    from farfifo.config import Config
    from farfifo.sim.cluster import emulator
    from farfifo.yamlfile import load

    config = load(Config, file) if file else Config()
    network = 10 if tap else 127
    start = first or IPv4Address(f"{network}.0.1.1")
    master = controller or IPv4Address(f"{network}.0.0.1")

    def announce() -> None:
        addresses = f"{start} to {start + nodes - 1}" if nodes > 1 else start
        typer.echo(f"ready: {addresses} on {tap or 'loopback'}, controlled from {master}")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        subnet = IPv4Interface((start, prefix))
        emulator.emulate(
            config,
            nodes,
            subnet,
            master,
            design=design,
            tap=tap,
            loss=loss,
            seed=seed,
            threads=threads,
            ready=announce,
        )

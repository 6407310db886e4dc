"""`farfifo demo`: the shortest way to see the endpoint work."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Backend(StrEnum):
    MYHDL = "myhdl"
    ICARUS = "icarus"
    GHDL = "ghdl"


_SUBJECTS = {
    Backend.MYHDL: "the generator's logic on MyHDL's simulator",
    Backend.ICARUS: "the generated Verilog on Icarus",
    Backend.GHDL: "the generated VHDL on GHDL",
}


def demo(
    simulator: Annotated[
        Backend, typer.Option(help="icarus and ghdl run the generated HDL, and must be installed.")
    ] = Backend.MYHDL,
    messages: Annotated[int, typer.Option(min=2, help="Messages each way.")] = 24,
    size: Annotated[int, typer.Option(min=1, max=1440, help="Bytes in each message.")] = 1024,
    loss: Annotated[float, typer.Option(min=0, max=0.5, help="Share of frames lost.")] = 0.05,
    seed: Annotated[int, typer.Option(help="Chooses the payloads and the lost frames.")] = 7,
    pcap: Annotated[Path | None, typer.Option(dir_okay=False, help="Save the frames here.")] = None,
    vcd: Annotated[Path | None, typer.Option(dir_okay=False, help="Save the waveforms here.")] = None,
) -> None:
    """Simulate two endpoints that exchange checked messages over a lossy link."""
    from rich.progress import Progress

    from farfifo.config import Config
    from farfifo.sim.cosim import Simulator
    from farfifo.sim.demo import exchange, has_messages
    from farfifo.sim.scenario import Faults

    for path in filter(None, (pcap, vcd)):
        path.touch()
    # These simulators run a few hundred clocks a second, so the table to clear and the longest wait are small.
    config = Config(peers=4, timeout_us=20)
    typer.echo(f"Two endpoints at {config.clock_mhz} MHz: {_SUBJECTS[simulator]}")
    with Simulator(simulator.value, vcd) as backend, Progress(transient=True) as bar:
        task = bar.add_task("Messages", total=2 * messages)
        outcome = exchange(
            backend,
            config,
            [size] * messages,
            Faults(loss=loss),
            seed,
            lambda n: bar.update(task, completed=n),
        )
    if pcap:
        outcome.link.write_pcap(pcap)
    lost, sent = outcome.link.lost, outcome.link.capture
    with_messages = sum(map(has_messages, lost))
    typer.echo(f"The link lost {len(lost)} of {len(sent)} frames, {with_messages} of them with messages.")
    typer.echo(f"All {messages} messages of {size} bytes arrived each way: intact, once and in order.")
    for way, busy, goodput in zip(("One way", "The other"), outcome.busy, outcome.goodput, strict=True):
        typer.echo(f"{way}: the 10G wire was {busy:.0%} busy, and the reader got {goodput:.2f} Gbit/s.")

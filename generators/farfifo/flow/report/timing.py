"""Places and routes a module on an ECP5, and reads the clock rates."""

import json
from dataclasses import dataclass
from pathlib import Path

from farfifo.flow import yowasp
from farfifo.flow.cache import cached
from farfifo.flow.report.netlist import Netlist
from farfifo.flow.report.paths import TimingPath, clock_name, worst_paths

DEVICE = "LFE5UM5G-85F speed 8"
BLOCK_RAMS = 104
_DEVICE_OPTIONS = ("--um5g-85k", "--package", "CABGA381", "--speed", "8")


@dataclass(frozen=True)
class Timing:
    """nextpnr's rate for each clock in MHz, and the worst paths behind them."""

    mhz: dict[str, float]
    paths: list[TimingPath]
    folder: Path


def read_timing(folder: Path) -> Timing:
    """The result of the `yowasp.nextpnr` run in `folder`."""
    clocks = json.loads((folder / yowasp.REPORT).read_text())["fmax"]
    mhz = {clock_name(net): rates["achieved"] for net, rates in clocks.items()}
    return Timing(mhz, worst_paths(folder / yowasp.DELAYS), folder)


def route(netlist: Netlist, mhz: float, seed: int, options: tuple[str, ...] = ()) -> Timing:
    """Routes a netlist whose ports are registered, aiming at `mhz` on every clock. The result is cached."""
    text = json.dumps(netlist.document)
    arguments = [*_DEVICE_OPTIONS, *yowasp.NEXTPNR_OPTIONS, *options, f"--freq={mhz}", f"--seed={seed}"]

    def build(folder: Path) -> None:
        (folder / yowasp.NETLIST).write_text(text)
        yowasp.nextpnr([*arguments, "--timing-allow-fail"], folder)
        (folder / yowasp.NETLIST).unlink()

    return read_timing(cached("routed", [text, *arguments, yowasp.versions()], build))

"""Counts LUTs, flip-flops and block RAMs, in all and by stage.

The module is synthesised flat, once. A register or memory belongs to the stage that writes it, and a LUT to
the nearest register or memory that it feeds, so the stages add up to the total.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from myhdl._block import _Block

from farfifo.config import Config
from farfifo.flow.convert import Design
from farfifo.flow.elaborate import elaborate
from farfifo.flow.naming import name_instances
from farfifo.flow.report.netlist import Netlist, nets

TOP = "(top)"


@dataclass(frozen=True)
class Area:
    """`luts` includes `memory_luts`, those used as RAM or shift registers. Block RAMs are of 36 Kb."""

    luts: int = 0
    memory_luts: int = 0
    flip_flops: int = 0
    block_rams: float = 0
    multipliers: int = 0

    def __add__(self, other: "Area") -> "Area":
        return Area(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )


_CELLS = {
    r"LUT[1-6]|INV": Area(luts=1),
    r"CCU2C": Area(luts=2),
    r"SRL16E|SRLC16E|SRLC32E|RAM(32|64)X1S": Area(luts=1, memory_luts=1),
    r"RAM(32|64)X1D|RAM128X1S": Area(luts=2, memory_luts=2),
    r"RAM(32|64)M|RAM128X1D|RAM256X1S": Area(luts=4, memory_luts=4),
    # Four LUTs hold the bits, and the write port blocks two more.
    r"TRELLIS_DPR16X4": Area(luts=6, memory_luts=6),
    r"FD[RSCP]E(_1)?|TRELLIS_FF": Area(flip_flops=1),
    r"RAMB36E1": Area(block_rams=1),
    r"RAMB18E1|DP16KD|PDPW16KD": Area(block_rams=0.5),
    r"DSP48E1|MULT18X18D": Area(multipliers=1),
    r"CARRY4|MUXF[78]|PFUMX|L6MUX21|[IO]BUF|BUFG|\$scopeinfo": Area(),
}


def cell_area(kind: str) -> Area:
    """What one cell takes. An unknown cell is an error, so that nothing goes uncounted."""
    for pattern, area in _CELLS.items():
        if re.fullmatch(pattern, kind):
            return area
    raise ValueError(f"the area of a {kind} cell is not known")


def stage_names(config: Config, module: str, depth: int) -> list[str]:
    """The instances in the module's block, down to `depth` levels, as `outer/inner`."""
    source = import_module(module)
    top = elaborate(getattr(source, module.rpartition(".")[2]), source.ports(config))
    name_instances(top)

    def walk(parent: Any, prefix: str, levels: int) -> Iterator[str]:
        for child in parent.subs if levels else ():
            if isinstance(child, _Block) and child.name:
                yield prefix + child.name
                yield from walk(child, f"{prefix}{child.name}/", levels - 1)

    return list(walk(top, "", depth))


def area_by_stage(netlist: Netlist, design: Design, stages: Iterable[str]) -> dict[str, Area]:
    """The area of each stage that has any; `TOP` has what belongs to none."""
    stages = list(stages)
    owners = _owners(netlist, _writers(design, stages))
    areas: dict[str, Area] = defaultdict(Area)
    for name, cell in netlist.cells.items():
        areas[owners.get(name, TOP)] += cell_area(cell["type"])
    return {stage: areas[stage] for stage in [*stages, TOP] if areas[stage] != Area()}


def _writers(design: Design, stages: list[str]) -> dict[str, str]:
    """The stage that writes each register and memory, read from the labels of the clocked processes."""
    longest_first = sorted(stages, key=len, reverse=True)
    writers = {}
    for label, body in re.findall(r"^always @\(\w+edge.*?begin: (\w+)$(.*?)^end$", design.text, re.M | re.S):
        stage = next((s for s in longest_first if label.startswith(s.replace("/", "_") + "_")), TOP)
        writers.update(dict.fromkeys(re.findall(r"^\s*(\w+)(?:\[.*\])? <= ", body, re.M), stage))
    return writers


def _owners(netlist: Netlist, writers: dict[str, str]) -> dict[str, str]:
    owners = {}
    for name, cell in netlist.cells.items():
        memory = name.partition(".")[0]
        driven = (wire for _, net in nets(cell, "output") for wire in netlist.names[net])
        stage = next((writers[wire] for wire in (memory, *driven) if wire in writers), None)
        if stage:
            owners[name] = stage
    waiting = deque(owners)
    while waiting:
        name = waiting.popleft()
        for _, net in nets(netlist.cells[name], "input"):
            driver = netlist.drivers.get(net)
            if driver and driver not in owners:
                owners[driver] = owners[name]
                waiting.append(driver)
    return owners

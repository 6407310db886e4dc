"""Checks, on Yosys's netlist of the emitted Verilog, that every signal changes clock in a safe way.

There are two safe ways: from a register straight into a synchroniser's two stages, and through a dual-clock FIFO's
RAM. Constraints come from the Python source by another route, so this also gives a second opinion on those.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from farfifo.flow import yowasp
from farfifo.flow.convert import Design
from farfifo.hdl.lib.synchroniser import FIRST_STAGE_SUFFIX

Cell = dict[str, Any]
Bit = int | str


@dataclass(frozen=True, order=True)
class Route:
    """`source`, on another clock, reaches `target` `through` "synchroniser", "fifo" or, unsafely, "logic"."""

    source: str
    target: str
    through: str


def find_routes(design: Design, port_clocks: Mapping[str, str], folder: Path) -> list[Route]:
    """Every route between two clocks. `port_clocks` names the clock of each port that is neither static nor a clock."""
    source = design.write(folder)
    # No optimisation: a crossing that synthesis might remove is still a fault.
    yowasp.yosys([f"read_verilog {source.name}", "proc", "opt_clean", f"write_json {yowasp.NETLIST}"], folder)
    module = json.loads((folder / yowasp.NETLIST).read_text())["modules"][design.name]
    return sorted(set(_Netlist(module, port_clocks).routes()))


class _Netlist:
    def __init__(self, module: Any, port_clocks: Mapping[str, str]) -> None:
        self.ports, self.port_clocks, self.cells = module["ports"], port_clocks, module["cells"]
        self.names: dict[Bit, str] = {}
        self.driver: dict[Bit, str] = {}
        self.readers: dict[Bit, list[Cell]] = defaultdict(list)
        self.memory_clocks: dict[str, str] = {}

        def rank(name: str) -> tuple[bool, ...]:
            return name in self.ports, name.endswith(FIRST_STAGE_SUFFIX), not name.startswith("$")

        for name in sorted(module["netnames"], key=rank):
            self.names |= dict.fromkeys(module["netnames"][name]["bits"], name)
        for name, cell in self.cells.items():
            self.driver |= dict.fromkeys(_bits(cell, "output"), name)
            for bit in _bits(cell, "input"):
                self.readers[bit].append(cell)
            if cell["type"].startswith("$memwr"):
                self.memory_clocks[_memory(cell)] = self.clock(cell)
        self.cell_sources = cache(self._cell_sources)

    def clock(self, cell: Cell) -> str:
        return self.names[cell["connections"]["CLK"][0]]

    def routes(self) -> Iterator[Route]:
        for cell in self.cells.values():
            if cell["type"] == "$dff" or cell["type"].startswith("$memwr"):
                target = self.names[cell["connections"]["Q"][0]] if cell["type"] == "$dff" else _memory(cell)
                for source, clock in self.sources(_bits(cell, "input")):
                    if clock != self.clock(cell):
                        yield Route(source, target, self.judge(source, cell, target))
        for name, port in self.ports.items():
            if port["direction"] == "output":
                found = self.sources(port["bits"])
                yield from (
                    Route(source, name, "logic") for source, clock in found if clock != self.port_clocks[name]
                )

    def judge(self, source: str, cell: Cell, target: str) -> str:
        if source in self.memory_clocks:
            return "fifo" if "dual_clock_fifo" in source and cell["type"] == "$dff" else "logic"
        if not target.endswith(FIRST_STAGE_SUFFIX):
            return "logic"
        before = [self.cells.get(self.driver.get(bit, "")) for bit in cell["connections"]["D"]]
        after = [self.readers[bit] for bit in cell["connections"]["Q"]]
        from_a_register = all(other and other["type"] == "$dff" for other in before)
        to_one_register = all(
            [other["type"] for other in readers] == ["$dff"] and self.clock(readers[0]) == self.clock(cell)
            for readers in after
        )
        return "synchroniser" if from_a_register and to_one_register else "logic"

    def sources(self, bits: list[Bit]) -> set[tuple[str, str]]:
        """The registers, RAMs and inputs that reach `bits` through logic alone, each with its clock."""
        found = set()
        for bit in set(bits):
            if bit in self.driver:
                found |= self.cell_sources(self.driver[bit])
            elif self.names.get(bit) in self.port_clocks:
                found.add((self.names[bit], self.port_clocks[self.names[bit]]))
        return found

    def _cell_sources(self, name: str) -> set[tuple[str, str]]:
        cell = self.cells[name]
        if cell["type"] == "$dff":
            return {(self.names[cell["connections"]["Q"][0]], self.clock(cell))}
        found = self.sources(_bits(cell, "input"))
        if cell["type"].startswith("$memrd") and _memory(cell) in self.memory_clocks:
            found.add((_memory(cell), self.memory_clocks[_memory(cell)]))
        return found


def _bits(cell: Cell, direction: str) -> list[Bit]:
    ports = (port for port, way in cell["port_directions"].items() if way == direction and port != "CLK")
    return [bit for port in ports for bit in cell["connections"][port] if isinstance(bit, int)]


def _memory(cell: Cell) -> str:
    return cell["parameters"]["MEMID"].lstrip("\\")

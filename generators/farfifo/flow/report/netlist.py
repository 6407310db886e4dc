"""A module synthesised by Yosys, as cells and the nets between them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from farfifo.flow import yowasp
from farfifo.flow.cache import cached
from farfifo.flow.convert import Design

Cell = dict[str, Any]

FAMILIES = {
    "xc6v": "synth_xilinx -flatten -family xc6v",
    "xc7": "synth_xilinx -flatten -family xc7",
    "ecp5": yowasp.SYNTH_ECP5,
}


def nets(cell: Cell, direction: str) -> Iterator[tuple[str, int]]:
    """Each port of `cell` in that direction with each of its nets, constants left out."""
    for port, bits in cell["connections"].items():
        if cell["port_directions"][port] == direction:
            yield from ((port, net) for net in bits if isinstance(net, int))


class Netlist:
    """The flat top module of a Yosys JSON file."""

    def __init__(self, path: Path, top: str) -> None:
        self.document = json.loads(path.read_text())
        self.module = self.document["modules"][top]
        self.cells: dict[str, Cell] = self.module["cells"]
        self.drivers: dict[int, str] = {}
        self.readers: dict[int, list[tuple[str, str]]] = defaultdict(list)
        self.names: dict[int, list[str]] = defaultdict(list)
        for name, cell in self.cells.items():
            self.drivers.update((net, name) for _, net in nets(cell, "output"))
            for port, net in nets(cell, "input"):
                self.readers[net].append((name, port))
        for name, wire in self.module["netnames"].items():
            for net in wire["bits"]:
                self.names[net].append(name)


def synthesise(design: Design, command: str) -> Netlist:
    """The design after that `synth_*` command. The result is cached."""
    script = [f"read_verilog {design.filename}", *yowasp.synthesis(command, design.name)]

    def build(folder: Path) -> None:
        design.write(folder)
        yowasp.yosys(script, folder)

    folder = cached("netlist", [design.text, *script, yowasp.versions()], build)
    return Netlist(folder / yowasp.NETLIST, design.name)

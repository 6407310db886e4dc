"""Puts an ECP5 netlist between registers, so that its ports are timed and only its clocks need pins."""

from collections import deque
from collections.abc import Callable, Iterable
from itertools import count

from farfifo.flow.report.netlist import Cell, Netlist, nets

_CLOCK_PORTS = ("CLK", "WCK", "CLKA", "CLKB", "CLKR", "CLKW")


def register_ports(netlist: Netlist) -> None:
    """Replaces each port bit but the clocks with a flip-flop on the clock of the nearest one inside.

    nextpnr removes no cells, so an input's flip-flop can feed itself and an output's can feed nothing.
    """
    ports = netlist.module["ports"]
    clocks = {
        name: port["bits"][0]
        for name, port in ports.items()
        if any(pin in _CLOCK_PORTS for _, pin in netlist.readers[port["bits"][0]])
    }
    first_clock = next(iter(clocks.values()), None)
    new_nets = count(max(net for net in netlist.names if isinstance(net, int)) + 1)
    if first_clock is None:
        first_clock = clocks["harness_clk"] = next(new_nets)

    def downstream(net: int) -> Iterable[tuple[Cell, Iterable[tuple[str, int]]]]:
        return (
            (netlist.cells[name], nets(netlist.cells[name], "output")) for name, _ in netlist.readers[net]
        )

    def upstream(net: int) -> Iterable[tuple[Cell, Iterable[tuple[str, int]]]]:
        driver = netlist.cells.get(netlist.drivers.get(net, ""))
        return [(driver, nets(driver, "input"))] if driver else []

    registers = {}
    for name, port in ports.items():
        is_input = port["direction"] == "input"
        for index, net in enumerate(port["bits"]):
            if name not in clocks and isinstance(net, int):
                clock = _nearest_clock(net, downstream if is_input else upstream) or first_clock
                registers[f"port:{name}[{index}]"] = _flip_flop(
                    clock, net, net if is_input else next(new_nets)
                )
    netlist.cells.update(registers)
    netlist.module["ports"] = {name: {"direction": "input", "bits": [net]} for name, net in clocks.items()}


def _nearest_clock(
    start: int, neighbours: Callable[[int], Iterable[tuple[Cell, Iterable[tuple[str, int]]]]]
) -> int | None:
    waiting, seen = deque([start]), {start}
    while waiting:
        for cell, further in neighbours(waiting.popleft()):
            if cell["type"] == "TRELLIS_FF":
                return int(cell["connections"]["CLK"][0])
            for port, net in further:
                if net not in seen and port not in _CLOCK_PORTS:
                    seen.add(net)
                    waiting.append(net)
    return None


def _flip_flop(clock: int, data: int, output: int) -> Cell:
    return {
        "type": "TRELLIS_FF",
        "parameters": {"CEMUX": "1 ", "CLKMUX": "CLK", "GSR": "DISABLED", "LSRMUX": "LSR", "REGSET": "RESET"},
        "attributes": {},
        "port_directions": {"CLK": "input", "DI": "input", "LSR": "input", "Q": "output"},
        "connections": {"CLK": [clock], "DI": [data], "LSR": ["0"], "Q": [output]},
    }

"""The worst path into every register, from the delays that nextpnr writes after routing.

nextpnr itself shows one path for each clock, which would mean one run for each fix.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

Pin = tuple[str, str]

_DELAY = r"\(-?\d+:-?\d+:(-?\d+)\)"
_INSTANCE = re.compile(r"\(INSTANCE (.*)\)")
_WIRE = re.compile(rf"\(INTERCONNECT (\S+)/(\w+) (\S+)/(\w+) {_DELAY}")
_ARC = re.compile(rf"\(IOPATH (\w+) (\w+) {_DELAY}")
_SETUP = re.compile(rf"\(SETUPHOLD \(posedge (\w+)\) \(\w+ (\w+)\) {_DELAY}")


@dataclass(frozen=True)
class TimingPath:
    """From one register to another on the same clock. `through` has the named signals on the way."""

    clock: str
    start: str
    end: str
    pin: str
    ns: float
    routing_ns: float
    hops: int
    through: tuple[str, ...]


def clock_name(net: str) -> str:
    """A clock's name without what nextpnr adds to it."""
    return re.sub(r"^\$(glbnet|gbuf)\$|\$TRELLIS_IO_IN$", "", net)


class _Delays:
    """An SDF file as a graph of pins, in picoseconds."""

    def __init__(self, sdf: Path) -> None:
        self.wires: dict[Pin, tuple[Pin, int]] = {}
        self.arcs: dict[Pin, list[tuple[Pin, int]]] = defaultdict(list)
        self.setups: list[tuple[Pin, Pin, int]] = []
        cell = ""
        for line in sdf.read_text().replace("\\", "").splitlines():
            line = line.strip()
            if found := _WIRE.match(line):
                self.wires[found[3], found[4]] = (found[1], found[2]), int(found[5])
            elif found := _ARC.match(line):
                self.arcs[cell, found[2]].append(((cell, found[1]), int(found[3])))
            elif found := _SETUP.match(line):
                self.setups.append(((cell, found[1]), (cell, found[2]), int(found[3])))
            elif found := _INSTANCE.match(line):
                cell = found[1]
        self.latest = cache(self._latest)

    def clock_of(self, pin: Pin) -> str | None:
        """What drives `pin`, if it is a clock input."""
        return self.wires[pin][0][0] if "CLK" in pin[1] and pin in self.wires else None

    def _latest(self, pin: Pin, clock: str) -> tuple[int, Pin | None] | None:
        """When a change launched by `clock` last reaches input `pin`, and the input that it came through."""
        if pin not in self.wires:
            return None
        output, wire = self.wires[pin]
        arrivals: list[tuple[int, Pin | None]] = []
        for source, delay in self.arcs[output]:
            if launch := self.clock_of(source):
                if launch == clock:
                    arrivals.append((delay + wire, None))
            elif earlier := self.latest(source, clock):
                arrivals.append((earlier[0] + delay + wire, source))
        return max(arrivals, key=lambda arrival: arrival[0], default=None)

    def path(self, end: Pin, clock: str, picoseconds: int) -> TimingPath:
        """The latest path into `end`."""
        inputs = [end]
        while (step := self.latest(inputs[-1], clock)) and step[1]:
            inputs.append(step[1])
        wires = [self.wires[pin] for pin in reversed(inputs)]
        start, *between = (_signal(cell) for (cell, _), _ in wires)
        through = tuple(dict.fromkeys(name for name in between if "$" not in name))
        routed = [delay for _, delay in wires if delay]
        ends = clock_name(clock), start, _signal(end[0]), end[1]
        return TimingPath(*ends, picoseconds / 1000, sum(routed) / 1000, len(routed), through)


def worst_paths(sdf: Path) -> list[TimingPath]:
    """The slowest path into each register or memory, whatever its width; slowest first."""
    delays = _Delays(sdf)
    worst: dict[str, tuple[int, Pin, str]] = {}
    for pin, clock_pin, setup in delays.setups:
        clock = delays.wires[clock_pin][0][0] if clock_pin in delays.wires else ""
        if arrival := delays.latest(pin, clock):
            register = re.sub(r"(\[\d+\]|\.\d+)+$", "", _signal(pin[0]))
            candidate = arrival[0] + setup, pin, clock
            worst[register] = max(candidate, worst.get(register, candidate))
    return [delays.path(pin, clock, time) for time, pin, clock in sorted(worst.values(), reverse=True)]


def _signal(cell: str) -> str:
    return re.sub(r"\$(cell|DPRAM_COMB\d|RAMW_SLICE).*", "", cell)

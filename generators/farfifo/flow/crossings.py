"""Finds the registers between which a design changes clock, so that constraints can name them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from myhdl import ConcatSignal
from myhdl._block import _Block

from farfifo.hdl.lib.dual_clock_fifo import LUT_RAM_DEPTH
from farfifo.hdl.lib.signals import Wire
from farfifo.hdl.lib.synchroniser import FIRST_STAGE_SUFFIX


@dataclass(frozen=True)
class Crossing:
    """The processes on `clock` that read `sources`, which other clocks write, set `targets`."""

    clock: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]


def find_crossings(top: Any, signals: list[Wire]) -> tuple[Crossing, ...]:
    """The crossings of an instance whose signals have been named."""
    clock_of: dict[str, str] = {}
    logic: dict[str, set[str]] = defaultdict(set)
    clocked = []
    for signal in signals:
        if isinstance(signal, ConcatSignal):
            logic[_name(signal)] |= {_name(part) for part in signal._sigargs}
    for process in _processes(top):
        inputs, outputs = (
            [process.symdict[key] for key in keys] for keys in (process.inputs, process.outputs)
        )
        # A block RAM has a clock for each port, and no path between them.
        reads = {_name(item) for item in inputs if not isinstance(item, list) or len(item) <= LUT_RAM_DEPTH}
        writes = {_name(item) for item in outputs}
        edge = getattr(process, "senslist", [None])[0]
        if hasattr(edge, "sig"):
            clock_of |= dict.fromkeys(writes, _name(edge.sig))
            clocked.append((_name(edge.sig), reads, set(filter(None, map(_register, outputs)))))
        else:
            for name in writes:
                logic[name] |= reads

    sources: dict[str, set[str]] = defaultdict(set)
    targets: dict[str, set[str]] = defaultdict(set)
    for clock, reads, registers in clocked:
        if foreign := {name for name in _cone(reads, logic) if clock_of.get(name, clock) != clock}:
            sources[clock] |= foreign
            targets[clock] |= registers
    return tuple(
        Crossing(clock, tuple(sorted(sources[clock])), tuple(sorted(targets[clock])))
        for clock in sorted(sources)
    )


def _processes(instance: Any) -> Iterator[Any]:
    for child in instance.subs:
        yield from _processes(child) if isinstance(child, _Block) else [child]


def _name(signal: Wire | list[Wire]) -> str:
    """The declared name: slices and memory words count as the whole."""
    name = (signal[0] if isinstance(signal, list) else signal)._name
    return re.split(r"[\[(]", name or "")[0]


def _register(signal: Wire | list[Wire]) -> str | None:
    """The register that a clocked process sets. A synchroniser declares its own, behind a wire."""
    driven = "reg" if isinstance(signal, list) else signal._driven
    return {"reg": _name(signal), "wire": _name(signal) + FIRST_STAGE_SUFFIX}.get(driven)


def _cone(names: set[str], logic: dict[str, set[str]]) -> set[str]:
    """`names`, and all that reaches them without passing a register."""
    cone, edge = set(names), names
    while edge := set().union(*(logic[name] for name in edge)) - cone:
        cone |= edge
    return cone

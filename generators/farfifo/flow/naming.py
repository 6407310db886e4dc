"""Readable, unique and legal names for what MyHDL flattens.

MyHDL numbers instances with global counters, and checks neither for keywords nor for clashes.
"""

from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

from myhdl import EnumItemType
from myhdl._block import _Block

from farfifo.hdl.lib.signals import Wire
from farfifo.keywords import is_reserved


class Namespace:
    """Hands out names that differ from each other even when case is ignored."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.lower() for name in taken}

    def claim(self, wish: str) -> str:
        """`wish` if it is free and legal, otherwise `wish` with a number."""
        stem = "_".join(filter(None, wish.split("_")))
        candidates = (f"{stem}_{number}" if number else stem for number in count())
        name = next(name for name in candidates if name.lower() not in self._taken and not is_reserved(name))
        self._taken.add(name.lower())
        return name


def name_instances(parent: Any) -> None:
    """Names each instance after its block, numbering only those that share a parent and a block."""
    children = [child for child in parent.subs if isinstance(child, _Block)]
    kinds = [child.func.__name__.strip("_") for child in children]
    for index, (child, kind) in enumerate(zip(children, kinds, strict=True)):
        if child.name is not None:
            child.name = f"{kind}{kinds[:index].count(kind)}" if kinds.count(kind) > 1 else kind
        name_instances(child)


def name_contents(
    top: str, ports: Mapping[str, Wire], signals: list[Wire], memories: list[Any], trees: list[Any], hdl: str
) -> None:
    """Gives the ports their names, and moves signals, memories and process labels out of each other's way."""
    processes = [tree for tree in trees if hasattr(tree, "vardict")]
    suffix = "" if hdl == "Verilog" else "_v"
    variables = [name + suffix for process in processes for name in process.vardict]
    names = Namespace([top, *ports, *variables])
    port_ids = {id(signal) for signal in ports.values()}
    for name, signal in ports.items():
        _rename(signal, name, hdl)
    for signal in signals:
        if id(signal) not in port_ids and not signal._inList:
            _rename(signal, names.claim(signal._name), hdl)
    for memory in memories:
        if memory._used:
            memory.name = names.claim(memory.name)
            for index, cell in enumerate(memory.mem):
                _rename(
                    cell, f"{memory.name}[{index}]" if hdl == "Verilog" else f"{memory.name}({index})", hdl
                )
    for process in processes:
        process.name = names.claim(process.name)
    if hdl == "VHDL":
        states = [signal for signal in signals if isinstance(signal.val, EnumItemType)]
        for enum, signal in {signal.val._type: signal for signal in states}.items():
            enum.__dict__["_name"] = names.claim(f"{signal._name}_type")
            for key in enum._names:
                getattr(enum, key)._name = names.claim(key)


def _rename(signal: Wire, name: str, hdl: str) -> None:
    signal._name = name
    for part in signal._slicesigs:
        part._setName(hdl)

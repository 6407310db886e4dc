"""VHDL from MyHDL's analysis, with processes written here.

MyHDL's own VHDL sizes an expression by its operands, so carries vanish and wide constants overflow.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from myhdl import toVHDL
from myhdl.conversion import _toVHDL

from farfifo.flow.vhdl.processes import ProcessWriter
from farfifo.hdl.lib.signals import Wire

_PACKAGE = "pck_myhdl_011"


def write_vhdl(top: Any, path: Path, signals: Mapping[str, Wire]) -> str:
    """The text of a named instance, after that of its support package. It leaves MyHDL changed for good."""
    for kind in ("AlwaysComb", "SimpleAlwaysComb", "AlwaysDeco"):
        setattr(_toVHDL, f"_Convert{kind}Visitor", ProcessWriter)
    _toVHDL._annotateTypes = lambda _: None
    _toVHDL._writeEnum = _write_enum
    toVHDL.initial_values = toVHDL.std_logic_ports = True
    toVHDL(top)
    text = path.with_stem(_PACKAGE).read_text() + path.read_text()
    for name, signal in signals.items():
        if signal._type is bool:
            # MyHDL gives one-bit output registers no initial value.
            text = re.sub(rf"^( +{name}: out std_logic)\b", rf"\1 := '{int(signal._init)}'", text, flags=re.M)
    # A package of its own, or analysing a second endpoint would make the first obsolete.
    return text.replace(_PACKAGE, f"{path.stem}_support")


def _write_enum(file: Any, enum: Any) -> None:
    file.write(f"type {enum._name} is ({', '.join(getattr(enum, key)._name for key in enum._names)});\n")

"""MyHDL's VHDL converter, with its faults mended. Only for a process that ends after one conversion."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from myhdl import toVHDL
from myhdl.conversion import _toVHDL

from farfifo.hdl.lib.signals import Wire

_PACKAGE = "pck_myhdl_011"


def write_vhdl(top: Any, path: Path, signals: Mapping[str, Wire]) -> str:
    """The text of a named instance, after that of its support package."""
    toVHDL.initial_values = True
    toVHDL.std_logic_ports = True
    toVHDL(top)
    text = path.with_stem(_PACKAGE).read_text() + path.read_text()
    for name, signal in signals.items():
        # MyHDL gives one-bit output registers no initial value.
        text = re.sub(
            rf"^( +{name}: out std_logic)\b", rf"\1 := '{int(signal._init)}'", text, count=1, flags=re.M
        )
    # A package of its own, or analysing a second endpoint would make the first obsolete.
    return text.replace(_PACKAGE, f"{path.stem}_support")

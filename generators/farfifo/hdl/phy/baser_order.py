"""Checks the order of blocks (IEEE 802.3 figures 49-14 and 49-15)."""

from myhdl import always, block

from farfifo.hdl.lib.signals import Instances, Wire, bit
from farfifo.hdl.phy.code_64b66b import IS_CONTROL, IS_DATA, IS_END, IS_START


@block
def baser_order(clk: Wire, rst: Wire, enable: Wire | bool, kind: Wire, bad: Wire) -> Instances:
    """One enabled clock after a block's `kind`, `bad` says that it is invalid or cannot follow the one before."""
    in_frame = bit()

    @always(clk.posedge)
    def follow() -> None:
        if enable:
            fits = bool(kind[IS_CONTROL] or kind[IS_START])
            if bad:
                fits = bool(kind[IS_CONTROL] or kind[IS_DATA] or kind[IS_END])
            elif in_frame:
                fits = bool(kind[IS_DATA] or kind[IS_END])
            bad.next = not fits
            in_frame.next = kind[IS_START] or kind[IS_DATA]
        if rst:
            bad.next = False
            in_frame.next = False

    return follow

"""A synchroniser for levels that no constraint should time: switches, and status from primitives."""

from copy import copy

from myhdl import Signal, always_comb, block

from farfifo.hdl.lib.signals import Instances, Wire
from farfifo.hdl.lib.synchroniser import FIRST_STAGE_SUFFIX, synchroniser

REGISTERS = f"*from_outside*{FIRST_STAGE_SUFFIX}*"
"""Matches the first register of every instance, for the boards' constraints."""


@block
def from_outside(clk: Wire, d: Wire, q: Wire) -> Instances:
    """`q` follows `d` two clocks later, each bit on its own. It is 0 at power-up."""
    # A signal of this block's own, so that the registers carry the block's name.
    level = Signal(copy(q.val))

    @always_comb
    def show() -> None:
        q.next = level

    return synchroniser(clk, d, level), show

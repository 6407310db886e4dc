"""The step between two words of a traffic message."""

from myhdl import always_comb, block, concat, intbv

from farfifo.control import XORSHIFT_LEFT, XORSHIFT_RIGHT
from farfifo.hdl.lib.signals import Instances, Wire


@block
def xorshift(before: Wire, following: Wire) -> Instances:
    """Marsaglia's 64-bit xorshift with two shifts, of the low 64 bits of `before`: one LUT4 per bit."""

    @always_comb
    def step() -> None:
        half = intbv(0)[64:]
        half[:] = before[64:0] ^ concat(before[64 - XORSHIFT_LEFT : 0], intbv(0)[XORSHIFT_LEFT:])
        following.next = half ^ concat(intbv(0)[XORSHIFT_RIGHT:], half[64:XORSHIFT_RIGHT])

    return step

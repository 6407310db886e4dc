"""A board's own IP and MAC addresses."""

from myhdl import always, always_comb, block, concat, intbv

from farfifo.hdl.board.from_outside import from_outside
from farfifo.hdl.lib.signals import Instances, Wire, word

MAC_PREFIX = 0x02FA
"""Locally administered, and unicast."""


@block
def address(clk: Wire, rst: Wire, base: Wire, offset: Wire, ip_addr: Wire, mac_addr: Wire) -> Instances:
    """`ip_addr` is `base` with `offset` added to its last byte, and `mac_addr` is `MAC_PREFIX` and then that.

    `offset` may come from switches: it is read during `rst`, which must last four clocks.
    """
    chosen, last_byte = word(len(offset)), word(8)

    @always(clk.posedge)
    def latch() -> None:
        if rst:
            last_byte.next = base[8:] + chosen

    @always_comb
    def join() -> None:
        ip_addr.next = concat(base[32:8], last_byte)
        mac_addr.next = concat(intbv(MAC_PREFIX)[16:], base[32:8], last_byte)

    return from_outside(clk, offset, chosen), latch, join

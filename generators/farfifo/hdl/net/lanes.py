"""Work on the bytes of a 64-bit word. In wire order byte 0 is bits 7:0; in network order it is bits 63:56."""

from myhdl import ConcatSignal, always, always_comb, block, concat

from farfifo.hdl.lib.signals import Instances, Wire, word
from farfifo.wire import WORD_BYTES

ALL_LANES = (1 << WORD_BYTES) - 1

LANES_UP_TO = tuple((2 << lane) - 1 for lane in range(WORD_BYTES))
"""For each lane, the mask of it and those before it."""


@block
def swap_bytes(data: Wire, swapped: Wire) -> Instances:
    """Turns either byte order into the other, in the same clock."""

    @always_comb
    def swap() -> None:
        swapped.next = concat(
            data[8:0],
            data[16:8],
            data[24:16],
            data[32:24],
            data[40:32],
            data[48:40],
            data[56:48],
            data[64:56],
        )

    return swap


@block
def _keep_lane(clk: Wire, data: Wire, lanes: Wire, kept: Wire, lane: int) -> Instances:
    high, low = 8 * lane + 8, 8 * lane

    @always(clk.posedge)
    def keep() -> None:
        if lanes[lane]:
            kept.next = data[high:low]
        else:
            kept.next = 0

    return keep


@block
def keep_lanes(clk: Wire, data: Wire, lanes: Wire, kept: Wire) -> Instances:
    """`kept` is `data` one clock later, with zeros in the bytes whose bit in `lanes` is low.

    A register per byte lets synthesis use the flip-flops' resets, where one AND would cost 64 LUTs.
    """
    parts = [word(8) for _ in range(WORD_BYTES)]
    joined = ConcatSignal(*reversed(parts))

    @always_comb
    def join() -> None:
        kept.next = joined

    return join, [_keep_lane(clk, data, lanes, part, lane) for lane, part in enumerate(parts)]

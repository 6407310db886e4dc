"""Finds the boundaries of code-groups in a stream of bits."""

from myhdl import always, block, concat, modbv

from farfifo.hdl.lib.signals import Instances, Wire, bit, word

GROUP = 10
OFFSET_BIT_0, OFFSET_BIT_1, OFFSET_BIT_2, OFFSET_BIT_3 = (
    sum(1 << offset for offset in range(GROUP) if offset >> position & 1) for position in range(4)
)


@block
def comma_aligner(clk: Wire, locked: Wire, bits: Wire, aligned: Wire) -> Instances:
    """`aligned` has two whole code-groups of `bits`. Unless `locked`, the boundary moves to each comma."""
    window = word(4 * GROUP)
    commas, offsets = word(2 * GROUP), word(GROUP)
    offset, latest = word(4), word(4)
    coarse = word(2 * GROUP + 3)
    seen = bit()

    @always(clk.posedge)
    def search() -> None:
        # Where neighbouring bits differ, both commas, 0011111 and 1100000, read 0, 1, 0, 0, 0, 0.
        edges = modbv(0)[25:]
        edges[:] = window[25:] ^ window[26:1]
        commas.next = edges[21:1] & ~(edges[20:] | edges[22:2] | edges[23:3] | edges[24:4] | edges[25:5])
        offsets.next = commas[GROUP:] | commas[2 * GROUP : GROUP]
        seen.next = offsets != 0
        latest.next = concat(
            (offsets & OFFSET_BIT_3) != 0,
            (offsets & OFFSET_BIT_2) != 0,
            (offsets & OFFSET_BIT_1) != 0,
            (offsets & OFFSET_BIT_0) != 0,
        )
        if seen and not locked:
            offset.next = latest

    @always(clk.posedge)
    def shift() -> None:
        window.next = concat(bits, window[4 * GROUP : 2 * GROUP])
        if offset[3]:
            coarse.next = window[31:8]
        elif offset[2]:
            coarse.next = window[27:4]
        else:
            coarse.next = window[23:]
        fine = modbv(0)[2 * GROUP + 3 :]
        fine[:] = coarse >> offset[2:]
        aligned.next = fine[2 * GROUP :]

    return search, shift

"""A ring of words between two clocks, whose writer never waits."""

from myhdl import always, always_comb, block

from farfifo.hdl.lib.ram import WritePort, lut_ram
from farfifo.hdl.lib.signals import Instances, Wire, bits_for, word
from farfifo.hdl.lib.synchroniser import synchroniser

DEPTH = 16
ADDRESS_BITS = bits_for(DEPTH - 1)

_GRAY = [position ^ position >> 1 for position in range(DEPTH)]
POSITION = tuple(_GRAY.index(code) for code in range(DEPTH))
FOLLOWING = tuple(_GRAY[(position + 1) % DEPTH] for position in POSITION)


@block
def ring(
    write_clk: Wire, write: WritePort, read_clk: Wire, address: Wire, data: Wire, written: Wire
) -> Instances:
    """Sets `write.address` itself. `written`, on `read_clk`, is that address about three clocks ago.

    `data` shows the word at `address` in the same clock. There is no reset, which a stopped clock would miss: every
    state of the writer is legal, and the reader finds its place from `written`.
    """
    gray, gray_seen = word(ADDRESS_BITS), word(ADDRESS_BITS)

    @always(write_clk.posedge)
    def advance() -> None:
        if write.enable:
            gray.next = FOLLOWING[int(gray)]

    @always_comb
    def locate() -> None:
        write.address.next = POSITION[int(gray)]

    @always(read_clk.posedge)
    def follow() -> None:
        written.next = POSITION[int(gray_seen)]

    cells = lut_ram(write_clk, write, address, data, DEPTH)
    return advance, locate, follow, cells, synchroniser(read_clk, gray, gray_seen)

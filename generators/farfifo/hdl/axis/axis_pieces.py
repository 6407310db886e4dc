"""Takes beats with any `tkeep`, and passes on their bytes without holes."""

from myhdl import always, always_comb, block, modbv

from farfifo.hdl.axis.interfaces import AxisIn, Pieces
from farfifo.hdl.lib.signals import Instances, Wire, bit, word

HAS_HOLES = tuple(int(keep & (keep + 1) != 0) for keep in range(256))
SIZE = tuple(keep & 1 if HAS_HOLES[keep] else keep.bit_count() for keep in range(256))


@block
def axis_pieces(clk: Wire, rst: Wire, running: Wire, beats: AxisIn, out: Pieces) -> Instances:
    """A beat whose bytes fill the low lanes is one piece, a clock later. Any other takes a clock for each lane.

    If `running` falls in mid-packet, the packet's other beats count as empty: they must not pass for a whole one.
    """
    keep, next_keep = word(8), word(8)
    holes, last, in_packet, orphaned = (bit() for _ in range(4))

    @always_comb
    def decide() -> None:
        beats.tready.next = running and not holes and (out.ready or not out.valid)
        out.last.next = last and not holes
        if holes:
            next_keep.next = keep >> 1
        elif orphaned or not beats.tvalid:
            next_keep.next = 0
        else:
            next_keep.next = beats.tkeep

    @always(clk.posedge)
    def take() -> None:
        has_holes = modbv(0)[1:]
        if out.ready or not out.valid:
            keep.next = next_keep
            has_holes[:] = HAS_HOLES[int(next_keep)]
            holes.next = has_holes[0]
            out.size.next = SIZE[int(next_keep)]
            out.filled.next = next_keep[0]
            if holes:
                out.data.next = out.data >> 8
            else:
                out.valid.next = beats.tvalid
                out.data.next = beats.tdata
                out.address.next = beats.tdest
                out.info.next = beats.tuser
                last.next = beats.tlast
        if beats.tvalid and beats.tready:
            in_packet.next = not beats.tlast
            if beats.tlast:
                orphaned.next = False
        if not running:
            out.valid.next = False
            holes.next = False
            orphaned.next = in_packet
        if rst:
            in_packet.next = False
            orphaned.next = False

    return decide, take

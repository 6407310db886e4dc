"""The queue of ARP requests and pings that wait for their answers."""

from myhdl import always, always_comb, block, concat

from farfifo.hdl.lib.signals import Instances, Wire, bit, bits_for, word
from farfifo.hdl.net.headers import WORD_BITS
from farfifo.hdl.net.interfaces import PacketStream

DEPTH = 512
ADDRESS_BITS = bits_for(DEPTH - 1)


class Draft:
    """Words of an entry that may be abandoned. `first` starts one afresh, and `commit` keeps it."""

    def __init__(self) -> None:
        self.valid = bit()
        self.first = bit()
        self.last = bit()
        self.data = word(WORD_BITS)
        self.commit = bit()


@block
def reply_queue(clk: Wire, rst: Wire, draft: Draft, fill: Wire, entries: PacketStream) -> Instances:
    """One block RAM of entries. A committed entry comes out without gaps.

    `fill` counts the committed words, two clocks after `commit`; the writer must keep it, and its draft,
    below `DEPTH`.
    """
    cells = [word(WORD_BITS + 1) for _ in range(DEPTH)]
    written, fetched = word(WORD_BITS + 1), word(WORD_BITS + 1)
    head, tail, address = word(ADDRESS_BITS), word(ADDRESS_BITS), word(ADDRESS_BITS)
    writing, advance, fetched_valid = bit(), bit(), bit()

    @always_comb
    def flow() -> None:
        advance.next = entries.ready or not entries.valid

    @always(clk.posedge)
    def access() -> None:
        if writing:
            cells[address].next = written
        if advance:
            fetched.next = cells[head]

    @always(clk.posedge)
    def point() -> None:
        writing.next = draft.valid
        written.next = concat(draft.last, draft.data)
        if draft.first:
            address.next = tail
        elif writing:
            address.next = address + 1
        if draft.commit:
            tail.next = address
        fill.next = tail - head
        if advance:
            fetched_valid.next = head != tail
            if head != tail:
                head.next = head + 1
            entries.valid.next = fetched_valid
            entries.data.next = fetched[WORD_BITS:0]
            entries.last.next = fetched[WORD_BITS]
        if rst:
            head.next = 0
            tail.next = 0
            fetched_valid.next = False
            entries.valid.next = False

    return flow, access, point

"""Splits packets into messages. A header comes first and holds the length, so each message waits in a RAM."""

from myhdl import always, always_comb, block, concat

from farfifo import wire
from farfifo.config import Config
from farfifo.hdl.axis.interfaces import ADDRESS_BITS, INFO_BITS, Pieces
from farfifo.hdl.interfaces import QUEUE_WIDTH
from farfifo.hdl.lib.ram import WritePort
from farfifo.hdl.lib.signals import Instances, Stream, Wire, bit, bits_for, word

SPARE_WORDS = 8
"""Kept free, since `room` is a few clocks old."""


@block
def axis_tx(clk: Wire, running: Wire, pieces: Pieces, tx: Stream, empty: Wire, config: Config) -> Instances:
    """Takes a clock per piece and one per message, as `tx` does. Low `running` is the reset.

    A message ends with its packet, at the longest length, or after a piece of under 8 bytes, so no byte changes lane.
    A packet without bytes becomes a header of length 0. `empty` falls one clock after a piece is offered.
    """
    depth = max(512, 1 << bits_for(wire.frame_words(config.mtu) + 2 * SPARE_WORDS))
    nearly_longest = (wire.longest_message(config.mtu) // wire.WORD_BYTES - 1) * wire.WORD_BYTES
    address_bits = bits_for(depth - 1)
    write = WritePort(depth, QUEUE_WIDTH)
    header_at, write_at, complete_to, read_at, used = (word(address_bits) for _ in range(5))
    length = word(wire.MESSAGE.bits("length"))
    address, info = word(ADDRESS_BITS), word(INFO_BITS)
    room, in_packet, continued, sealed, ending, closing, drained = (bit() for _ in range(7))

    @always_comb
    def decide() -> None:
        # A sealed message stays open until the next byte: there may be none, and then it is the packet's last.
        closing.next = room and (ending or (sealed and pieces.valid and pieces.filled))
        pieces.ready.next = room and not ending and not (sealed and pieces.filled)

    @always(clk.posedge)
    def store() -> None:
        used.next = write_at - read_at
        room.next = used < depth - SPARE_WORDS
        complete_to.next = header_at
        empty.next = not (pieces.valid or in_packet or write.enable) and drained
        if not in_packet:
            address.next = pieces.address
            info.next = pieces.info

        if ending or sealed:
            write.address.next = header_at
            write.data.next = concat(True, info, not ending, continued, length, address)
        else:
            write.address.next = write_at
            write.data.next = concat(False, pieces.data)
        write.enable.next = False
        if closing:
            write.enable.next = True
            header_at.next = write_at
            write_at.next = write_at + 1
            length.next = 0
            continued.next = not ending
            in_packet.next = not ending
            sealed.next = False
            ending.next = False
        elif pieces.valid and pieces.ready:
            in_packet.next = True
            ending.next = pieces.last
            if pieces.filled:
                write.enable.next = True
                write_at.next = write_at + 1
                length.next = length + pieces.size
                sealed.next = not pieces.size[3] or length == nearly_longest
        if not running:
            header_at.next = 0
            complete_to.next = 0
            write_at.next = 1
            length.next = 0
            continued.next = False
            in_packet.next = False
            sealed.next = False
            ending.next = False

    return decide, store, _replay(clk, running, write, complete_to, read_at, tx, drained, depth)


@block
def _replay(
    clk: Wire,
    running: Wire,
    write: WritePort,
    up_to: Wire,
    read_at: Wire,
    tx: Stream,
    drained: Wire,
    depth: int,
) -> Instances:
    cells = [word(QUEUE_WIDTH) for _ in range(depth)]
    fetched, fetched_valid = word(QUEUE_WIDTH), bit()

    @always(clk.posedge)
    def replay() -> None:
        if write.enable:
            cells[write.address].next = write.data
        if tx.ready or not tx.valid:
            fetched.next = cells[read_at]
            fetched_valid.next = read_at != up_to
            if read_at != up_to:
                read_at.next = read_at + 1
            tx.data.next = fetched
            tx.valid.next = fetched_valid
        if not running:
            read_at.next = 0
            fetched_valid.next = False
            tx.valid.next = False

    @always_comb
    def report() -> None:
        drained.next = read_at == up_to and not fetched_valid and not tx.valid

    return replay, report

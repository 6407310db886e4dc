"""Joins received messages into packets."""

from myhdl import always, always_comb, block

from farfifo import wire
from farfifo.config import Config
from farfifo.hdl.axis.interfaces import ADDRESS_BITS, INFO_BITS, AxisOut, Cut, Message
from farfifo.hdl.axis.open_packets import open_packets
from farfifo.hdl.lib.ram import WritePort, lut_ram
from farfifo.hdl.lib.signals import Instances, Wire, bit, bits_for, word
from farfifo.hdl.rx.deliver import Received
from farfifo.wire import WORD_BYTES

MORE = wire.MESSAGE.span("more")[1]
CONTINUED = wire.MESSAGE.span("continued")[1]
LENGTH = wire.MESSAGE.span("length")[1]
INFO = wire.MESSAGE.span("info")[1]

LAST_KEEP = tuple((1 << (size or WORD_BYTES)) - 1 for size in range(WORD_BYTES))
"""The last beat's `tkeep`, by the length modulo 8."""


@block
def axis_rx(
    clk: Wire, rst: Wire, running: Wire, rx: Received, out: AxisOut, fresh: Wire, config: Config
) -> Instances:
    """Takes a word of `rx` on every clock. `fresh` comes with the first beat of a sender's new connection.

    A packet whose connection is lost is cut, and messages that have lost their packet's start are dropped. Only `rst`
    withdraws a beat: low `running` leaves the reader's packets to be cut.
    """
    message, cut, owing = Message(config), Cut(), WritePort(config.peers, 1)
    # Senders are held to our frames in whole words, not in bytes.
    length_top = LENGTH + bits_for(WORD_BYTES * (wire.frame_words(config.mtu) - 1))
    left, last_keep, owed = word(length_top - LENGTH), word(WORD_BYTES), word(1)
    in_message, passing, is_last, is_fresh, has_open, busy = (bit() for _ in range(6))

    @always_comb
    def decide() -> None:
        free = bool(out.tready or not out.tvalid)
        flowing = bool(in_message and not message.stale and free)
        cut.ready.next = free
        rx.ready.next = flowing or not (in_message or busy)
        message.moves.next = flowing and rx.valid and passing
        message.ends_packet.next = is_last and not message.more
        # If a connection's first message is dropped, the sender's next one takes over its mark.
        owing.enable.next = in_message
        owing.address.next = message.peer
        owing.data.next = is_fresh and not passing

    @always(clk.posedge)
    def follow() -> None:
        if message.swept:
            message.stale.next = False
        if not in_message:
            in_message.next = rx.valid and not busy
            message.stale.next = rx.valid and not busy and (rx.fresh or (has_open and not rx.data[CONTINUED]))
            passing.next = not rx.data[CONTINUED] or (has_open and not rx.fresh)
            is_fresh.next = rx.fresh or owed[0]
            message.peer.next = rx.peer
            message.address.next = rx.data[ADDRESS_BITS:]
            message.info.next = rx.data[INFO + INFO_BITS : INFO]
            message.more.next = rx.data[MORE]
            left.next = rx.data[length_top:LENGTH]
            is_last.next = rx.data[length_top:LENGTH] <= WORD_BYTES
            last_keep.next = LAST_KEEP[int(rx.data[LENGTH + 3 : LENGTH])]
        elif rx.valid and rx.ready:
            in_message.next = not is_last
            is_fresh.next = is_fresh and not passing
            left.next = left - WORD_BYTES
            is_last.next = left <= 2 * WORD_BYTES
        if not running:
            in_message.next = False
            message.stale.next = False

    @always(clk.posedge)
    def show() -> None:
        if cut.ready:
            out.tvalid.next = cut.valid or message.moves
            out.cut.next = cut.valid
            fresh.next = is_fresh and message.moves
            if busy:
                out.tdata.next = 0
                out.tkeep.next = 0
                out.tlast.next = True
                out.tid.next = cut.name[ADDRESS_BITS:]
                out.tuser.next = cut.name[ADDRESS_BITS + INFO_BITS : ADDRESS_BITS]
            else:
                out.tdata.next = rx.data[64:]
                out.tkeep.next = 0xFF
                if is_last:
                    out.tkeep.next = last_keep
                out.tlast.next = message.ends_packet
                out.tid.next = message.address
                out.tuser.next = message.info
        if rst:
            out.tvalid.next = False

    return (
        decide,
        follow,
        show,
        lut_ram(clk, owing, rx.peer, owed, config.peers),
        open_packets(clk, rst, running, rx.peer, has_open, message, cut, busy, config),
    )

"""The traffic generator."""

from myhdl import always, block, concat, intbv

from farfifo.control import MARK, TRAFFIC_PAGE, info
from farfifo.hdl.lib.signals import Instances, Wire, bit, word
from farfifo.hdl.testnode.interfaces import LENGTH_BITS, Settings, Tally, Words
from farfifo.hdl.testnode.xorshift import xorshift
from farfifo.wire import WORD_BYTES

TRAFFIC_INFO = info(TRAFFIC_PAGE)


@block
def generator(
    clk: Wire, rst: Wire, settings: Settings, traffic: Words, generating: Wire, sent: Tally
) -> Instances:
    """From a start to a stop, or for `settings.count` messages if that is not 0, offers a word on every clock.

    Lengths rise by one from the shortest to the longest, and begin again. A stop finishes the message in hand.
    """
    length, left = word(LENGTH_BITS), word(LENGTH_BITS)
    serial, pattern, following = word(32), word(64), word(64)
    in_payload, starting, endless, all_sent, at_longest = (bit() for _ in range(5))

    @always(clk.posedge)
    def produce() -> None:
        # These lag a clock, and a message takes two at least.
        endless.next = settings.count == 0
        all_sent.next = serial == settings.count
        at_longest.next = length >= settings.longest

        sent.valid.next = False
        sent.length.next = 0
        if traffic.ready or not traffic.valid:
            if in_payload:
                traffic.valid.next = True
                traffic.data.next = concat(False, pattern)
                traffic.last.next = left <= WORD_BYTES
                in_payload.next = left > WORD_BYTES
                pattern.next = following
                left.next = left - WORD_BYTES
            else:
                traffic.valid.next = False
                traffic.data.next = concat(True, intbv(TRAFFIC_INFO)[16:], "00", length, settings.destination)
                traffic.last.next = False
                pattern.next = concat(intbv(MARK)[16:], "00", length, serial)
                left.next = length
                if all_sent and not endless:
                    generating.next = False
                elif generating:
                    traffic.valid.next = True
                    in_payload.next = True
                    sent.valid.next = True
                    sent.length.next = length
                    serial.next = serial + 1
                    if at_longest:
                        length.next = settings.shortest
                    else:
                        length.next = length + 1

        starting.next = settings.start
        if starting:
            generating.next = True
        if settings.start:
            serial.next = 0
            length.next = settings.shortest
        if rst or settings.start or settings.stop:
            generating.next = False
        if rst:
            starting.next = False
            in_payload.next = False
            traffic.valid.next = False

    return produce, xorshift(pattern, following)

"""The CRC in a farfifo frame's trailer."""

from myhdl import always, always_comb, block, concat

from farfifo.hdl.lib.crc import crc
from farfifo.hdl.lib.signals import Instances, Wire, word
from farfifo.hdl.net.headers import IPV4
from farfifo.wire import TRAILER_BYTES, WORD_BYTES

FIRST_WORD = IPV4.place("source").word
"""The first word that the CRC covers. The bytes before the source address must be given as zeros."""

SEAM_WORD = IPV4.place("destination").word
"""Where the addresses end. Under UDP the CRC skips it, and takes its address bytes for the UDP checksum."""

SEAM_BITS = 8 * (IPV4.end % WORD_BYTES)


@block
def trailer_crc(clk: Wire, clear: Wire, enable: Wire, data: Wire, value: Wire) -> Instances:
    """One clock after an enabled word, `value` is the CRC of the words before it, XOR the word's low half.

    So a word of zeros gives the trailer to send, and a trailer that arrived gives 0 if it is right. `data` is
    in wire order and may come through a little logic. `clear` must be high on a clock before `FIRST_WORD`.
    """
    held = word(32)
    shifted = word(64)
    skipped = TRAILER_BYTES + IPV4.place("source").start // 8 % WORD_BYTES

    @always(clk.posedge)
    def hold() -> None:
        if enable:
            held.next = data[64:32]
        if clear:
            held.next = 0

    @always_comb
    def shift() -> None:
        shifted.next = concat(data[32:0], held)

    return hold, shift, crc(clk, clear, enable, shifted, value, skipped=skipped)

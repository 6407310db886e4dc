"""Block lock and the error-rate monitor (IEEE 802.3 figures 49-12 and 49-13)."""

from myhdl import always, block

from farfifo.hdl.lib.signals import Instances, Wire, bit, bits_for, word

LOCK_WINDOW = 64
TOO_MANY = 16

SLIP_BLOCKS = 40
"""Ignored after a slip, while the gearbox moves."""

RATE_WINDOW = 1 << 14
"""105 us of blocks. The standard asks for 125 us, +1% to -25%."""


@block
def baser_lock(
    clk: Wire, rst: Wire, valid: Wire, header: Wire, slip: Wire, locked: Wire, high_ber: Wire
) -> Instances:
    """Pulses `slip` until 64 headers in a row are good. 16 bad ones in 64 lose the lock.

    16 bad headers in a `RATE_WINDOW` raise `high_ber`, until a whole window has fewer.
    """
    arrived, wrong = bit(), bit()
    count, errors = word(bits_for(LOCK_WINDOW - 1)), word(bits_for(TOO_MANY - 1))
    settle = word(bits_for(SLIP_BLOCKS))
    timer, rate = word(bits_for(RATE_WINDOW - 1)), word(bits_for(TOO_MANY))

    @always(clk.posedge)
    def lock() -> None:
        arrived.next = valid
        wrong.next = header[0] == header[1]
        slip.next = False
        if arrived:
            count.next = count + 1
            if settle != 0:
                settle.next = settle - 1
                count.next = 0
                errors.next = 0
            elif wrong and (not locked or errors == TOO_MANY - 1):
                slip.next = True
                locked.next = False
                settle.next = SLIP_BLOCKS
            elif count == LOCK_WINDOW - 1:
                locked.next = True
                errors.next = 0
            elif wrong:
                errors.next = errors + 1
        if rst:
            locked.next = False
            settle.next = 1

    @always(clk.posedge)
    def monitor() -> None:
        if arrived:
            timer.next = timer + 1
            if rate == TOO_MANY:
                high_ber.next = True
            elif wrong:
                rate.next = rate + 1
            if timer == RATE_WINDOW - 1:
                high_ber.next = rate == TOO_MANY
                rate.next = 0
        if not locked:
            timer.next = 0
            rate.next = 0
            high_ber.next = False

    return lock, monitor

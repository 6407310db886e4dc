"""Three LEDs that say how a node is."""

from myhdl import always, block, concat

from farfifo.hdl.lib.signals import Instances, Wire, bit, word


@block
def status_leds(
    clk: Wire, running: Wire, link_up: Wire, activity: Wire, fault: Wire, leds: Wire, mhz: float
) -> Instances:
    """High is lit. LED 0 blinks about once a second while `running`, and LED 2 is `fault`.

    LED 1 is `link_up`, and goes dark for a 32nd of a blink after a pulse on `activity`.
    """
    bits = round(mhz * 1e6).bit_length()
    timer = word(bits)
    slow, pending, dark = bit(), bit(), bit()

    @always(clk.posedge)
    def show() -> None:
        timer.next = timer + 1
        slow.next = timer[bits - 6]
        if timer[bits - 6] and not slow:
            dark.next = pending and not dark
            pending.next = pending and dark
        if activity:
            pending.next = True
        leds.next = concat(fault, bool(link_up and not dark), bool(running and timer[bits - 1]))

    return show

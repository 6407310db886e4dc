"""Plays a fixed list of writes onto an I2C bus."""

from collections.abc import Sequence
from math import ceil

from myhdl import always, block

from farfifo.hdl.board.from_outside import from_outside
from farfifo.hdl.lib.signals import Instances, Wire, bit, bits_for, word

QUARTER_US = 5
"""A quarter of a bit. It covers the longest set-up and hold time of standard mode, 4.7 µs."""

_START, _STOP, _ZERO, _ONE, _ACK, _END = range(6)
# Each symbol's four quarters, in that order: 1 releases the line.
_SCL = "1110 0111 0110 0110 0110 1111"
_SDA = "1100 0011 0000 1111 1111 1111"


class I2c:
    """The bus's two levels, and the open-drain drivers that pull them low."""

    def __init__(self) -> None:
        self.scl = bit(True)
        self.sda = bit(True)
        self.scl_low = bit()
        self.sda_low = bit()


def _symbols(writes: Sequence[tuple[int, bytes]]) -> tuple[int, ...]:
    symbols = []
    for address, data in writes:
        symbols.append(_START)
        for octet in address << 1, *data:
            symbols += [*(_ONE if digit == "1" else _ZERO for digit in f"{octet:08b}"), _ACK]
        symbols.append(_STOP)
    return (*symbols, _END)


@block
def i2c_writer(
    clk: Wire, enable: Wire, bus: I2c, done: Wire, writes: Sequence[tuple[int, bytes]], mhz: float
) -> Instances:
    """While `enable` is high, sends each (7-bit address, bytes) once; low starts it afresh and frees the bus.

    `done` rises at the end if every byte was acknowledged. A target may stretch the clock.
    """
    program = _symbols(writes)
    scl_lows, sda_lows = (tuple(int(c == "0") for c in line.replace(" ", "")) for line in (_SCL, _SDA))
    period = max(ceil(QUARTER_US * mhz), 3)
    timer = word(bits_for(period))
    position = word(bits_for(len(program) - 1) + 2)
    symbol, quarter = word(3), word(2)
    scl, sda, refused = bit(), bit(), bit()

    @always(clk.posedge)
    def play() -> None:
        symbol.next = program[int(position[:2])]
        quarter.next = position[2:]
        bus.scl_low.next = scl_lows[4 * symbol + quarter]
        bus.sda_low.next = sda_lows[4 * symbol + quarter]
        done.next = symbol == _END and not refused
        timer.next = timer + 1
        if timer == period:
            timer.next = 0
            if symbol == _ACK and quarter == 2 and sda:
                refused.next = True
            if symbol != _END:
                position.next = position + 1
        if not (scl or bus.scl_low):
            timer.next = 0
        if not enable:
            timer.next = 0
            position.next = 0
            refused.next = False
            done.next = False

    return play, from_outside(clk, bus.scl, scl), from_outside(clk, bus.sda, sda)

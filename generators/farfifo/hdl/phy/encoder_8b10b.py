"""An 8b/10b encoder for two code-groups per clock."""

from myhdl import always, always_comb, block, concat, modbv

from farfifo.hdl.lib.record import pack
from farfifo.hdl.lib.signals import Instances, Wire, bit, word
from farfifo.hdl.phy.code_8b10b import FOUR, FOUR_ALTERNATE, SIX, SIX_K28, has_two_forms, is_unbalanced


def _describe(code: int, width: int) -> int:
    return (is_unbalanced(code, width) << 1 | has_two_forms(code, width)) << width | code


SIX_TABLE = tuple(_describe(code, 6) for code in SIX)
FOUR_TABLE = tuple(_describe(code, 4) for code in FOUR)
K28_ENTRY = _describe(SIX_K28, 6)


@block
def encoder_8b10b(clk: Wire, rst: Wire, data: Wire, k: Wire, bits: Wire) -> Instances:
    """`bits` has the code-groups of `data`, low byte first, three clocks later. Reset makes the disparity negative."""
    codes = [word(10), word(10)]
    first_reverses, second_reverses, before_first, before_second, running = (bit() for _ in range(5))

    @always(clk.posedge)
    def track() -> None:
        before_first.next = running
        before_second.next = running != first_reverses
        running.next = running != (first_reverses != second_reverses)
        if rst:
            running.next = False

    return (
        track,
        _encode(clk, data(5, 0), data(8, 5), k(0), first_reverses, before_first, codes[0]),
        _encode(clk, data(13, 8), data(16, 13), k(1), second_reverses, before_second, codes[1]),
        pack(codes[::-1], bits),
    )


@block
def _encode(clk: Wire, x: Wire, y: Wire, k: Wire, reverses: Wire, positive: Wire, code: Wire) -> Instances:
    """`reverses` comes one clock after the symbol x.y, and the disparity `positive` is needed one clock after that."""
    six, four = word(8), word(6)
    if_negative, if_positive = word(10), word(10)
    control, seven = bit(), bit()

    @always(clk.posedge)
    def look_up() -> None:
        six.next = SIX_TABLE[int(x)]
        four.next = FOUR_TABLE[int(y)]
        if k and x == 28:
            six.next = K28_ENTRY
        control.next = k
        seven.next = y == 7

    @always_comb
    def weigh() -> None:
        reverses.next = six[7] != four[5]

    @always(clk.posedge)
    def choose() -> None:
        if positive:
            code.next = if_positive
        else:
            code.next = if_negative

    return (
        look_up,
        weigh,
        _join(clk, six, four, control, seven, if_negative, False),
        _join(clk, six, four, control, seven, if_positive, True),
        choose,
    )


@block
def _join(
    clk: Wire, six: Wire, four: Wire, control: Wire, seven: Wire, code: Wire, positive: bool
) -> Instances:
    """The code-group for one starting disparity."""
    run = 0b00 if positive else 0b11
    six_mask = 0b111111 if positive else 0
    reversed_is_positive = int(not positive)

    @always(clk.posedge)
    def join() -> None:
        head = modbv(0)[6:]
        tail = modbv(0)[4:]
        head[:] = six[6:]
        if six[6]:
            head[:] = six[6:] ^ six_mask
        tail[:] = four[4:]
        if seven and (control or (not six[6] and six[6:4] == run)):
            tail[:] = FOUR_ALTERNATE
        midway_positive = bool(six[7] == reversed_is_positive)
        # The two forms of a control code-group are complements throughout.
        if (four[4] and midway_positive) or (not four[4] and control and not midway_positive):
            tail[:] = ~tail
        code.next = concat(tail, head)

    return join

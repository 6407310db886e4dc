"""An 8b/10b decoder for two code-groups per clock."""

from myhdl import always, block, concat, modbv

from farfifo.hdl.lib.record import pack, unpack
from farfifo.hdl.lib.signals import Instances, Wire, bit, word
from farfifo.hdl.phy.code_8b10b import FOUR, FOUR_ALTERNATE, K_WITH_SEVEN, SIX, SIX_K28, has_two_forms
from farfifo.hdl.phy.interfaces import Lane

# The flags of a sub-block, above its five bits of value.
AFTER_NEGATIVE, AFTER_POSITIVE, ENDS_NEGATIVE, ENDS_POSITIVE, SPECIAL, MAY_BE_K = range(5, 11)


def _table(codes: list[tuple[int, int, int]], width: int) -> tuple[int, ...]:
    """For each pattern: its value and flags, the disparities it may follow, and the one that it leaves."""
    ones, half = (1 << width) - 1, (1 << width // 2) - 1
    table = [0] * (1 << width)
    for code, value, flags in codes:
        table[code] |= value | flags | 1 << AFTER_NEGATIVE
        table[code ^ ones if has_two_forms(code, width) else code] |= value | flags | 1 << AFTER_POSITIVE
    for code in range(1 << width):
        table[code] |= (2 * code.bit_count() < width or code == half) << ENDS_NEGATIVE
        table[code] |= (2 * code.bit_count() > width or code == half ^ ones) << ENDS_POSITIVE
    return tuple(table)


SIX_TABLE = _table(
    [
        *((code, x, (x in K_WITH_SEVEN) << MAY_BE_K) for x, code in enumerate(SIX)),
        (SIX_K28, 28, 1 << SPECIAL),
    ],
    6,
)
FOUR_TABLE = _table([*((code, y, 0) for y, code in enumerate(FOUR)), (FOUR_ALTERNATE, 7, 1 << SPECIAL)], 4)


class _Verdict:
    """Which disparity a code-group may follow, and which it leaves: neither, if it keeps the one before."""

    def __init__(self) -> None:
        self.data = word(8)
        self.k = bit()
        self.after_negative = bit()
        self.after_positive = bit()
        self.ends_negative = bit()
        self.ends_positive = bit()


@block
def decoder_8b10b(clk: Wire, bits: Wire, out: Lane) -> Instances:
    """`out` has the two code-groups in `bits` three clocks later. It takes the running disparity from the line."""
    first, second = _Verdict(), _Verdict()
    codes = [word(10), word(10)]
    data, k = word(16), word(2)
    positive = bit()

    @always(clk.posedge)
    def check() -> None:
        midway = bool(first.ends_positive or (positive and not first.ends_negative))
        first_good = bool((positive and first.after_positive) or (not positive and first.after_negative))
        second_good = bool((midway and second.after_positive) or (not midway and second.after_negative))
        positive.next = second.ends_positive or (midway and not second.ends_negative)
        out.error.next = concat(not second_good, not first_good)
        out.data.next = data
        out.k.next = k

    return (
        unpack(bits, codes[::-1]),
        _decode(clk, codes[0], first),
        _decode(clk, codes[1], second),
        pack([second.data, first.data], data),
        pack([second.k, first.k], k),
        check,
    )


@block
def _decode(clk: Wire, code: Wire, out: _Verdict) -> Instances:
    six, four = word(MAY_BE_K + 1), word(SPECIAL + 1)
    would_run, seven = bit(), bit()

    @always(clk.posedge)
    def look_up() -> None:
        six.next = SIX_TABLE[int(code[6:])]
        four.next = FOUR_TABLE[int(code[10:6])]
        would_run.next = code[4] == code[7] and code[5] == code[7]
        seven.next = code[7] == code[8] and code[6] != code[9]

    @always(clk.posedge)
    def judge() -> None:
        y = modbv(0)[3:]
        y[:] = four[3:]
        # After the second form of K28, the balanced sub-blocks are complemented too.
        if six[SPECIAL] and six[ENDS_NEGATIVE] and four[AFTER_NEGATIVE] and four[AFTER_POSITIVE]:
            y[:] = ~four[3:]
        out.data.next = concat(y, six[5:])
        out.k.next = six[SPECIAL] or (six[MAY_BE_K] and four[SPECIAL])

        needs_alternate = bool(would_run or six[SPECIAL])
        fits = bool(not (seven and needs_alternate))
        if four[SPECIAL]:
            fits = bool(needs_alternate or six[MAY_BE_K])
        negative_fits = bool(fits and four[AFTER_NEGATIVE])
        positive_fits = bool(fits and four[AFTER_POSITIVE])
        if six[ENDS_POSITIVE]:
            negative_fits = positive_fits
        elif six[ENDS_NEGATIVE]:
            positive_fits = negative_fits
        out.after_negative.next = six[AFTER_NEGATIVE] and negative_fits
        out.after_positive.next = six[AFTER_POSITIVE] and positive_fits
        out.ends_negative.next = four[ENDS_NEGATIVE] or (six[ENDS_NEGATIVE] and not four[ENDS_POSITIVE])
        out.ends_positive.next = four[ENDS_POSITIVE] or (six[ENDS_POSITIVE] and not four[ENDS_NEGATIVE])

    return look_up, judge

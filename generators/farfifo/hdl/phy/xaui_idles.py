"""Chooses what XAUI sends in each column (IEEE 802.3 figure 48-6)."""

from myhdl import always, always_comb, block, concat, modbv

from farfifo.hdl.lib.signals import Instances, Wire, bit, word

DATA, Q, A, K, R = 0b000, 0b001, 0b010, 0b100, 0b101
"""What a column carries: the MAC's characters, the latest sequence, or one of the three idles."""

IS_A = 1
"""The bit that only `A` has."""


class _State:
    def __init__(self) -> None:
        self.column = word(3)
        self.skip_next = bit()
        self.align_next_gap = bit()
        self.sequence_waits = bit()


@block
def xaui_idles(clk: Wire, rst: Wire, free: Wire, sequence: Wire, first: Wire, second: Wire) -> Instances:
    """`free` marks each of two columns that is idle or a `sequence`. One clock later come the choices for them.

    Between two ||A|| lie 16 to 31 other columns, more if a frame is in the way.
    """
    state, midway, after = _State(), _State(), _State()
    noise = word(7, 1)
    to_align = word(5)
    first_due, second_due, due_midway = bit(), bit(), bit()

    @always_comb
    def pass_on() -> None:
        due_midway.next = second_due and not midway.column[IS_A]

    @always(clk.posedge)
    def advance() -> None:
        first.next = midway.column
        state.column.next = after.column
        state.skip_next.next = after.skip_next
        state.align_next_gap.next = after.align_next_gap
        state.sequence_waits.next = after.sequence_waits
        # Two steps of x^7 + x^6 + 1.
        noise.next = concat(noise[5:], noise[6] != noise[5], noise[5] != noise[4])

        # The count starts a clock after the ||A||, when three or two columns have passed.
        spacing = modbv(0)[5:]
        spacing[:] = concat(True, noise[6:2])
        if first[IS_A]:
            to_align.next = spacing - 3
        elif second[IS_A]:
            to_align.next = spacing - 2
        elif to_align >= 2:
            to_align.next = to_align - 2
        else:
            to_align.next = 0
        recent = bool(first[IS_A] or second[IS_A] or midway.column[IS_A] or after.column[IS_A])
        first_due.next = to_align <= 2 and not recent
        second_due.next = to_align <= 3 and not recent
        if rst:
            noise.next = 1
            to_align.next = 0
            state.column.next = DATA
            state.sequence_waits.next = False

    @always_comb
    def show() -> None:
        second.next = state.column

    return (
        _choose(state, free(0), sequence(0), first_due, noise(1), midway),
        pass_on,
        _choose(midway, free(1), sequence(1), due_midway, noise(0), after),
        advance,
        show,
    )


@block
def _choose(before: _State, free: Wire, sequence: Wire, due: Wire, coin: Wire, after: _State) -> Instances:
    @always_comb
    def choose() -> None:
        after.skip_next.next = False
        after.align_next_gap.next = before.align_next_gap
        after.sequence_waits.next = before.sequence_waits or sequence
        if not free:
            after.column.next = DATA
        elif before.column == DATA:
            # A gap starts with ||A|| and ||K|| in turn, and goes on with an ||R|| that the far end may remove.
            after.skip_next.next = True
            after.align_next_gap.next = not (before.align_next_gap and due)
            if before.align_next_gap and due:
                after.column.next = A
            else:
                after.column.next = K
        elif before.column[IS_A] and before.sequence_waits:
            after.column.next = Q
            after.skip_next.next = before.skip_next
            after.sequence_waits.next = False
        elif before.skip_next:
            after.column.next = R
        elif due:
            after.column.next = A
        elif coin:
            after.column.next = K
        else:
            after.column.next = R

    return choose

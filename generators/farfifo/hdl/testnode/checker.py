"""The traffic checker."""

from myhdl import always, block, concat, intbv, modbv

from farfifo.control import MARK
from farfifo.hdl.interfaces import START_BIT
from farfifo.hdl.lib.signals import Instances, Wire, bit, word
from farfifo.hdl.testnode.interfaces import (
    ADDRESS_HIGH,
    LENGTH_BITS,
    LENGTH_HIGH,
    LENGTH_LOW,
    Routed,
    Settings,
    Verdict,
)
from farfifo.hdl.testnode.xorshift import xorshift


@block
def checker(clk: Wire, rst: Wire, routed: Routed, settings: Settings, verdict: Verdict) -> Instances:
    """Checks every byte of each traffic message, at a word per clock, and the order of those from the source.

    Each word is checked against the one before it, so a fault spoils only its own message.
    A source of 0 stands for any sender, in any order. After `lose_one`, the next message goes unseen.
    """
    length, padding = word(LENGTH_BITS), word(3)
    expected, following, difference, cared_for, wrong = (word(64) for _ in range(5))
    next_serial = word(32)
    first, from_source, any_source, losing, lost = (bit() for _ in range(5))
    compared, compared_first, compared_last, judged, judged_last, spoiled = (bit() for _ in range(6))

    @always(clk.posedge)
    def compare() -> None:
        mask = modbv(0)[64:]
        mask[:] = ~mask
        if routed.last:
            mask[:] = mask >> concat(padding, "000")
        cared_for.next = mask
        difference.next = routed.data[64:0] ^ expected
        any_source.next = settings.source == 0
        compared.next = False
        compared_first.next = first
        compared_last.next = routed.last
        if routed.to_checker:
            first.next = routed.data[START_BIT]
            if routed.data[START_BIT]:
                length.next = routed.data[LENGTH_HIGH:LENGTH_LOW]
                padding.next = 8 - routed.data[LENGTH_LOW + 3 : LENGTH_LOW]
                expected.next = concat(
                    intbv(MARK)[16:], "00", routed.data[LENGTH_HIGH:LENGTH_LOW], intbv(0)[32:]
                )
                from_source.next = routed.data[ADDRESS_HIGH:0] == settings.source
                lost.next = losing
                losing.next = False
            else:
                expected.next = following
                compared.next = not lost
        if settings.lose_one:
            losing.next = True
        if rst:
            losing.next = False
            compared.next = False

    @always(clk.posedge)
    def count() -> None:
        wrong.next = difference & cared_for
        verdict.wrong_order.next = False
        if compared_first:
            wrong.next[32:0] = 0
            if compared and from_source:
                verdict.wrong_order.next = difference[32:0] != next_serial
                next_serial.next = difference[32:0] + 1
        judged.next = compared
        judged_last.next = compared_last
        verdict.valid.next = False
        verdict.length.next = 0
        if compared and compared_last and (from_source or any_source):
            verdict.valid.next = True
            verdict.length.next = length
        verdict.wrong_source.next = compared and compared_last and not (from_source or any_source)
        if rst or settings.new_source:
            next_serial.next = 0
        if rst:
            judged.next = False

    faulty, faulty_last = bit(), bit()

    @always(clk.posedge)
    def judge() -> None:
        faulty.next = judged and wrong != 0
        faulty_last.next = judged and judged_last
        verdict.wrong_content.next = faulty_last and (spoiled or faulty)
        spoiled.next = (spoiled or faulty) and not faulty_last
        if rst:
            faulty.next = False
            faulty_last.next = False
            spoiled.next = False

    return compare, count, judge, xorshift(routed.data, following)

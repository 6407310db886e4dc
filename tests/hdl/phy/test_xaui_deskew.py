"""One search lines the lanes up, wherever between two aligns it starts."""

from itertools import count

from myhdl import StopSimulation

from farfifo.hdl.lib.signals import bit
from farfifo.hdl.phy.interfaces import Lane, Lanes
from farfifo.hdl.phy.xaui_deskew import xaui_deskew
from farfifo.sim.cosim import clock, cycles, until
from tests.hdl.phy.judge import ALIGN

SKEWS, ALIGN_CLOCKS = (0, 5, 2, 3), 12


def symbol(column):
    return 1 + column % 251 if column % (2 * ALIGN_CLOCKS) else ord(ALIGN)


def test_the_first_search_succeeds_from_any_moment(simulator):
    clk, unsynced, lanes, out = bit(), bit(), [Lane() for _ in SKEWS], Lanes()
    lane_clks = [bit() for _ in SKEWS]
    flags = {"unsynced": unsynced, "skewed": bit(), "aligned": bit()}
    dut = simulator.build(xaui_deskew, clk=clk, lane_clks=lane_clks, early=lanes, out=out, **flags)

    def line():
        for column in count(0, 2):
            for lane, skew in zip(lanes, SKEWS, strict=True):
                first, second = symbol(column - skew), symbol(column + 1 - skew)
                lane.data.next, lane.k.next = first % 256 | second % 256 << 8, first >> 8 | second >> 8 << 1
            yield clk.negedge

    def bench():
        for moment in range(ALIGN_CLOCKS):
            yield from until(clk, lambda: lanes[0].k)
            unsynced.next = True
            yield from cycles(clk, 8 + moment)
            unsynced.next = False
            yield from cycles(clk, 60)
            assert len({int(out.rxd) >> 16 * lane & 0xFFFF for lane in range(4)}) == 1 and out.rxd, moment
        raise StopSimulation

    simulator.run(dut, *(clock(each, limit=2000) for each in (clk, *lane_clks)), line(), bench())

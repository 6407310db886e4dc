"""Counters lose nothing, at any rate that their sources declare."""

from random import Random

import pytest
from myhdl import StopSimulation, block

from farfifo.hdl.lib.counters import Source, counters
from farfifo.hdl.lib.signals import bit, word
from farfifo.sim.cosim import clock, cycles, reset

KINDS = [(1, 8), (1, 1), (4, 1), (1, 8), (11, 8), (1, 5), (1, 100)]
"""Width and spacing."""


@block
def counted(clk, rst, signals, spacings, stat_addr, stat_data):
    sources = {f"source{i}": Source(*pair) for i, pair in enumerate(zip(signals, spacings, strict=True))}
    return counters(clk, rst, sources, stat_addr, stat_data)


@pytest.mark.parametrize(("count", "bits"), [(1, 48), (7, 12), (32, 48), (37, 48)])
def test_totals_are_exact_from_the_first_clock_after_each_reset(simulator, count, bits):
    clk, rst, stat_addr, stat_data = bit(), bit(), word(6), word(bits)
    widths, spacings = zip(*(KINDS[i % len(KINDS)] for i in range(count)), strict=True)
    signals, random = [bit() if width == 1 else word(width) for width in widths], Random(count)

    def drive(clocks, busy, totals):
        due = [0] * count
        for time in range(clocks):
            for i, signal in enumerate(signals):
                fires = time >= due[i] and random.random() < busy
                signal.next = amount = fires * (
                    (1 << widths[i]) - 1 if busy == 1 else random.getrandbits(widths[i])
                )
                totals[i] += amount
                due[i] = time + spacings[i] if fires else due[i]
            yield clk.posedge
        for signal in signals:
            signal.next = 0

    def bench():
        for busy in (1, 0.7):
            yield from drive(9, 1, [0] * count)
            stat_addr.next = count - 1
            yield from reset(clk, rst, 3)
            totals = [0] * 64
            assert stat_data == 0
            yield from drive(150, busy, totals)
            yield from cycles(clk, max(count, 4) + 6)
            for address in range(64):
                stat_addr.next = address
                yield from cycles(clk, 2)
                assert stat_data == totals[address] % (1 << bits), address
        raise StopSimulation

    ports = {"clk": clk, "rst": rst, "signals": signals, "stat_addr": stat_addr, "stat_data": stat_data}
    simulator.run(simulator.build(counted, **ports, spacings=spacings), clock(clk), bench())

"""The dual-clock FIFO behind its reset bridge."""

from itertools import count, pairwise
from random import Random
from types import SimpleNamespace

import pytest
from myhdl import StopSimulation, block, delay, now

from farfifo.hdl.lib.dual_clock_fifo import dual_clock_fifo
from farfifo.hdl.lib.reset_bridge import HOLD_CYCLES, reset_bridge
from farfifo.hdl.lib.signals import Stream, bit
from farfifo.sim.cosim import clock, cycles, receive, send, until

PERIODS = [(6400, 6402), (2000, 13_002), (13_002, 2000)]
both_memories = pytest.mark.parametrize("depth", [16, 64])


@block
def bridged(
    write_clk, write_ask, write_rst, sink, read_clk, read_ask, read_rst, source, drained, depth, slack, user
):
    sides = [(write_clk, write_ask, write_rst), (read_clk, read_ask, read_rst)]
    (clk, rst, net_reset), (user_clk, user_rst, user_reset) = sides if user == "reads" else reversed(sides)
    return (
        reset_bridge(clk, rst, user_clk, user_rst, net_reset, user_reset),
        dual_clock_fifo(write_clk, write_rst, sink, read_clk, read_rst, source, drained, depth, slack),
    )


def run(simulator, bench, periods, depth, slack=0, user="reads"):
    names = ["write_clk", "write_ask", "write_rst", "read_clk", "read_ask", "read_rst", "drained"]
    fifo = SimpleNamespace(sink=Stream(65), source=Stream(65), **{name: bit() for name in names})

    def main():
        yield from hold(fifo.write_clk, fifo.write_ask, periods)
        yield from until(fifo.write_clk, lambda: fifo.sink.ready)
        yield from bench(fifo)
        raise StopSimulation

    dut = simulator.build(bridged, **vars(fifo), depth=depth, slack=slack, user=user)
    simulator.run(dut, clock(fifo.write_clk, periods[0]), clock(fifo.read_clk, periods[1]), main())


def hold(clk, ask, periods):
    yield clk.posedge
    ask.next, end = True, now() + HOLD_CYCLES * max(periods)
    yield from until(clk, lambda: now() >= end)
    ask.next = False


@both_memories
@pytest.mark.parametrize("periods", PERIODS)
def test_words_arrive_in_order_and_drained_waits_for_the_last(simulator, depth, periods):
    items, seen, written = [Random(n).getrandbits(65) for n in range(150)], [], []

    def watch(fifo):
        while True:
            yield fifo.write_clk.posedge
            assert not fifo.drained or len(seen) == len(written)
            if fifo.sink.valid and fifo.sink.ready:
                written.append(now())

    def bench(fifo):
        yield watch(fifo), send(fifo.write_clk, fifo.sink, items, idle=0.3), None
        yield from receive(fifo.read_clk, fifo.source, seen, len(items), stall=0.4)
        yield from cycles(fifo.write_clk, 5)
        assert fifo.drained

    run(simulator, bench, periods, depth)
    assert seen == items


@pytest.mark.parametrize(("depth", "latency"), [(16, 4), (64, 5)])
def test_a_word_per_clock_after_the_stated_latency(simulator, depth, latency):
    def bench(fifo):
        start = now()
        fifo.source.ready.next = True
        yield send(fifo.write_clk, fifo.sink, range(100)), None
        for index in range(100):
            yield from until(fifo.read_clk, lambda: fifo.source.valid)
            assert (fifo.source.data, now() - start) == (index, (1 + latency + index) * 6400)

    run(simulator, bench, (6400, 6400), depth)


@both_memories
@pytest.mark.parametrize("slack", [0, 5])
def test_it_holds_exactly_its_depth_and_warns_in_time(simulator, depth, slack):
    seen = []

    def bench(fifo):
        for lap in range(3):
            yield from send(fifo.write_clk, fifo.sink, range(depth - slack))
            yield from cycles(fifo.write_clk, 1)
            for late in range(depth - slack, depth + (not slack) * 20):
                assert not fifo.sink.ready
                fifo.sink.valid.next, fifo.sink.data.next = True, late
                yield fifo.write_clk.posedge
            fifo.sink.valid.next = False
            yield from receive(fifo.read_clk, fifo.source, seen, depth)
            yield from cycles(fifo.read_clk, 8)
            assert not fifo.source.valid
            assert seen == list(range(depth)) * (lap + 1)

    run(simulator, bench, PERIODS[0], depth, slack)


@pytest.mark.parametrize(("depth", "user"), [(4, "reads"), (64, "writes")])
@pytest.mark.parametrize("periods", PERIODS)
def test_a_reset_of_one_side_leaves_no_stale_repeated_or_spliced_word(simulator, depth, periods, user):
    """Each run of the writer numbers its words from 0, so each of the reader's must see the start of one."""
    random, runs = Random(depth), [[]]

    def write(fifo):
        for lap in count():
            index = 0
            while not fifo.write_rst:
                index += bool(fifo.sink.valid and fifo.sink.ready)
                fifo.sink.valid.next, fifo.sink.data.next = True, lap << 16 | index
                yield fifo.write_clk.posedge
            fifo.sink.valid.next = False
            yield from until(fifo.write_clk, lambda: not fifo.write_rst)

    def read(fifo):
        while True:
            fifo.source.ready.next = random.random() < 0.6
            yield fifo.read_clk.posedge
            if fifo.source.valid and fifo.source.ready:
                runs[-1].append(divmod(int(fifo.source.data), 1 << 16))
            if fifo.read_rst and runs[-1]:
                runs.append([])

    def bench(fifo):
        yield write(fifo), read(fifo), None
        for _ in range(12):
            yield delay(random.randrange(30 * max(periods)) + 1)
            side = random.choice([(fifo.write_clk, fifo.write_ask), (fifo.read_clk, fifo.read_ask)])
            yield from hold(*side, periods)

    run(simulator, bench, periods, depth, user=user)
    runs = [words for words in runs if words]
    assert len(runs) >= 6
    assert all(words == [(words[0][0], index) for index in range(len(words))] for words in runs)
    assert all(earlier[0] < later[0] for earlier, later in pairwise(runs))


@pytest.mark.parametrize(("depth", "slack"), [(2, 0), (24, 0), (8, 8)])
def test_an_impossible_size_is_refused(depth, slack):
    with pytest.raises(ValueError, match=f"not {slack or depth}"):
        dual_clock_fifo(bit(), bit(), Stream(8), bit(), bit(), Stream(8), bit(), depth, slack)

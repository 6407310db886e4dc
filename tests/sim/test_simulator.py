"""A bench sees the same thing on both simulators."""

import pytest
from myhdl import StopSimulation, always, always_comb, block

from farfifo.hdl.lib.ram import WritePort, lut_ram
from farfifo.hdl.lib.signals import Stream, bit, word
from farfifo.sim.cosim import clock, cycles, receive, reset, send


class Pair:
    def __init__(self):
        self.source = Stream(65)
        self.sink = Stream(65)
        self.spare = word(3)


@block
def slice_register(clk, rst, pair, age):
    @always_comb
    def accept():
        pair.source.ready.next = pair.sink.ready or not pair.sink.valid

    @always(clk.posedge)
    def move():
        age.next = age + 1
        if pair.source.ready:
            pair.sink.valid.next = pair.source.valid
            pair.sink.data.next = pair.source.data
        if rst:
            pair.sink.valid.next = 0

    return accept, move


def test_items_pass_through_two_designs_with_nested_and_unused_members(simulator):
    clk, rst, age, first, second = bit(), bit(), word(16), Pair(), Pair()
    second.source = first.sink
    items, seen = [n << 58 | n for n in range(100)], []

    def bench():
        yield from reset(clk, rst, 5)
        assert age == 4
        yield send(clk, first.source, items, idle=0.3), None
        yield from receive(clk, second.sink, seen, len(items), stall=0.3)
        raise StopSimulation

    one = simulator.build(slice_register, clk=clk, rst=rst, pair=first, age=age)
    two = simulator.build(slice_register, clk=clk, rst=rst, pair=second, age=word(4))
    simulator.run(one, two, clock(clk), bench())
    assert seen == items


def test_inputs_start_at_their_initial_values(simulator):
    clk, write, data = bit(), WritePort(4, 8), word(8)
    write.enable, write.address, write.data = bit(True), word(2, 3), word(8, 0x5A)

    def bench():
        yield from cycles(clk, 2)
        assert data == 0x5A
        raise StopSimulation

    dut = simulator.build(lut_ram, clk=clk, write=write, address=word(2, 3), data=data, depth=4)
    simulator.run(dut, clock(clk), bench())


def test_a_bench_that_never_stops_fails(simulator):
    clk = bit()
    dut = simulator.build(slice_register, clk=clk, rst=bit(), pair=Pair(), age=word(4))
    with pytest.raises(TimeoutError, match="20 clocks"):
        simulator.run(dut, clock(clk, limit=20))

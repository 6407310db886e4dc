"""The I2C writer against a model of a target."""

import pytest
from myhdl import StopSimulation

from farfifo.hdl.board.i2c_writer import I2c, i2c_writer
from farfifo.hdl.lib.signals import bit
from farfifo.sim.cosim import clock, cycles
from tests.hdl.board.i2c import target

MHZ = 2


@pytest.mark.parametrize(("stretch", "absent"), [(0, None), (25, None), (0, 0x74)])
def test_it_is_done_only_when_every_byte_was_acknowledged(simulator, stretch, absent):
    clk, enable, done, bus, transfers = bit(), bit(), bit(), I2c(), []
    writes = [(0x74, b"\x80"), (0x68, b"\x01\xe5")]
    dut = simulator.build(i2c_writer, clk=clk, enable=enable, bus=bus, done=done, writes=writes, mhz=MHZ)

    def bench():
        yield from cycles(clk, 50)
        assert not (bus.scl_low or bus.sda_low or done)
        enable.next = True
        yield from cycles(clk, 50 * (48 + stretch))
        assert transfers == [b"\xe8\x80", b"\xd0\x01\xe5"]
        assert done == (absent is None)
        enable.next = False
        yield from cycles(clk, 3)
        assert not done
        raise StopSimulation

    model = target(clk, bus, transfers, lambda address: address != absent, stretch, shortest=4.7 * MHZ)
    simulator.run(dut, clock(clk), model, bench())

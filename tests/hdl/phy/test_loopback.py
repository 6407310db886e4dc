"""The PHYs that deskew or lock in the fabric, each wired to itself, on every simulator."""

from random import Random

from myhdl import StopSimulation

from farfifo.config import Config
from farfifo.hdl.phy import baser, xaui_raw
from farfifo.sim.cosim import clock, reset, until
from tests.hdl.phy import judge
from tests.hdl.phy.links import IDLE_WORD, Cable

FRAMES = [Random(n).randbytes(64 + n) for n in range(8)]


def mac(signals):
    clk, xgmii, received = signals["clk"], signals["xgmii"], []
    xgmii.txd.next, xgmii.txc.next = IDLE_WORD
    yield from reset(clk, signals["rst"])
    yield from until(clk, lambda: signals["up"])
    for xgmii.txd.next, xgmii.txc.next in judge.to_words(judge.at_line_rate(FRAMES)) + [IDLE_WORD] * 50:
        yield clk.posedge
        received.append((int(xgmii.rxd), int(xgmii.rxc)))
    assert judge.frames_in(judge.to_text(received)) == FRAMES
    raise StopSimulation


def test_xaui_raw_finds_the_commas_and_removes_skew(simulator):
    signals, cable = xaui_raw.ports(Config()), Cable(Random(0))
    clk, wires = signals["clk"], [cable.wire(20) for _ in range(4)]
    cable.plug_in([3, 44, 19, 30])

    def line():
        while True:
            yield clk.negedge
            for wire, sent, arriving in zip(wires, signals["tx_bits"], signals["rx_bits"], strict=True):
                arriving.next = wire.pass_on(int(sent))

    clocks = [clock(each, limit=1000) for each in (clk, *signals["rx_clk"])]
    simulator.run(simulator.build(xaui_raw.xaui_raw, **signals), *clocks, line(), mac(signals))


def test_baser_slips_until_it_locks(simulator):
    signals, cable = baser.ports(Config()), Cable(Random(0))
    clk, tx, rx, wire = signals["clk"], signals["tx"], signals["rx"], cable.wire(66)
    cable.plug_in([3])

    def line():
        signals["rx_valid"].next = True
        while True:
            yield clk.negedge
            rx.data.next, rx.header.next = divmod(wire.pass_on(int(tx.data) << 2 | int(tx.header)), 4)
            if signals["rx_slip"]:
                wire.slip()

    clocks = [clock(each, limit=1000) for each in (clk, signals["rx_clk"])]
    simulator.run(simulator.build(baser.baser, **signals), *clocks, line(), mac(signals))

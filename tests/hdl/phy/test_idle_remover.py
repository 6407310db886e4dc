"""The idle remover goes on shortening gaps for as long as it is asked to, and touches no frame."""

from random import Random

from myhdl import StopSimulation

from farfifo.hdl.lib.ram import WritePort
from farfifo.hdl.lib.signals import bit
from farfifo.hdl.phy.idle_remover import idle_remover
from farfifo.hdl.phy.interfaces import Words
from farfifo.sim.cosim import clock
from tests.hdl.phy import judge


def test_it_removes_a_column_every_few_frames_and_leaves_five_characters(simulator):
    clk, valid, wanted, words, out = bit(), bit(True), bit(True), Words(), WritePort(2, 72)
    frames, passed = [Random(n).randbytes(64 + n) for n in range(24)], []
    sent = judge.to_words(judge.at_line_rate(frames) + judge.IDLE * 32)

    def bench():
        for words.data.next, words.control.next in sent:
            yield clk.posedge
            if out.enable:
                passed.append((int(out.data[64:]), int(out.data[72:64])))
        raise StopSimulation

    dut = simulator.build(idle_remover, clk=clk, valid=valid, words=words, wanted=wanted, out=out)
    simulator.run(dut, clock(clk), bench())
    text = judge.to_text(passed)
    assert judge.frames_in(text) == frames and min(judge.gaps_in(text)) >= 5
    assert len(sent) - len(passed) >= len(frames) // 4

"""The CRC step, judged by zlib."""

import zlib
from random import Random

import pytest
from myhdl import StopSimulation

from farfifo.hdl.lib.crc import crc
from farfifo.hdl.lib.signals import bit, word
from farfifo.sim.cosim import clock


def crc_ports():
    return {"clk": bit(), "clear": bit(), "enable": bit(), "data": word(64), "value": word(32)}


@pytest.mark.parametrize("skipped", [0, 2, 6])
def test_value_is_zlibs_crc_xor_the_last_four_bytes(simulator, skipped):
    check(simulator, skipped)


def test_the_form_that_verilator_runs_is_the_same_function(icarus, monkeypatch):
    monkeypatch.setattr(crc, "verilog_code", f"`define VERILATOR\n{crc.verilog_code}")
    check(icarus, 0)


def check(simulator, skipped):
    ports, random = crc_ports(), Random(skipped)
    clk, clear, enable, data, value = ports.values()

    def bench():
        for words in range(2, 14):
            message = bytes(skipped) + random.randbytes(8 * words - skipped)
            clear.next, enable.next = True, words % 2
            yield clk.posedge
            clear.next = False
            for start in range(0, len(message), 8):
                enable.next, data.next = True, int.from_bytes(message[start : start + 8], "little")
                yield clk.posedge
                enable.next, data.next = False, random.getrandbits(64)
                for _ in range(random.randrange(2)):
                    yield clk.posedge
            yield clk.posedge
            assert value == zlib.crc32(message[skipped:-4]) ^ int.from_bytes(message[-4:], "little")
        raise StopSimulation

    simulator.run(simulator.build(crc, **ports, skipped=skipped), clock(clk), bench())

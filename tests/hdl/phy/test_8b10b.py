"""The encoder and decoder agree with LiteX's encoder on every code-group."""

from myhdl import StopSimulation

from farfifo.hdl.lib.signals import bit, word
from farfifo.hdl.phy.decoder_8b10b import decoder_8b10b
from farfifo.hdl.phy.encoder_8b10b import encoder_8b10b
from farfifo.hdl.phy.interfaces import Lane
from farfifo.sim.cosim import clock, reset
from tests.hdl.phy.judge import SYMBOLS, decoding, encoding

LATENCY = 3
COMMA = 0x1BC


def test_the_judge_has_the_standards_commas():
    assert encoding()[COMMA, 0] == (0b0101111100, 1)
    assert encoding()[COMMA, 1] == (0b1010000011, 0)


def test_every_symbol_is_encoded_after_either_disparity(simulator):
    clk, rst, data, k, bits = bit(), bit(), word(16), word(2), word(20)
    # D3.1 is neutral, and the comma reverses the disparity.
    symbols, codes, positive = [], [], 0
    for half in (0, 1):
        for symbol, wanted in encoding():
            run_up = [COMMA] * (positive != wanted)
            for each in [*run_up, *[0x23] * ((len(symbols) + len(run_up) + half) % 2), symbol]:
                code, positive = encoding()[each, positive]
                symbols.append(each)
                codes.append(code)
    seen = []

    def bench():
        data.next = 0x2323
        yield from reset(clk, rst)
        for low, high in zip(symbols[::2] + [0] * LATENCY, symbols[1::2] + [0] * LATENCY, strict=True):
            data.next, k.next = (high & 0xFF) << 8 | low & 0xFF, high >> 8 << 1 | low >> 8
            yield clk.posedge
            seen.extend([int(bits[10:]), int(bits[20:10])])
        raise StopSimulation

    simulator.run(
        simulator.build(encoder_8b10b, clk=clk, rst=rst, data=data, k=k, bits=bits), clock(clk), bench()
    )
    assert len(encoding()) == 2 * len(SYMBOLS) == 536
    assert seen[2 * LATENCY :] == codes


def test_every_pattern_is_decoded_or_an_error_after_either_disparity(simulator):
    clk, bits, out = bit(), word(20), Lane()
    cases = [(code, positive) for positive in (0, 1) for code in range(1024)]
    stream = [each for code, positive in cases for each in (encoding()[COMMA, 1 - positive][0], code)]
    # Once more, in the other half of the word.
    stream = [*stream, 0, *stream, 0]
    seen = []

    def bench():
        for low, high in zip(stream[::2] + [0] * LATENCY, stream[1::2] + [0] * LATENCY, strict=True):
            bits.next = high << 10 | low
            yield clk.posedge
            seen.extend(
                None if out.error[n] else out.k[n] << 8 | int(out.data[8 * n + 8 : 8 * n]) for n in (0, 1)
            )
        raise StopSimulation

    simulator.run(simulator.build(decoder_8b10b, clk=clk, bits=bits, out=out), clock(clk), bench())
    expected = [decoding().get(case, [None])[0] for case in cases]
    seen = seen[2 * LATENCY :]
    assert seen[1 : 2 * len(cases) : 2] == expected
    assert seen[2 * len(cases) + 2 :: 2] == expected

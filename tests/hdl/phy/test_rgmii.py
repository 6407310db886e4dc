"""The 1G adapter at its pins."""

import re
from random import Random

from myhdl import StopSimulation

from farfifo.config import Config
from farfifo.hdl.phy.rgmii import ports, rgmii
from farfifo.sim.cosim import clock, cycles, reset
from tests.hdl.phy import judge
from tests.hdl.phy.judge import END, ERROR, IDLE, LOCAL_FAULT, PREAMBLE

# The rising edge's control bit is the enable; the falling edge's is that xor the error.
QUIET, GOOD, DAMAGED, FALSE_CARRIER = 0b00, 0b11, 0b01, 0b10
GIGABIT = 0xDD


def gap(clocks, status=GIGABIT):
    return [(status, QUIET)] * clocks


def burst(octets):
    return [(octet, GOOD) for octet in octets]


def framed(frame, preamble=7):
    return burst(b"\x55" * preamble + b"\xd5" + frame)


def run(simulator, sent="", arriving=()):
    """What leaves on the pins for the XGMII `sent`, and the XGMII for what is `arriving`."""
    signals = ports(Config())
    clk, tx_clk, rx_clk, xgmii, pins = (
        signals[name] for name in ("clk", "tx_clk", "rx_clk", "xgmii", "rgmii")
    )
    leaving, received = [], []

    def mac():
        xgmii.txd.next, xgmii.txc.next = judge.to_words(IDLE)[0]
        yield from reset(clk, signals["rst"])
        yield watch(), None
        text = (IDLE * 120 + sent).ljust(max(len(sent), len(arriving)) + 300, IDLE)
        for xgmii.txd.next, xgmii.txc.next in judge.to_words(text):
            yield clk.posedge
            received.append((int(xgmii.rxd), int(xgmii.rxc)))
        raise StopSimulation

    def watch():
        while True:
            yield tx_clk.posedge
            leaving.append((int(pins.txd), int(pins.tx_ctl)))

    def chip():
        yield from cycles(rx_clk, 80)
        for pins.rxd.next, pins.rx_ctl.next in [*gap(80), *arriving, *gap(1)]:
            yield rx_clk.posedge

    clocks = clock(clk, 64_000), clock(tx_clk, 8000), clock(rx_clk, 7999)
    simulator.run(simulator.build(rgmii, **signals), *clocks, mac(), chip())
    return leaving, judge.to_text(received).lstrip(LOCAL_FAULT)


def bursts(leaving):
    marked = "".join({QUIET: IDLE, GOOD: chr(data), DAMAGED: ERROR}[control] for data, control in leaving)
    return re.split(f"({IDLE}+)", marked.strip(IDLE))


def test_frames_leave_with_a_whole_preamble_and_gaps_of_at_least_12(simulator):
    frames = [Random(n).randbytes(64 + n * 5 % 8) for n in range(16)]
    parts = bursts(run(simulator, judge.at_line_rate(frames))[0])
    assert [part.encode("latin-1") for part in parts[::2]] == [
        b"\x55" * 7 + b"\xd5" + frame for frame in frames
    ]
    gaps = [len(part) for part in parts[1::2]]
    assert min(gaps) == 12 and sum(gaps) <= 12 * len(gaps) + 16


def test_a_frame_with_an_error_or_no_terminate_ends_in_tx_er(simulator):
    sent = [PREAMBLE + "abc" + ERROR + "efg" + END, LOCAL_FAULT * 2, PREAMBLE + "abcd", PREAMBLE + "ok" + END]
    parts = bursts(run(simulator, "".join(text.ljust(32, IDLE) for text in sent))[0])
    assert [part[8:] for part in parts[::2]] == ["abc" + ERROR, "abcd" + ERROR, "ok"]


def test_any_preamble_and_a_shrunken_gap_are_received(simulator):
    frames = [Random(n).randbytes(64 + n % 8) for n in range(24)]
    shapes = [(n // 3, 12) if n % 3 else (7, 8) for n in range(24)]
    arriving = [
        each
        for frame, (preamble, quiet) in zip(frames, shapes, strict=True)
        for each in gap(quiet) + framed(frame, preamble)
    ]
    text = run(simulator, arriving=arriving)[1]
    assert judge.frames_in(text) == frames
    assert min(judge.gaps_in(text)) >= 5


def test_rx_er_spoils_its_frame_and_false_carrier_nothing(simulator):
    cases = [
        framed(b"first") + [(0x1F, DAMAGED)] + burst(b"rest"),
        [(0x0E, FALSE_CARRIER)] * 3,
        burst(b"\x55\x55\x57\x55\xd5no preamble"),
        [(0x55, DAMAGED)] + framed(b"damaged preamble"),
        framed(b"good") + [(0x0F, FALSE_CARRIER)],
    ]
    text = run(simulator, arriving=[each for case in cases for each in case + gap(12)])[1]
    assert text.replace(IDLE, "") == f"{PREAMBLE}first{ERROR}rest{END}{PREAMBLE}good{END}"


def test_no_link_a_slow_link_and_half_duplex_are_local_faults(simulator):
    arriving = []
    for status in (0xCC, 0xBB, 0x55):
        arriving += gap(200, status) + framed(b"ignored") + gap(100) + framed(b"heard") + gap(100)
    text = run(simulator, arriving=arriving)[1].replace(IDLE, "")
    assert re.fullmatch(f"(({LOCAL_FAULT})+{PREAMBLE}heard{END}){{3}}", text)

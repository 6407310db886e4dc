"""What XAUI puts on its lanes and makes of them, against the rules of clause 48."""

import re
from random import Random

from myhdl import StopSimulation

from farfifo.config import Config
from farfifo.hdl.phy.xaui import ports, xaui
from farfifo.sim.cosim import clock
from tests.hdl.phy import judge
from tests.hdl.phy.judge import ALIGN, END, ERROR, IDLE, LOCAL_FAULT, PREAMBLE, REMOTE_FAULT, SKIP, SYNC

INVALID = "\u0200"
A, K, R = ALIGN * 4, SYNC * 4, SKIP * 4
COME_UP = K * 24 + (A + K * 17) * 5
BY_LANE = [0, 4, 1, 5, 2, 6, 3, 7]


def run(simulator, sent="", arriving=""):
    """The columns on the lanes for the XGMII `sent`, and the XGMII for the columns `arriving`."""
    signals = ports(Config())
    clk, xgmii, lanes = signals["clk"], signals["xgmii"], signals["lanes"]
    length = 8 * (max(len(sent), len(arriving)) // 8 + 12)
    arriving = (K * 12 + arriving).ljust(length, SYNC)
    columns, received = [], []

    def bench():
        for n, (xgmii.txd.next, xgmii.txc.next) in enumerate(
            judge.to_words((IDLE * 48 + sent).ljust(length, IDLE))
        ):
            signals["rst"].next = n < 5
            groups = "".join(arriving[8 * n + place] for place in BY_LANE)
            lanes.rxd.next, lanes.rxk.next = judge.to_words(groups.replace(INVALID, "\0"))[0]
            lanes.rx_error.next = sum((group == INVALID) << place for place, group in enumerate(groups))
            yield clk.posedge
            groups = judge.to_text([(int(lanes.txd), int(lanes.txk))])
            columns.extend([groups[::2], groups[1::2]])
            received.append((int(xgmii.rxd), int(xgmii.rxc)))
        raise StopSimulation

    simulator.run(simulator.build(xaui, **signals), clock(clk), bench())
    return columns[18:], judge.to_text(received[8:])


def spell(columns):
    names = {A: "A", K: "K", R: "R", LOCAL_FAULT: "L", REMOTE_FAULT: "Q"}
    return "".join(names.get(column, "T" if END in column else "d") for column in columns)


def test_idles_are_a_random_mix_with_16_to_31_columns_between_aligns(simulator):
    letters = spell(run(simulator, IDLE * 8 * 700)[0])
    spacings = [len(run) for run in letters.split("A")[1:-1]]
    assert set(letters) == set("AKR")
    assert (min(spacings), max(spacings)) == (16, 31) and len(set(spacings)) >= 12
    assert 0.4 < letters.count("K") / (letters.count("K") + letters.count("R")) < 0.6
    assert all(pattern in letters for pattern in ("KKKK", "RRRR", "KRKR", "KKRR"))


def test_syncs_and_skips_follow_the_standards_polynomial(simulator):
    letters = spell(run(simulator, IDLE * 1200)[0])[16:]
    taps = [trio for trio in zip(letters, letters[1:], letters[7:], strict=False) if "A" not in trio]
    assert len(taps) > 200 and "K" in letters
    assert {trio.count("K") % 2 for trio in taps} == {0}, "x^7 + x^6 + 1"


def test_each_gap_has_an_align_or_a_sync_in_turn_and_then_a_skip(simulator):
    random = Random(0)
    text = judge.at_line_rate([random.randbytes(64 + n) for n in range(24)])
    columns = run(simulator, text)[0]
    gaps = re.findall("T([AKR]+)d", spell(columns))
    firsts = "".join(gap[0] for gap in gaps)
    # An align that is not yet due gives way to a second sync.
    assert len(firsts) == 23 and "AA" not in firsts and "KKK" not in firsts and "R" not in firsts
    assert {gap[1] for gap in gaps} == {"R"}
    assert all(set(column.partition(END)[2]) <= {SYNC} for column in columns)
    assert text in re.sub(f"[{ALIGN}{SYNC}{SKIP}]", IDLE, "".join(columns))


def test_the_latest_fault_is_sent_after_each_align_and_nowhere_else(simulator):
    letters = spell(run(simulator, LOCAL_FAULT * 150 + REMOTE_FAULT * 150 + IDLE * 400)[0])
    assert re.fullmatch("A?([KR]+AL)+([KR]+AQ)+([KR]+A)+[KR]*", letters.removeprefix("AL"))


def test_an_unknown_control_character_is_sent_as_an_error(simulator):
    columns = run(simulator, PREAMBLE + "ab\u0155" + ERROR + "efgh" + END)[0]
    assert "ab" + ERROR * 2 in columns


def test_a_link_needs_commas_on_every_lane_and_four_whole_aligns(simulator):
    three, skewed = (A + K * 17) * 3, ALIGN * 3 + SYNC + SYNC * 3 + ALIGN + K * 16
    signs = run(simulator, arriving=K * 28 + three + skewed + three + A + K * 17)[1]
    assert signs.rindex(LOCAL_FAULT) // 4 - (28 + 7 * 18) in range(8)
    assert IDLE not in signs[: signs.rindex(LOCAL_FAULT)]
    dead = (SYNC * 3 + INVALID) * 12
    assert IDLE not in run(simulator, arriving=dead + (A + (SYNC * 3 + SKIP) * 17) * 6)[1]


def test_a_lane_rides_out_three_errors_but_not_four(simulator):
    def burst(errors):
        return (SYNC + INVALID + SYNC * 2 + K) * errors + K * 20

    text = run(simulator, arriving=COME_UP + burst(3) * 3 + burst(4))[1].lstrip(LOCAL_FAULT)
    assert text[: text.index(LOCAL_FAULT)].count(ERROR) == 3 * 3 + 4


def test_an_error_that_shows_after_the_terminate_spoils_the_frame(simulator):
    good = PREAMBLE + "abcdef" + END + SYNC + K + R
    in_last_column = PREAMBLE + "abcdef" + END + INVALID + K + R
    in_next_column = PREAMBLE + "abcdef" + END + SYNC + INVALID + SYNC * 3 + R
    arriving = (good + in_last_column + K * 4 + in_next_column + K * 5) * 2
    text = run(simulator, arriving=COME_UP + arriving)[1]
    assert re.findall(f"{PREAMBLE}(.*?){END}", text) == ["abcdef", f"abc{ERROR}ef", f"abcd{ERROR}f"] * 2

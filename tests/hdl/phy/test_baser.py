"""10GBASE-R's blocks, scrambler, lock and gearboxes, each against a description that is not its mirror image."""

from random import Random

import pytest
from myhdl import StopSimulation

from farfifo.hdl.lib.signals import bit, word
from farfifo.hdl.phy.baser_decoder import baser_decoder
from farfifo.hdl.phy.baser_lock import SLIP_BLOCKS, baser_lock
from farfifo.hdl.phy.baser_tx import baser_tx
from farfifo.hdl.phy.gearbox_rx import gearbox_rx
from farfifo.hdl.phy.gearbox_tx import gearbox_tx
from farfifo.hdl.phy.interfaces import Blocks, Words
from farfifo.sim.cosim import clock, reset
from tests.hdl.phy.judge import END, ERROR, IDLE, PREAMBLE, SEQUENCE, START, to_text, to_words

DATA, CONTROL = 0b10, 0b01

# The IEEE task force's sample frame (thaler_1_0706.pdf), as ttchisholm/10g-low-latency-ethernet quotes it.
SAMPLE_FRAME = bytes.fromhex(
    "0800207705380e8b000000000800450000281c6600001b069ed70000594d000068d139284aeb0000"
    "307700007a0c50121ed262840000000000000000 93ebf779"
)
SAMPLE_TEXT = IDLE * 8 + PREAMBLE + SAMPLE_FRAME.decode("latin-1") + END + IDLE * 7
SAMPLE_BLOCKS = [
    (CONTROL, 0x7BFFF0800000001E),
    (CONTROL, 0x623016AAAAAD1578),
    (DATA, 0x6A767C6EC581E108),
    (DATA, 0x8DF4AACC802830E6),
    (DATA, 0x2CDB936DAE49EE83),
    (DATA, 0x74905A82DB7046F3),
    (DATA, 0xC57A251A6B79511E),
    (DATA, 0x4ACA440CD4BF1F41),
    (DATA, 0x2C3F2DB5D2122809),
    (DATA, 0x320E33B3C8DE9249),
    (CONTROL, 0xB599ADD7C83AA32A),
]


def control_block(octets):
    return CONTROL, int.from_bytes(bytes.fromhex(octets), "little")


IDLES = IDLE * 8, control_block("1e 00 00 00 00 00 00 00")
BEGIN = START + "abcdefg", control_block("78 61 62 63 64 65 66 67")
MIDDLE = "abcdefgh", (DATA, int.from_bytes(b"abcdefgh", "little"))
ERRORS = ERROR * 8, control_block("1e 1e 8f c7 e3 f1 78 3c")
ENDS = [
    ("abcdefg"[:n] + END + IDLE * (7 - n), control_block(block_type + b"abcdefg"[:n].hex()))
    for n, block_type in enumerate("87 99 aa b4 cc d2 e1 ff".split())
]
EVERY_FORMAT = [
    IDLES,
    (IDLE * 4 + SEQUENCE + "efg", control_block("2d 00 00 00 00 65 66 67")),
    (SEQUENCE + "abc" + IDLE * 4, control_block("4b 61 62 63 00 00 00 00")),
    (SEQUENCE + "abc" + SEQUENCE + "efg", control_block("55 61 62 63 00 65 66 67")),
    (SEQUENCE + "abc" + START + "efg", control_block("66 61 62 63 00 65 66 67")),
    ENDS[0],
    (IDLE * 4 + START + "efg", control_block("33 00 00 00 00 65 66 67")),
    ENDS[0],
    *(each for end in ENDS for each in (BEGIN, MIDDLE, end)),
    IDLES,
]


def scrambled(blocks):
    """Figure 49-8, a bit at a time, from a state of ones."""
    line = [1] * 58
    for header, payload in blocks:
        for n in range(64):
            line.append(payload >> n & 1 ^ line[-39] ^ line[-58])
        yield header, sum(value << n for n, value in enumerate(line[-64:]))


def encode(simulator, text):
    """The blocks for `text`, whose first word meets the scrambler's state of ones."""
    clk, rst, enable, words, out, blocks = bit(), bit(True), bit(True), Words(), Blocks(), []

    def bench():
        for n, (words.data.next, words.control.next) in enumerate(to_words(text + IDLE * 40)):
            rst.next = n < 4
            yield clk.posedge
            blocks.append((int(out.header), int(out.data)))
            if n % 3 == 2:
                enable.next = False
                yield clk.posedge
                enable.next = True
        raise StopSimulation

    dut = simulator.build(baser_tx, clk=clk, rst=rst, enable=enable, words=words, out=out)
    simulator.run(dut, clock(clk), bench())
    return blocks[5:]


def decode(simulator, blocks):
    """The text for all but the first and the last of `blocks`."""
    clk, rst, enable, arriving, out, words = bit(), bit(True), bit(True), Blocks(), Words(), []

    def bench():
        for n, (arriving.header.next, arriving.data.next) in enumerate(blocks + blocks[:5]):
            rst.next = n < 5
            yield clk.posedge
            words.append((int(out.data), int(out.control)))
        raise StopSimulation

    dut = simulator.build(baser_decoder, clk=clk, rst=rst, enable=enable, blocks=arriving, out=out)
    simulator.run(dut, clock(clk), bench())
    return to_text(words[7:])


def test_the_published_frame_is_encoded_and_scrambled(simulator):
    assert encode(simulator, SAMPLE_TEXT) == SAMPLE_BLOCKS


def test_the_published_frame_is_descrambled_and_decoded(simulator):
    plain = [IDLES[1], control_block("78 55 55 55 55 55 55 d5")]
    plain += [(DATA, data) for data, _ in to_words(SAMPLE_FRAME.decode("latin-1"))] + [ENDS[0][1], IDLES[1]]
    blocks = list(scrambled(plain))
    assert blocks[:-1] == SAMPLE_BLOCKS
    assert decode(simulator, blocks) == SAMPLE_TEXT[8:]


def test_every_block_format_is_encoded(simulator):
    texts, blocks = zip(*EVERY_FORMAT, strict=True)
    assert encode(simulator, "".join(texts)) == list(scrambled(blocks))


def test_every_block_format_is_decoded(simulator):
    texts, blocks = zip(*EVERY_FORMAT, strict=True)
    assert decode(simulator, list(scrambled(blocks))) == "".join(texts[1:-1])


def test_what_is_not_legal_xgmii_is_sent_as_an_error_block(simulator):
    words = [
        IDLES,
        (MIDDLE[0], ERRORS[1]),
        (BEGIN[0], ERRORS[1]),
        IDLES,
        (ENDS[3][0], ERRORS[1]),
        IDLES,
        (IDLE * 2 + START + "abcde", ERRORS[1]),
        IDLES,
        BEGIN,
        ("abc" + ERROR + "efgh", ERRORS[1]),
        MIDDLE,
        (IDLES[0], ERRORS[1]),
        IDLES,
    ]
    texts, blocks = zip(*words, strict=True)
    assert encode(simulator, "".join(texts)) == list(scrambled(blocks))


def test_bad_and_misplaced_blocks_are_received_as_errors(simulator):
    invalid = [
        (0b00, 0x1E),
        (0b11, 0x1E),
        ERRORS[1],
        (CONTROL, 0x4B | 0x5 << 32),
        (CONTROL, 0x55 | 0x5 << 36),
    ]
    invalid += [(CONTROL, 0x1E | 1 << n) for n in range(8, 64)]
    known = {block[1] & 0xFF for _, block in EVERY_FORMAT if block[0] == CONTROL}
    invalid += [(CONTROL, block_type) for block_type in range(256) if block_type not in known]
    words = [IDLES, IDLES, (ERRORS[0], MIDDLE[1]), IDLES, BEGIN, (ERRORS[0], BEGIN[1]), IDLES]
    # A frame's end is believed only if the next block is good.
    words += [BEGIN, (ERRORS[0], ENDS[2][1]), (ERRORS[0], (CONTROL, 0x11E)), IDLES]
    words += [each for block in invalid for each in ((ERRORS[0], block), IDLES)]
    words += [each for block in invalid[:2] + [(CONTROL, 0)] for each in (BEGIN, (ERRORS[0], block), IDLES)]
    texts, blocks = zip(*words, strict=True)
    assert decode(simulator, list(scrambled(blocks))) == "".join(texts[1:-1])


@pytest.mark.parametrize(("errors", "keeps_lock"), [(15, True), (16, False)])
def test_lock_takes_64_good_headers_and_survives_15_bad_ones_in_64(simulator, errors, keeps_lock):
    clk, rst, header, slip, locked, high_ber = bit(), bit(), word(2, DATA), bit(), bit(), bit()
    slips = []

    def offer(headers):
        for header.next in headers:
            yield clk.posedge
            slips.append(bool(slip))

    def bench():
        yield from reset(clk, rst)
        yield from offer([DATA] * 60 + [0] + [0b11] * SLIP_BLOCKS + [CONTROL, DATA] * 32)
        assert slips.count(True) == 1 and not locked
        yield from offer([0] * 2)
        assert locked
        yield from offer([0b11, DATA] * (errors - 2) + [DATA] * 40)
        assert (locked, slips.count(True), high_ber) == (keeps_lock, 2 - keeps_lock, False)
        yield from offer([0] + [DATA] * 4)
        assert high_ber == keeps_lock
        raise StopSimulation

    dut = simulator.build(
        baser_lock,
        clk=clk,
        rst=rst,
        valid=bit(True),
        header=header,
        slip=slip,
        locked=locked,
        high_ber=high_ber,
    )
    simulator.run(dut, clock(clk), bench())


def line_order(number, width):
    return f"{int(number):0{width}b}"[::-1]


def test_the_transmit_gearbox_sends_each_header_and_payload_bit_0_first(simulator):
    clk, rst, take, blocks, bits, random = bit(), bit(), bit(), Blocks(), word(32), Random(1)
    offered, line = [], []

    def bench():
        yield from reset(clk, rst)
        while len(offered) < 60:
            yield clk.posedge
            line.append(line_order(bits, 32))
            if take:
                offered.append(line_order(blocks.header, 2) + line_order(blocks.data, 64))
                blocks.header.next, blocks.data.next = random.getrandbits(2), random.getrandbits(64)
        raise StopSimulation

    dut = simulator.build(gearbox_tx, clk=clk, rst=rst, take=take, blocks=blocks, bits=bits)
    simulator.run(dut, clock(clk), bench())
    assert "".join(offered[1:-3]) in "".join(line)


def test_the_receive_gearbox_skips_one_bit_per_slip(simulator):
    clk, bits, slip, valid, blocks, random = bit(), word(32), bit(), bit(), Blocks(), Random(2)
    line, seen = [], []

    def bench():
        for n in range(70 * 7):
            bits.next, slip.next = random.getrandbits(32), n % 7 == 0 and 20 < n < 69 * 7
            yield clk.posedge
            line.append(line_order(bits, 32))
            if valid and n > 10:
                seen.append(line_order(blocks.header, 2) + line_order(blocks.data, 64))
        raise StopSimulation

    dut = simulator.build(gearbox_rx, clk=clk, bits=bits, slip=slip, valid=valid, blocks=blocks)
    simulator.run(dut, clock(clk), bench())
    starts = ["".join(line).index(block) for block in seen]
    steps = [later - earlier for earlier, later in zip(starts, starts[1:], strict=False)]
    assert (set(steps), steps.count(67)) == ({66, 67}, 66)

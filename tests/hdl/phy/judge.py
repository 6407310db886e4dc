"""8b/10b as LiteX's encoder has it, and XGMII as text, in which a control character is its byte plus 256."""

import re
from functools import cache

import numpy as np
from litex.soc.cores.code_8b10b import SingleEncoder
from migen import run_simulation

CONTROL_BYTES = [*range(0x1C, 0x100, 0x20), 0xF7, 0xFB, 0xFD, 0xFE]
SYMBOLS = [*range(256), *(0x100 | byte for byte in CONTROL_BYTES)]

IDLE, START, END, ERROR, SEQUENCE = (chr(0x100 | byte) for byte in (0x07, 0xFB, 0xFD, 0xFE, 0x9C))
SKIP, ALIGN, SYNC = (chr(0x100 | byte) for byte in (0x1C, 0x7C, 0xBC))
PREAMBLE = START + "\x55" * 6 + "\xd5"
LOCAL_FAULT, REMOTE_FAULT = SEQUENCE + "\0\0\1", SEQUENCE + "\0\0\2"


@cache
def encoding():
    """From a symbol and the running disparity to its code-group and the next disparity."""
    encoder, table = SingleEncoder(lsb_first=True), {}

    def bench():
        yield encoder.ce.eq(1)
        for symbol in SYMBOLS:
            yield encoder.d.eq(symbol & 0xFF)
            yield encoder.k.eq(symbol >> 8)
            yield
            for positive in (0, 1):
                yield encoder.disp_in.eq(positive)
                yield
                table[symbol, positive] = (yield encoder.output), (yield encoder.disp_out)

    run_simulation(encoder, bench())
    return table


@cache
def decoding():
    """The reverse of `encoding`: what is not here is an error."""
    return {(code, before): (symbol, after) for (symbol, before), (code, after) in encoding().items()}


def disparity_after(code, positive):
    """The rule of clause 36.2.4.4, which also holds for invalid code-groups."""
    line = f"{code:010b}"[::-1]
    for part in (line[:6], line[6:]):
        excess = (
            part.count("1") - part.count("0") + (part in ("000111", "0011")) - (part in ("111000", "1100"))
        )
        positive = int(excess > 0) if excess else positive
    return positive


def at_line_rate(frames):
    """The frames with a 10G MAC's shortest gaps: 12 on average, by deficit idle count."""
    parts, deficit = [], 0
    for frame in frames:
        extra = len(frame) % 4
        gap = 12 - extra if deficit + extra <= 3 else 16 - extra
        deficit += 12 - gap
        parts.append(PREAMBLE + frame.decode("latin-1") + END + IDLE * (gap - 1))
    return "".join(parts)


def to_words(text):
    """Pairs of data and control."""
    characters = np.frombuffer((text + IDLE * (-len(text) % 8)).encode("utf-16-le"), "<u2")
    controls = np.packbits(characters >> 8, bitorder="little")
    return list(zip(characters.astype("u1").view("<u8").tolist(), controls.tolist(), strict=True))


def to_text(words):
    data, controls = zip(*words, strict=True)
    flags = np.unpackbits(np.array(controls, "u1"), bitorder="little").astype("<u2")
    return (np.array(data, "<u8").view("u1") | flags << 8).astype("<u2").tobytes().decode("utf-16-le")


def frames_in(text):
    """Those that a MAC would hand to its FCS check."""
    found = re.finditer(f"{PREAMBLE}([\0-\xff]*){END}", text)
    return [match[1].encode("latin-1") for match in found if match.start() % 4 == 0]


def gaps_in(text):
    return [len(gap) for gap in re.findall(f"{END}{IDLE}*(?={START})", text)]

"""A MAC's two ends of a 64-bit XGMII, as generators. Frames run from the destination address to the FCS."""

import zlib
from collections import deque
from collections.abc import Callable

from farfifo.hdl.lib.signals import Wire
from farfifo.sim.cosim.bench import Process

IDLE, START, TERMINATE = 0x07, 0xFB, 0xFD
SHORTEST_FRAME = 60
_PREAMBLE = bytes([0x55] * 6 + [0xD5])
_LANES = 8
_SHORTEST_GAP = 9
"""Rounded up to lane 0 or 4, this never takes longer than a sender's average of 12."""


def with_fcs(frame: bytes) -> bytes:
    """`frame`, padded to Ethernet's minimum, and its FCS."""
    padded = frame.ljust(SHORTEST_FRAME, b"\0")
    return padded + zlib.crc32(padded).to_bytes(4, "little")


def xgmii_source(clk: Wire, data: Wire, control: Wire, frames: deque[bytes]) -> Process:
    """Sends whatever is appended to `frames`, back to back, and idles otherwise."""
    lanes, marks = bytearray(), 0
    while True:
        if len(lanes) < _LANES and frames:
            frame = frames.popleft()
            gap = _SHORTEST_GAP + -(len(frame) + _SHORTEST_GAP) % 4
            marks |= (1 | ((1 << gap) - 1) << _LANES + len(frame)) << len(lanes)
            lanes += bytes([START, *_PREAMBLE, *frame, TERMINATE, *[IDLE] * (gap - 1)])
        data.next = int.from_bytes(lanes[:_LANES].ljust(_LANES, bytes([IDLE])), "little")
        control.next = (marks | -1 << len(lanes)) & 0xFF
        del lanes[:_LANES]
        marks >>= _LANES
        yield clk.posedge


def xgmii_sink(clk: Wire, data: Wire, control: Wire, deliver: Callable[[bytes], object]) -> Process:
    """Calls `deliver` with each frame that ends properly, whatever its FCS."""
    frame: bytearray | None = None
    while True:
        yield clk.posedge
        marks = int(control)
        for lane, byte in enumerate(int(data).to_bytes(_LANES, "little")):
            if marks >> lane & 1:
                if frame is not None and byte == TERMINATE and frame.startswith(_PREAMBLE):
                    deliver(bytes(frame[len(_PREAMBLE) :]))
                frame = bytearray() if byte == START else None
            elif frame is not None:
                frame.append(byte)

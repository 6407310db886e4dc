"""Captures that Wireshark opens."""

import struct
from collections.abc import Iterable
from pathlib import Path

_NANOSECOND_MAGIC = 0xA1B23C4D
_ETHERNET = 1


def write_pcap(path: Path | str, records: Iterable[tuple[int, bytes]]) -> None:
    """Writes each (time in picoseconds, Ethernet frame without its FCS)."""
    with open(path, "wb") as file:
        file.write(struct.pack("<IHHiIII", _NANOSECOND_MAGIC, 2, 4, 0, 0, 65535, _ETHERNET))
        for time, frame in records:
            file.write(struct.pack("<IIII", *divmod(time // 1000, 10**9), len(frame), len(frame)) + frame)

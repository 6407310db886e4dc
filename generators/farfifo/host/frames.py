"""Frames as bytes, from the header to the trailer.

A data frame's *body* is what follows its `epoch`: its messages, less the first one's unused address.
"""

import socket
from functools import lru_cache
from struct import Struct

from zlib_ng.zlib_ng import crc32

from farfifo import wire
from farfifo.host.messages import Batch, Message
from farfifo.wire import HEADER, MESSAGE, TRAILER_BYTES, WORD_BYTES, Kind

_CODES = {16: "H", 32: "I"}

LEAD = Struct(
    ">"
    + _CODES[HEADER.width - HEADER.span("seq")[1]]
    + _CODES[HEADER.bits("stamp")]
    + _CODES[HEADER.bits("epoch")]
)
"""The header up to `extra`: version, kind and `seq` as one number, then `stamp` and `epoch`."""

SEQ_BITS = HEADER.bits("seq")
SEQ_MASK = (1 << SEQ_BITS) - 1
STAMP_MASK = (1 << HEADER.bits("stamp")) - 1
EPOCH_MASK = (1 << HEADER.bits("epoch")) - 1
SHORTEST_FRAME = HEADER.size + TRAILER_BYTES

LABEL = Struct(
    "<" + _CODES[MESSAGE.span("info")[1] - MESSAGE.span("length")[1]] + _CODES[MESSAGE.bits("info")]
)
"""A message's header word after the address: its length and flags as one number, then its info."""

NO_ADDRESS = bytes(MESSAGE.size - LABEL.size)
MORE = MESSAGE.join(more=1) >> MESSAGE.span("length")[1]
CONTINUED = MESSAGE.join(continued=1) >> MESSAGE.span("length")[1]
LENGTH_MASK = (1 << MESSAGE.bits("length")) - 1

RESIDUE = crc32(crc32(b"").to_bytes(TRAILER_BYTES, "little"))
"""The CRC of anything followed by its own CRC."""

_PAYLOAD = HEADER.size


def first_byte(kind: Kind) -> int:
    """A frame's first byte."""
    return HEADER.pack(version=wire.VERSION, kind=kind)[0]


@lru_cache(4096)
def crc_seed(source: str, destination: str) -> int:
    """The trailer's CRC after the two addresses."""
    return crc32(socket.inet_aton(source) + socket.inet_aton(destination))


def seal(frame: bytes, seed: int) -> bytes:
    """Adds the trailer."""
    return frame + crc32(frame, seed).to_bytes(TRAILER_BYTES, "little")


def control(kind: Kind, seed: int, **fields: int) -> bytes:
    """A frame that is only a header."""
    return seal(HEADER.pack(version=wire.VERSION, kind=kind, **fields), seed)


def padding(length: int) -> bytes:
    """The zeros after a payload."""
    return bytes(-length % WORD_BYTES)


def append_even(frame: bytes, address: str, batch: Batch) -> bool:
    """The quick way for the usual frame, with no flags and one length throughout. False for any other."""
    length, info = LABEL.unpack_from(frame, LEAD.size)
    if not 0 < length <= LENGTH_MASK:
        return False
    padded, rest = length + -length % WORD_BYTES, len(frame) - SHORTEST_FRAME
    if padded == rest:
        batch.addresses.append(address)
        batch.data.append(frame[_PAYLOAD : _PAYLOAD + length])
        batch.infos.append(info)
        return True
    count, rest = divmod(WORD_BYTES + rest, WORD_BYTES + padded)
    if rest:
        return False
    fields = _rows(length, count).unpack_from(frame, wire.FIRST_MESSAGE_OFFSET)
    if fields[0::3].count(length) != count:
        return False
    batch.addresses += [address] * count
    batch.infos += fields[1::3]
    batch.data += fields[2::3]
    return True


def middle_piece(frame: bytes) -> bytes:
    """The quick way for a frame that is all one piece from the middle of a packet. Empty for any other."""
    length = len(frame) - SHORTEST_FRAME
    if length % WORD_BYTES or LABEL.unpack_from(frame, LEAD.size)[0] != length | MORE | CONTINUED:
        return b""
    return frame[_PAYLOAD:-TRAILER_BYTES]


@lru_cache(256)
def _rows(length: int, count: int) -> Struct:
    return Struct("<" + f"{len(NO_ADDRESS)}x{LABEL.format[1:]}{length}s{-length % WORD_BYTES}x" * count)


def messages(frame: bytes, start: int, end: int, address: str) -> list[Message] | None:
    """The messages of the body `frame[start:end]`, or None unless they fill it exactly."""
    found = []
    while start + LABEL.size < end:
        label, info = LABEL.unpack_from(frame, start)
        length = label & LENGTH_MASK
        if not length:
            return None
        start += LABEL.size
        data = frame[start : start + length]
        found.append(Message(address, data, info, False, label & MORE != 0, label & CONTINUED != 0))
        start += length + -length % WORD_BYTES
        if start == end:
            return found
        start += len(NO_ADDRESS)
    return None

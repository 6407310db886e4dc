"""Packs messages into frames, and holds them until they are acknowledged."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from farfifo import wire
from farfifo.host import frames
from farfifo.host.frames import CONTINUED, LABEL, MORE, NO_ADDRESS, padding


class _LastPiece(bytes):
    """The body that ends a packet. It keeps the packet, to report it whole if it fails."""

    packet: bytes


class Backlog:
    """The bodies of the frames held for one peer, oldest first. The first `sent` have left, and cannot grow."""

    def __init__(self, mtu: int) -> None:
        self.bodies: list[bytes] = []
        self.sent = 0
        self._longest = wire.longest_message(mtu)
        self._frame_bytes = wire.frame_words(mtu) * wire.WORD_BYTES
        self._room = 0
        self._taken_bytes = 0

    def add(self, payloads: Sequence[bytes], info: int) -> None:
        """Appends messages, and splits those that are too long for a frame."""
        if self.sent == len(self.bodies):
            self._room = 0
        for length, equals in groupby(payloads, len):
            run = list(equals)
            self._taken_bytes += length * len(run)
            if length <= self._longest:
                self._pack(run, length, info)
            else:
                for packet in run:
                    self._split(packet, info)

    def _pack(self, run: list[bytes], length: int, info: int) -> None:
        label, pad = LABEL.pack(length, info), padding(length)
        between = pad + NO_ADDRESS + label
        stride = length + len(between)
        if fitting := run[: self._room // stride]:
            self.bodies[-1] += NO_ADDRESS + label + between.join(fitting) + pad
            self._room -= len(fitting) * stride
        if len(fitting) == len(run):
            return
        each = self._frame_bytes // stride
        if each == 1:
            self.bodies += [label + payload + pad for payload in run[len(fitting) :]]
        else:
            starts = range(len(fitting), len(run), each)
            self.bodies += [label + between.join(run[at : at + each]) + pad for at in starts]
        self._room = self._frame_bytes - len(NO_ADDRESS) - len(self.bodies[-1])

    def _split(self, packet: bytes, info: int) -> None:
        size = self._longest - self._longest % wire.WORD_BYTES
        last = (len(packet) - 1) // size * size
        middle = LABEL.pack(size | MORE | CONTINUED, info)
        self.bodies.append(LABEL.pack(size | MORE, info) + packet[:size])
        self.bodies += [middle + packet[at : at + size] for at in range(size, last, size)]
        rest = len(packet) - last
        ending = _LastPiece(LABEL.pack(rest | CONTINUED, info) + packet[last:] + padding(rest))
        ending.packet = packet
        self.bodies.append(ending)
        self._room = 0

    def release(self, count: int) -> None:
        """Forgets the oldest frames."""
        del self.bodies[:count]
        self.sent = max(0, self.sent - count)

    def abandon(self, count: int) -> list[tuple[bytes, int, int]]:
        """Removes the oldest frames and the rest of any packet begun. Returns their data, info and offset."""
        while count < len(self.bodies) and LABEL.unpack_from(self.bodies[count])[0] & CONTINUED:
            count += 1
        abandoned = list(_contents(self.bodies[:count]))
        self.release(count)
        kept = sum(len(data) for data, _ in _contents(self.bodies)) if abandoned else 0
        sizes = [len(data) for data, _ in abandoned]
        offsets = accumulate(sizes, initial=self._taken_bytes - kept - sum(sizes))
        return [(data, info, offset) for (data, info), offset in zip(abandoned, offsets, strict=False)]


def _contents(bodies: list[bytes]) -> Iterator[tuple[bytes, int]]:
    for body in bodies:
        for message in frames.messages(body, 0, len(body), "") or ():
            if not message.more:
                yield body.packet if isinstance(body, _LastPiece) else message.data, message.info

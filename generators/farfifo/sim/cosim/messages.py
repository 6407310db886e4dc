"""Whole messages into a send queue, and out of a receive queue."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from ipaddress import IPv4Address

from myhdl import now

from farfifo import wire
from farfifo.hdl.interfaces import START_BIT
from farfifo.hdl.lib.signals import Stream, Wire
from farfifo.sim.cosim.bench import Process, receive, send


@dataclass(frozen=True)
class Message:
    """`address` is where a message goes to when sent, and where it came from when received."""

    address: str
    payload: bytes
    info: int = 0

    @classmethod
    def from_header(cls, header: int) -> "Message":
        """The message that a header word announces, with zeros for its payload."""
        fields = wire.MESSAGE.split(header)
        return cls(str(IPv4Address(fields["address"])), bytes(fields["length"]), fields["info"])

    def words(self) -> Iterator[int]:
        """The message as queue words."""
        address = int(IPv4Address(self.address))
        yield 1 << START_BIT | wire.MESSAGE.join(info=self.info, length=len(self.payload), address=address)
        for start in range(0, len(self.payload), wire.WORD_BYTES):
            yield int.from_bytes(self.payload[start : start + wire.WORD_BYTES], "little")


def message_source(
    clk: Wire, tx: Stream, messages: Iterable[Message], idle: float = 0, seed: int = 0
) -> Process:
    """Writes `messages` to a send queue, and ends when the last word has moved."""
    return send(clk, tx, (word for message in messages for word in message.words()), idle, seed)


def message_sink(
    clk: Wire,
    rx: Stream,
    into: list[Message],
    times: list[int] | None = None,
    stall: float = 0,
    seed: int = 0,
) -> Process:
    """Appends each message of a receive queue to `into`, and when it ended to `times`. Bad framing fails."""
    words: list[int] = []
    for edge in receive(clk, rx, words, stall=stall, seed=seed):
        if words and len(words) == wire.message_words(wire.MESSAGE.split(words[0])["length"]):
            announced = Message.from_header(words[0])
            payload = b"".join((word % (1 << START_BIT)).to_bytes(8, "little") for word in words[1:])
            message = replace(announced, payload=payload[: len(announced.payload)])
            if list(message.words()) != words:
                raise AssertionError(f"the receive queue gave a malformed message: {[hex(w) for w in words]}")
            into.append(message)
            if times is not None:
                times.append(now())
            words.clear()
        yield edge

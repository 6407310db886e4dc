"""The standard headers around ours, as field tables, and where each field lies in a frame."""

from dataclasses import dataclass

from farfifo import wire
from farfifo.config import Config
from farfifo.hdl.net.frames import SHORTEST_FRAME
from farfifo.wire import Field, Layout

WORD_BITS = 8 * wire.WORD_BYTES
BROADCAST = (1 << 48) - 1

ETHERTYPE_IPV4 = 0x0800
ETHERTYPE_ARP = 0x0806
PROTOCOL_ICMP = 1
PROTOCOL_UDP = 17
ARP_REQUEST = 1
ARP_REPLY = 2
ECHO_REQUEST = 8
TIME_TO_LIVE = 64


@dataclass(frozen=True)
class Place:
    """A run of bits in a frame, counted from the most significant bit of its first byte."""

    start: int
    width: int

    @property
    def word(self) -> int:
        """The word in which it ends."""
        return (self.start + self.width - 1) // WORD_BITS

    @property
    def low(self) -> int:
        """Its lowest bit in that word, if the word is in network order."""
        return -(self.start + self.width) % WORD_BITS


@dataclass(frozen=True)
class Section:
    """A layout that starts `offset` bytes into a frame."""

    offset: int
    layout: Layout

    @property
    def end(self) -> int:
        """The offset of what follows."""
        return self.offset + self.layout.size

    def place(self, first: str, last: str | None = None) -> Place:
        """Where a field lies, or all from `first` to `last`."""
        high, low = self.layout.span(first)[0], self.layout.span(last or first)[1]
        return Place(8 * self.end - high, high - low)


ETHERNET = Section(
    0,
    Layout(
        Field("destination", 48, "MAC address"),
        Field("source", 48, "MAC address"),
        Field("ethertype", 16, "what follows"),
    ),
)

IPV4 = Section(
    ETHERNET.end,
    Layout(
        Field("version", 4, "4"),
        Field("header_words", 4, "5 without options"),
        Field("service", 8, "type of service"),
        Field("length", 16, "bytes, this header included"),
        Field("identification", 16, "ties fragments together"),
        Field("reserved", 1, "zero"),
        Field("dont_fragment", 1, "routers must not cut it"),
        Field("more_fragments", 1, "not the last fragment"),
        Field("fragment_offset", 13, "not the first fragment, unless zero"),
        Field("time_to_live", 8, "hops left"),
        Field("protocol", 8, "what follows"),
        Field("checksum", 16, "of this header"),
        Field("source", 32, "IPv4 address"),
        Field("destination", 32, "IPv4 address"),
    ),
)

UDP = Section(
    IPV4.end,
    Layout(
        Field("source_port", 16, "ignored on arrival"),
        Field("destination_port", 16, "`udp_port`"),
        Field("length", 16, "bytes, this header included"),
        Field("checksum", 16, "zero for none; the trailer does its work"),
    ),
)

ICMP = Section(
    IPV4.end,
    Layout(
        Field("type", 8, "8 asks for an echo, 0 gives one"),
        Field("code", 8, "zero"),
        Field("checksum", 16, "of this header and the data"),
        Field("identifier", 16, "echoed"),
        Field("sequence", 16, "echoed"),
    ),
)

ARP = Section(
    ETHERNET.end,
    Layout(
        Field("hardware", 16, "1 for Ethernet"),
        Field("protocol", 16, "an ethertype"),
        Field("hardware_size", 8, "bytes in a MAC address"),
        Field("protocol_size", 8, "bytes in an IPv4 address"),
        Field("operation", 16, "request or reply"),
        Field("sender_mac", 48, "MAC address"),
        Field("sender_ip", 32, "0.0.0.0 in a probe"),
        Field("target_mac", 48, "zero in a request"),
        Field("target_ip", 32, "the sender's own in an announcement"),
    ),
)

IPV4_FIXED = {"version": 4, "header_words": 5, "dont_fragment": 1, "time_to_live": TIME_TO_LIVE}
"""The fields that are the same, and not zero, in every datagram that we send."""

ARP_FIXED = {"hardware": 1, "protocol": ETHERTYPE_IPV4, "hardware_size": 6, "protocol_size": 4}

SHORTEST_DATAGRAM = SHORTEST_FRAME - ETHERNET.end
"""The IPv4 length that needs no padding."""


def protocol(config: Config) -> int:
    """The IPv4 protocol number of farfifo frames."""
    return PROTOCOL_UDP if config.encapsulation == "udp" else wire.IP_PROTOCOL


def farfifo_header(config: Config) -> Section:
    """Where `wire.HEADER` lies."""
    return Section(UDP.end if config.encapsulation == "udp" else IPV4.end, wire.HEADER)


def first_message_word(config: Config) -> int:
    """The word of a frame that holds `epoch` and `extra`, which is also word 0 of its messages."""
    return farfifo_header(config).place("extra").word


def datagram_length(config: Config, words: int) -> int:
    """The IPv4 length of a frame with `words` of messages. The header alone is as long as one word."""
    return (first_message_word(config) + words) * wire.WORD_BYTES + wire.TRAILER_BYTES - ETHERNET.end

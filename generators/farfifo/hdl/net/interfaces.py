"""The bundles of signals at the edge of the host stack, and between its parser, responder and framer."""

from farfifo.hdl.lib.counters import Source
from farfifo.hdl.lib.signals import Handshake, Stream, Wire, bit, word
from farfifo.hdl.net.frames import SHORTEST_FRAME
from farfifo.hdl.net.headers import WORD_BITS

HEADER_WORDS = -(-8 * SHORTEST_FRAME // WORD_BITS)
"""Words in the shortest frame. Every header lies within them."""

PING_LENGTH_BITS = 11


class Identity:
    """The endpoint's addresses. They change only during reset. A `gateway` of 0 is none."""

    def __init__(self) -> None:
        self.mac_addr = word(48)
        self.ip_addr = word(32)
        self.netmask = word(32)
        self.gateway = word(32)


class Drops:
    """The reasons to drop a frame that the MAC passed. Only the first that applies is counted."""

    def __init__(self) -> None:
        self.mac_address = bit()
        self.ethertype = bit()
        self.arp_format = bit()
        self.ip_version = bit()
        self.ip_options = bit()
        self.ip_checksum = bit()
        self.ip_address = bit()
        self.source = bit()
        self.fragment = bit()
        self.protocol = bit()
        self.port = bit()
        self.length = bit()
        self.trailer = bit()
        self.kind = bit()
        self.messages = bit()

    def by_name(self) -> dict[str, Wire]:
        """Each reason, in the order above."""
        return dict(vars(self))


class NetEvents:
    """One-clock pulses, each at most once per frame."""

    def __init__(self) -> None:
        self.drop = Drops()
        self.drop_ping_checksum = bit()
        self.drop_reply_queue = bit()
        self.arp_answered = bit()
        self.ping_answered = bit()
        self.address_clash = bit()

    def by_name(self) -> dict[str, Wire]:
        """Each pulse, under the name of its counter."""
        drops = {f"drop_{name}": pulse for name, pulse in self.drop.by_name().items()}
        return drops | {name: pulse for name, pulse in vars(self).items() if name != "drop"}

    def sources(self) -> dict[str, Source]:
        """What to count."""
        return {name: Source(pulse, spacing=HEADER_WORDS) for name, pulse in self.by_name().items()}


class Datagram:
    """An IPv4 datagram on its way through the parser, before it is known to be good.

    `data` is the frame's word in wire order, with zeros around the datagram. It is word k while `at[k + 1]`
    is high. `valid` falls after the datagram's `last` word, or where the frame is cut short.
    """

    def __init__(self) -> None:
        self.at = word(HEADER_WORDS)
        self.valid = bit()
        self.last = bit()
        self.data = word(WORD_BITS)


class Request:
    """Who sent the frame in the parser, from `at[5]` on, and whether it might be a ping that we can hold.

    `answer` pulses seven clocks after the last word of a sound ARP request or ping.
    """

    def __init__(self) -> None:
        self.mac = word(48)
        self.ip = word(32)
        self.length = word(PING_LENGTH_BITS)
        self.ping = bit()
        self.answer = bit()


class PacketStream(Stream):
    """Words in packets."""

    def __init__(self) -> None:
        super().__init__(WORD_BITS)
        self.last = bit()


class Reply(Handshake):
    """A frame of the host's own: an ARP reply, unless it is a `ping` reply or must `announce` us.

    `length` is its IPv4 length. After a ping reply has moved, `echo` has one word on every clock that
    `echo_ready` is high: the frame from its ICMP header on, in wire order, with zeros around it.
    """

    def __init__(self) -> None:
        super().__init__()
        self.mac = word(48)
        self.ip = word(32)
        self.length = word(PING_LENGTH_BITS)
        self.ping = bit()
        self.announce = bit()
        self.echo = word(WORD_BITS)
        self.echo_last = bit()
        self.echo_ready = bit()

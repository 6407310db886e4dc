"""Everything that the endpoint counts."""

from farfifo.hdl.lib.counters import Source
from farfifo.hdl.lib.signals import bit
from farfifo.hdl.net.frames import MacEvents
from farfifo.hdl.net.interfaces import NetEvents
from farfifo.hdl.rx.land import Backlog
from farfifo.hdl.rx.state import ReceiverEvents
from farfifo.hdl.tx.sender import SenderEvents

VISIT_CLOCKS = 6
"""The shortest visit, and so the least spacing of what happens once per visit."""


class Events:
    """The pulses of every stage."""

    def __init__(self) -> None:
        self.mac = MacEvents()
        self.net = NetEvents()
        self.sender = SenderEvents()
        self.receiver = ReceiverEvents()
        self.backlog = Backlog()
        self.stray = bit()
        self.evicted = bit()

    def sources(self) -> dict[str, Source]:
        """The counters, in the order of `stat_addr`."""
        per_visit = {
            "resends": self.sender.resent,
            "timeouts": self.sender.timed_out,
            "drop_duplicate": self.receiver.duplicate,
            "drop_no_block": self.receiver.no_block,
            "drop_no_connection": self.receiver.no_connection,
            "drop_backlog": self.backlog.overflow,
            "gaps_expired": self.receiver.expired,
            "evictions": self.evicted,
        }
        return {
            **self.mac.sources(),
            **self.net.sources(),
            **{name: Source(pulse, VISIT_CLOCKS) for name, pulse in per_visit.items()},
            "stray_words": Source(self.stray),
        }

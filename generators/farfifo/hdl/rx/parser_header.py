"""The parser's reading of `wire.HEADER`."""

from myhdl import always, block

from farfifo.config import Config
from farfifo.hdl.interfaces import ARP, FOREIGN_HELLO, Arrival
from farfifo.hdl.lib.signals import Instances, Wire, word
from farfifo.hdl.net.headers import farfifo_header
from farfifo.hdl.net.interfaces import Drops
from farfifo.hdl.rx.parser_protocols import Carries
from farfifo.hdl.rx.parser_scan import Scan, capture
from farfifo.wire import VERSION, Kind

HELLO, DATA, DATA_ACK_NOW = int(Kind.HELLO), int(Kind.DATA), int(Kind.DATA_ACK_NOW)
KNOWN = tuple(int(number in set(Kind)) for number in range(16))


@block
def parser_header(
    clk: Wire, scan: Scan, carries: Carries, arrival: Arrival, is_data: Wire, faults: Drops, config: Config
) -> Instances:
    """Drives `arrival`'s header and `faults.kind`, and `is_data` in time for the first message."""
    header = farfifo_header(config)
    version, kind = word(4), word(4)

    @always(clk.posedge)
    def decode() -> None:
        known = KNOWN[kind]
        is_data.next = carries.farfifo and version == VERSION and (kind == DATA or kind == DATA_ACK_NOW)
        faults.kind.next = carries.farfifo and kind != HELLO and (version != VERSION or known == 0)
        if scan.arp:
            arrival.kind.next = ARP
        elif version != VERSION:
            arrival.kind.next = FOREIGN_HELLO
        else:
            arrival.kind.next = kind

    fields = {"version": version, "kind": kind}
    fields |= {name: getattr(arrival, name) for name in ("seq", "stamp", "epoch", "extra")}
    return decode, [capture(clk, scan, field, header.place(name)) for name, field in fields.items()]

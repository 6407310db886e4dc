"""The messages that steer a test node, declared once for its hardware and for the host.

The high byte of a message's info is its page. A node echoes every message below the traffic page with
`REPLY` set, and answers none that has `REPLY` set, so two nodes never echo each other.
"""

from enum import IntEnum

from farfifo.wire import Field, Layout

REPLY = 0x8000
TRAFFIC_PAGE = 0x7E
COMMAND_PAGE = 0x7F
REPORT_PAGE = 0xFE


class Register(IntEnum):
    """Low byte of a command's info. Its value is the payload's first four bytes, little-endian."""

    DESTINATION = 0
    SHORTEST = 1
    LONGEST = 2
    COUNT = 3
    LEASE = 4
    START = 5
    STOP = 6
    SOURCE = 7
    LOSE_ONE = 8
    REPORT = 9


STATUS = Layout(
    Field("tag", 32, "the value of the `REPORT` command that this answers"),
    Field("clock_khz", 20, "frequency of the node's clock"),
    Field("reserved", 7, "zero"),
    Field("fail_reason", 3, "why traffic last failed"),
    Field("busy", 1, "some traffic is neither acknowledged nor failed yet"),
    Field("generating", 1, "the generator runs"),
    order="little",
)
"""Item 0 of a report. The node's counters follow, then the endpoint's: one 8-byte message each."""

NODE_COUNTERS = (
    "clocks",
    "sent_messages",
    "sent_bytes",
    "failed_messages",
    "checked_messages",
    "checked_bytes",
    "wrong_content",
    "wrong_order",
    "wrong_source",
    "echoed",
    "echoes_dropped",
)

FIRST_WORD = Layout(
    Field("mark", 16, "`MARK`"),
    Field("length", 16, "the message's length"),
    Field("serial", 32, "counts messages from 0 at each start"),
    order="little",
)
"""Starts a traffic message. Each later word is the one before it after a step of xorshift."""

MARK = 0xA5C3
XORSHIFT_LEFT = 7
XORSHIFT_RIGHT = 9


def info(page: int, item: int = 0) -> int:
    """The info of a message on one of the node's pages."""
    return page << 8 | item

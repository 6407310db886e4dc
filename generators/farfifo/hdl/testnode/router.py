"""Sorts received messages among the test node's blocks."""

from myhdl import always, block

from farfifo.control import COMMAND_PAGE, TRAFFIC_PAGE
from farfifo.hdl.interfaces import QUEUE_WIDTH, START_BIT
from farfifo.hdl.lib.signals import Instances, Stream, Wire, bit, word
from farfifo.hdl.testnode.interfaces import (
    ADDRESS_HIGH,
    INFO_HIGH,
    LENGTH_BITS,
    LENGTH_HIGH,
    LENGTH_LOW,
    PAGE_LOW,
    Routed,
)
from farfifo.wire import WORD_BYTES


@block
def router(
    clk: Wire,
    rst: Wire,
    rx: Stream,
    controller: Wire,
    crowded: Wire,
    busy: Wire,
    routed: Routed,
    dropped: Wire,
) -> Instances:
    """Passes each word of `rx` to `routed` three clocks later. A command from a stranger is only echoed.

    While the echo is `crowded`, `rx` waits. But while the node is also `busy` with traffic, requests for
    an echo are `dropped` instead: two nodes that sent to each other and both waited would never go on.
    """
    taken_valid, sorted_valid = bit(), bit()
    taken, sorted_data = word(QUEUE_WIDTH), word(QUEUE_WIDTH)
    left = word(LENGTH_BITS)
    last, is_reply, is_traffic, is_command, trusted, no_room = (bit() for _ in range(6))

    @always(clk.posedge)
    def take() -> None:
        rx.ready.next = busy or not crowded
        taken_valid.next = rx.valid and rx.ready
        taken.next = rx.data
        if rst:
            rx.ready.next = False
            taken_valid.next = False

    @always(clk.posedge)
    def sort() -> None:
        sorted_valid.next = taken_valid
        sorted_data.next = taken
        if taken_valid:
            if taken[START_BIT]:
                left.next = taken[LENGTH_HIGH:LENGTH_LOW]
                last.next = False
                is_reply.next = taken[INFO_HIGH - 1]
                is_traffic.next = taken[INFO_HIGH:PAGE_LOW] == TRAFFIC_PAGE
                is_command.next = taken[INFO_HIGH:PAGE_LOW] == COMMAND_PAGE
                trusted.next = taken[ADDRESS_HIGH:0] == controller
                no_room.next = crowded and busy
            else:
                left.next = left - WORD_BYTES
                last.next = left <= WORD_BYTES
        if rst:
            sorted_valid.next = False

    @always(clk.posedge)
    def send() -> None:
        wants_echo = bool(sorted_valid and not (is_reply or is_traffic or (is_command and trusted)))
        routed.data.next = sorted_data
        routed.last.next = last
        routed.to_checker.next = sorted_valid and is_traffic
        routed.to_registers.next = sorted_valid and is_command and trusted
        routed.to_echo.next = wants_echo and not no_room
        dropped.next = wants_echo and no_room and last
        if rst:
            routed.to_checker.next = False
            routed.to_registers.next = False
            routed.to_echo.next = False
            dropped.next = False

    return take, sort, send

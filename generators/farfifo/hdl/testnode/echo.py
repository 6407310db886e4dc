"""Sends messages back."""

from myhdl import always, always_comb, block, concat

from farfifo import wire
from farfifo.config import Config
from farfifo.hdl.interfaces import QUEUE_WIDTH, START_BIT
from farfifo.hdl.lib.dual_clock_fifo import dual_clock_fifo
from farfifo.hdl.lib.signals import Instances, Stream, Wire, bit, bits_for
from farfifo.hdl.testnode.interfaces import INFO_HIGH, Routed, Words

WORDS_ON_THE_WAY = 16
"""More than can reach the queue between its filling and the router's stopping."""


@block
def echo(
    clk: Wire, rst: Wire, routed: Routed, echoes: Words, crowded: Wire, echoed: Wire, config: Config
) -> Instances:
    """Queues each message with `control.REPLY` set. Until it is `crowded`, it has room for the longest."""
    slack = wire.frame_words(config.mtu) + WORDS_ON_THE_WAY
    entering, leaving = Stream(QUEUE_WIDTH + 1), Stream(QUEUE_WIDTH + 1)

    @always(clk.posedge)
    def mark() -> None:
        entering.valid.next = routed.to_echo and not rst
        entering.data.next = concat(routed.last, routed.data)
        if routed.data[START_BIT]:
            entering.data.next[INFO_HIGH - 1] = True
        crowded.next = not entering.ready
        echoed.next = routed.to_echo and routed.last

    @always_comb
    def offer() -> None:
        echoes.valid.next = leaving.valid
        echoes.last.next = leaving.data[QUEUE_WIDTH]
        echoes.data.next = leaving.data[QUEUE_WIDTH:0]
        leaving.ready.next = echoes.ready

    depth = 1 << bits_for(2 * slack)
    return mark, offer, dual_clock_fifo(clk, rst, entering, clk, rst, leaving, bit(), depth, slack)

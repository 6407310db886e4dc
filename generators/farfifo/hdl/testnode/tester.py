"""All of the test node but its endpoint."""

from myhdl import always, block

from farfifo.config import Config
from farfifo.control import NODE_COUNTERS
from farfifo.hdl.interfaces import START_BIT
from farfifo.hdl.lib.counters import Source, counters
from farfifo.hdl.lib.signals import Instances, Wire, bit, word
from farfifo.hdl.testnode.checker import checker
from farfifo.hdl.testnode.echo import echo
from farfifo.hdl.testnode.generator import generator
from farfifo.hdl.testnode.interfaces import (
    CounterPort,
    Queues,
    Routed,
    Settings,
    Status,
    Tally,
    Verdict,
    Words,
)
from farfifo.hdl.testnode.merge import merge
from farfifo.hdl.testnode.monitor import monitor
from farfifo.hdl.testnode.registers import registers
from farfifo.hdl.testnode.reporter import reporter
from farfifo.hdl.testnode.router import router

SHORTEST_MESSAGE = 2
"""Clocks."""


def ports(config: Config) -> dict[str, object]:
    """For reports on area and clock rate."""
    flags = {name: bit() for name in ("clk", "rst", "activity", "fault")}
    return {**flags, "controller": word(32), "queues": Queues(), "stats": CounterPort(32), "config": config}


@block
def tester(
    clk: Wire,
    rst: Wire,
    controller: Wire,
    queues: Queues,
    stats: CounterPort,
    activity: Wire,
    fault: Wire,
    config: Config,
) -> Instances:
    """Echo, generator, checker and reports, on an endpoint's queues and counters. Hold `rst` for 8 clocks.

    rx ─ router ┬ registers ─ reporter ─┬ merge ─┬ merge ─ tx
                ├ echo ─────────────────┘        │
                └ checker             generator ─┘
    """
    routed, settings, status = Routed(), Settings(), Status()
    echoes, reports, answers, traffic = Words(), Words(), Words(), Words()
    sent, verdict = Tally(), Verdict()
    crowded, dropped, echoed, failed, ticking = (bit() for _ in range(5))
    own = CounterPort(len(NODE_COUNTERS))
    events = {
        "sent_messages": sent.valid,
        "sent_bytes": sent.length,
        "checked_messages": verdict.valid,
        "checked_bytes": verdict.length,
        "wrong_content": verdict.wrong_content,
        "wrong_order": verdict.wrong_order,
        "wrong_source": verdict.wrong_source,
        "echoed": echoed,
        "echoes_dropped": dropped,
    }
    sources = {name: Source(signal, SHORTEST_MESSAGE) for name, signal in events.items()}
    sources |= {"clocks": Source(ticking), "failed_messages": Source(failed)}
    rx = queues.rx

    @always(clk.posedge)
    def tick() -> None:
        ticking.next = not rst
        activity.next = rx.valid and rx.ready and rx.data[START_BIT]

    return (
        tick,
        router(clk, rst, rx, controller, crowded, status.busy, routed, dropped),
        registers(clk, rst, routed, settings),
        checker(clk, rst, routed, settings, verdict),
        echo(clk, rst, routed, echoes, crowded, echoed, config),
        generator(clk, rst, settings, traffic, status.generating, sent),
        counters(clk, rst, {name: sources[name] for name in NODE_COUNTERS}, own.address, own.data),
        reporter(clk, rst, controller, settings, status, own, stats, reports, config),
        merge(clk, rst, reports, echoes, answers),
        merge(clk, rst, answers, traffic, queues.tx),
        monitor(
            clk,
            rst,
            queues.fail,
            queues.tx.valid,
            queues.tx_idle,
            verdict,
            settings.new_source,
            status,
            failed,
            fault,
        ),
    )

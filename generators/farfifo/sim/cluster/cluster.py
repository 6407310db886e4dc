"""Endpoints with their users, traffic and mishaps."""

import math
from functools import partial
from importlib import import_module

import numpy as np

from farfifo.flow.generate import ENDPOINT
from farfifo.sim.cluster import packets
from farfifo.sim.cluster.build import Hdl, verilog
from farfifo.sim.cluster.causes import Cause, causes, span_us
from farfifo.sim.cluster.shared import NEVER, TICKS_PER_CLOCK, Excuse, Stream
from farfifo.sim.cluster.testbed import Testbed, Wave
from farfifo.sim.scenario import Event, Scenario, Traffic

_RESET_PINS = {"reset": ("rst", "user_rst"), "reset_network": ("rst",), "reset_user": ("user_rst",)}
_CONDITIONS = {
    "outage": ("mute", "deaf"),
    "mute": ("mute",),
    "deaf": ("deaf",),
    "unplug": ("unplugged",),
    "stall": ("stalled",),
    "pause": ("paused",),
    "hold_failures": ("failures_held",),
}
_NEXT_MAC = 1 << 32
_IMPOSTOR = 0x02FE_0000_0001
_COUNTER_LATENCY = 4


class Cluster(Testbed):
    """A scenario, ready to be run step by step. `run_for` raises `BrokenPromise` at the first breach."""

    def __init__(
        self, scenario: Scenario, hdl: Hdl = verilog, threads: int | None = None, wave: Wave | None = None
    ) -> None:
        super().__init__(scenario, hdl, threads, wave)
        self.causes: list[Cause] = []
        self._absences = [0] * scenario.nodes
        for cause in causes(scenario):
            self.excuse(cause)
        for node in range(scenario.nodes):
            self.power_on(node)
        for traffic in scenario.traffic:
            self.send(traffic, min(traffic.stop_us or math.inf, scenario.end_us))
        for event in scenario.events:
            self.schedule(event)

    @property
    def flows(self) -> np.ndarray:
        """`[sender, receiver]` has `taken`, `delivered`, `bytes`, `fresh`, and `failed` by reason."""
        return self.engine.flows

    def send(self, traffic: Traffic, stop_us: float = math.inf) -> None:
        """Adds traffic, which goes on until its messages are sent or until `stop_us`."""
        ticks_per_ns = self.scenario.config.clock_mhz * TICKS_PER_CLOCK / 1000
        stream = Stream(
            shortest=traffic.size,
            longest=traffic.longest,
            messages=traffic.messages or -1,
            start=self._ticks(max(traffic.start_us, self.now_us)),
            stop=self._ticks(stop_us),
            ticks_per_byte=8 / traffic.gbps * ticks_per_ns if traffic.gbps else 0,
        )
        for sender, receivers in traffic.receivers(self.scenario.nodes).items():
            self.engine.add_stream(sender, stream, [self.engine.states[to].address for to in receivers])

    def excuse(self, cause: Cause) -> None:
        """Allows failures, for a fault that the scenario does not know of."""
        self.causes.append(cause)
        times = self._ticks(cause.start_us), self._ticks(cause.stop_us)
        self.engine.add_excuse(Excuse(cause.sender, cause.receiver, cause.reason, *times))

    def inject(self, node: int, frame: bytes) -> None:
        """Queues a frame for a node, adding padding and the FCS."""
        self.engine.put_frame(node, frame)

    def schedule(self, event: Event) -> None:
        """Puts an event on the timeline."""
        start, stop = span_us(self.scenario, event)
        if event.kind in _RESET_PINS:
            reset = partial(
                self.reset, event.node, *_RESET_PINS[event.kind], clocks=self.clocks(stop - start)
            )
            self.at(self.clocks(start), reset)
        elif event.kind == "clash":
            self.at(self.clocks(start), partial(self._clash, event.node))
        else:
            change = self._impose if event.kind in _CONDITIONS else self._absent
            self.at(self.clocks(start), partial(change, event, 1))
            if stop < math.inf:
                self.at(self.clocks(stop), partial(change, event, -1))

    def counters(self) -> dict[int, dict[str, int]]:
        """The counters of each node that is switched on. Reading them takes a few clocks apiece."""
        counters: dict[int, dict[str, int]] = {node: {} for node in self.powered}
        for address, name in enumerate(import_module(ENDPOINT).COUNTERS):
            for node in self.powered:
                self.pin(node, "stat_addr").value = address
            self.run_until(self.clock + _COUNTER_LATENCY)
            for node in self.powered & counters.keys():
                counters[node][name] = self.pin(node, "stat_data").value
        return counters

    def _impose(self, event: Event, change: int) -> None:
        state = self.engine.states[event.node]
        for condition in _CONDITIONS[event.kind]:
            setattr(state, condition, getattr(state, condition) + change)

    def _absent(self, event: Event, change: int) -> None:
        self._absences[event.node] += change
        if event.kind == "swap" and change < 0:
            self.engine.states[event.node].mac += _NEXT_MAC
        if self._absences[event.node]:
            self.power_off(event.node)
        else:
            self.power_on(event.node)

    def _clash(self, node: int) -> None:
        address = self.engine.states[node].address
        self.inject(node, packets.arp(packets.ARP_REQUEST, _IMPOSTOR, address, packets.BROADCAST, address))

    def _ticks(self, microseconds: float) -> int:
        return NEVER if microseconds == math.inf else self.clocks(microseconds) * TICKS_PER_CLOCK

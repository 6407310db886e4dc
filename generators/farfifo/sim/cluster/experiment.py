"""Runs a scenario from start to end, and measures it."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from farfifo.sim.cluster.build import Hdl, verilog
from farfifo.sim.cluster.cluster import Cluster
from farfifo.sim.cluster.engine import BrokenPromise
from farfifo.sim.cluster.result import Result, Sample, percentiles
from farfifo.sim.cluster.settle import settle
from farfifo.sim.cluster.testbed import Wave
from farfifo.sim.pcap import write_pcap
from farfifo.sim.scenario import Scenario
from farfifo.wire import FailReason

_SAMPLES = 200
_NODE_CLOCKS_PER_STEP = 200_000
_FRAME_COUNTS = "frames queue_drops mtu_drops outage_drops lost duplicated delayed damaged".split()


def simulate(
    scenario: Scenario,
    *,
    threads: int | None = None,
    pcap: Path | None = None,
    wave: Wave | None = None,
    progress: Callable[[float], object] = lambda _: None,
    hdl: Hdl = verilog,
) -> Result:
    """The run stops at the first broken promise, which the result's `breach` describes.

    `progress` gets the simulated microseconds now and then. `hdl` gives the Verilog for a configuration.
    """
    result = Result(scenario.seed, scenario.nodes)
    with Cluster(scenario, hdl, threads, wave) as cluster:

        def frames() -> Iterator[tuple[int, bytes]]:
            for _ in _run(cluster, result):
                progress(cluster.now_us)
                yield from cluster.captured()

        if pcap:
            cluster.engine.settings.capture = True
            write_pcap(pcap, frames())
        else:
            list(frames())
    return result


def _run(cluster: Cluster, result: Result) -> Iterator[None]:
    started, cpu_started = time.perf_counter(), time.process_time()
    try:
        yield from _measure(cluster, result)
        yield from settle(cluster)
    except BrokenPromise as breach:
        result.breach = str(breach)
    result.seconds, result.cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    result.clocks = cluster.clock
    flows = cluster.flows
    result.taken, result.delivered = int(flows["taken"].sum()), int(flows["delivered"].sum())
    result.connections = int(flows["fresh"].sum())
    failed = flows["failed"].sum(axis=(0, 1))
    result.failed = {reason.name.lower(): int(failed[reason]) for reason in FailReason if failed[reason]}
    cluster.engine.settings.checking = False
    counters: Counter[str] = Counter()
    for own in cluster.counters().values():
        counters.update(own)
    result.counters = dict(counters)
    yield


def _measure(cluster: Cluster, result: Result) -> Iterator[None]:
    scenario, engine = cluster.scenario, cluster.engine
    yield from _sample(cluster, result, cluster.clocks(scenario.warmup_us))
    start_us, before = cluster.now_us, cluster.flows.copy()
    frames = {name: getattr(engine.totals, name) for name in _FRAME_COUNTS}
    engine.latencies[:] = 0
    yield from _sample(cluster, result, max(cluster.clock + 1, cluster.clocks(scenario.end_us)))
    elapsed_us = cluster.now_us - start_us
    sent = (cluster.flows["bytes"] - before["bytes"]).sum(axis=1)
    senders = sorted({sender for sender, _ in scenario.flows()})
    result.sender_gbps = {sender: _gbps(sent[sender], elapsed_us) for sender in senders}
    result.messages_per_second = (
        int((cluster.flows["delivered"] - before["delivered"]).sum()) / elapsed_us * 1e6
    )
    result.latency_clocks = percentiles(engine.latencies)
    result.frames = {name: getattr(engine.totals, name) - count for name, count in frames.items()}


def _sample(cluster: Cluster, result: Result, until: int) -> Iterator[None]:
    totals = cluster.engine.totals
    interval = max(cluster.clocks(cluster.scenario.end_us / _SAMPLES), 1000)
    while cluster.clock < until:
        start_us, before = cluster.now_us, cluster.flows["bytes"].sum()
        totals.deepest_queue = 0
        end = until if until - cluster.clock < 2 * interval else cluster.clock + interval
        while cluster.clock < end:
            cluster.run_until(min(end, cluster.clock + _NODE_CLOCKS_PER_STEP // cluster.scenario.nodes))
            yield
        gbps = _gbps(cluster.flows["bytes"].sum() - before, cluster.now_us - start_us)
        result.samples.append(Sample(cluster.now_us, gbps, totals.deepest_queue / 1024))


def _gbps(payload_bytes: int, microseconds: float) -> float:
    return 8 * int(payload_bytes) / microseconds / 1000

"""The switch model, and the engine's own guarantees."""

from dataclasses import replace

import pytest
from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import ARP, Ether

from farfifo.sim.cluster import packets, simulate
from farfifo.sim.cluster.curves import wire_limit
from farfifo.sim.cluster.shared import OUTSIDE
from tests.sim.cluster.rig import MIXED, TINY, board, event, flow, scenario, started

TO_NODE_0 = Ether(src="02:aa:00:00:00:01", dst="02:00:0a:00:00:01", type=0x88B5)


def test_results_are_the_same_with_any_number_of_threads_and_differ_by_seed():
    stormy = scenario(
        nodes=5,
        boards=[{"power_up": "random"}, board(1, user_clock_mhz=99.0, read_duty=0.5)],
        faults={"loss": 0.02, "duplicate": 0.05, "reorder": 0.1, "switch_damage": 0.01},
        traffic=[{"pattern": "all_to_all", **MIXED}, TINY],
        events=[event("reconfigure", 2, 80)],
        duration_us=200,
    )
    runs = (stormy, 1), (stormy, 3), (stormy.model_copy(update={"seed": 2}), 1)
    one, three, other = (replace(simulate(s, threads=n), seconds=0, cpu_seconds=0) for s, n in runs)
    assert one.breach is None
    assert one == three
    assert one.sender_gbps != other.sender_gbps


@pytest.mark.parametrize("size", [64, 65, 66, 67])
def test_a_port_sends_at_exactly_the_wires_rate(size):
    frame = bytes(TO_NODE_0).ljust(size - 4, b"\0")
    with started(traffic=[], network={"queue_kb": 1024}) as cluster:
        for _ in range(3000):
            cluster.inject(0, frame)
        cluster.run_until(2000)
        before = cluster.counters()[0]["rx_frames"]
        cluster.run_until(2000 + 2000 * (8 + size + 12) // 8)
        # The counters lag by a frame or two; a byte too many or too few would make 23.
        assert cluster.counters()[0]["rx_frames"] - before == pytest.approx(2000, abs=3)


def test_a_full_queue_drops_at_the_tail():
    with started(traffic=[], network={"queue_kb": 16}) as cluster:
        cluster.run_for(20)
        for _ in range(20):
            cluster.inject(0, bytes(TO_NODE_0).ljust(1000, b"\0"))
        cluster.run_for(1)
        assert cluster.engine.totals.queue_drops == 4


@pytest.mark.parametrize(
    ("faults", "count", "share"),
    [
        ({"loss": 0.1}, "lost", 0.1),
        ({"burst": 0.02, "burst_frames": 5}, "lost", 0.1 / 1.08),
        ({"duplicate": 0.2}, "duplicated", 0.2),
        ({"reorder": 0.3}, "delayed", 0.3),
        ({"damage": 0.1}, "damaged", 0.1),
    ],
)
def test_faults_strike_as_often_as_asked(faults, count, share):
    with started(traffic=[], faults=faults) as cluster:
        for _ in range(20_000):
            cluster.engine.put_frame(OUTSIDE, bytes(60))
        assert getattr(cluster.engine.totals, count) == pytest.approx(20_000 * share, rel=0.1)


def test_latency_includes_the_switchs_delay():
    near, far = (
        simulate(
            scenario(network={"delay_us": delay}, warmup_us=200, traffic=[flow(0, 1, size=8, gbps=0.001)])
        )
        for delay in (1.6, 8)
    )
    assert far.latency_clocks["min"] - near.latency_clocks["min"] == pytest.approx(1000, abs=3)


def test_flows_share_a_trunk():
    crossing = {"nodes": 4, "traffic": [{"pattern": "one_way"}], "warmup_us": 200, "duration_us": 500}
    assert simulate(scenario(**crossing)).gbps == pytest.approx(2 * wire_limit(1024), rel=0.02)
    assert simulate(scenario(network={"trunk": True}, **crossing)).gbps == pytest.approx(
        wire_limit(1024), rel=0.05
    )


def test_the_simulators_own_frames_agree_with_scapy():
    datagram = packets.Datagram(("192.168.200.201", 7), ("192.168.200.202", 49681), b"payload")
    ethernet = Ether(src="00:00:00:00:00:01", dst="00:00:00:00:00:02")
    ip = IP(src="192.168.200.201", dst="192.168.200.202", id=0, flags="DF")
    frame = bytes(ethernet / ip / UDP(sport=7, dport=49681, chksum=0) / b"payload")
    assert datagram.frame(1, 2) == frame
    assert packets.Datagram.parse(frame + bytes(11)) == datagram
    request = bytes(ethernet / ARP(hwsrc=ethernet.src, psrc="0.0.0.3", hwdst=ethernet.dst, pdst="0.0.0.4"))
    assert packets.arp(packets.ARP_REQUEST, 1, 3, 2, 4) == request
    assert packets.arp_question(request) == (1, 3, 4)
    assert packets.arp_question(frame) is packets.Datagram.parse(request) is None

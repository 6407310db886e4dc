"""Faults that users have reported in other FPGA network stacks, tried on the whole generated endpoint."""

import pytest
from scapy.layers.inet import IP, TCP, UDP, IPOption_NOP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import ARP, Dot1Q, Ether

from farfifo import wire
from farfifo.sim.cluster.random_scenario import CRAMPED, NARROW, ROOMY
from farfifo.wire import FailReason
from tests.hdl.net.packets import Host, farfifo, header
from tests.sim.cluster.rig import (
    GIVE_UP_US,
    MIXED,
    TINY,
    assert_all_arrived,
    board,
    capture,
    event,
    finish,
    flow,
    run,
    started,
)

STRANGER = Ether(src="02:aa:00:00:00:01", dst="02:00:0a:00:00:01")
QUESTION = bytes(STRANGER / ARP(hwsrc=STRANGER.src, psrc="10.0.9.9", pdst="10.0.0.1"))


def datagram(**ip):
    return IP(src="10.0.0.2", dst="10.0.0.1", **ip) / UDP(sport=ROOMY.udp_port, dport=ROOMY.udp_port)


def test_header_checksums_are_right_where_the_sum_carries_twice():
    boards = [board(node, address=f"192.168.200.{201 + node}") for node in (0, 1)]
    with started(boards=boards, traffic=[MIXED]) as cluster:
        packets = [frame[IP] for frame in capture(cluster, 300) if IP in frame]
        assert_all_arrived(finish(cluster), 400)
    for packet in packets:
        header = packet.original[:20]
        assert int.from_bytes(header) % 0xFFFF == 0
        assert packet.chksum != 0xFFFF


@pytest.mark.parametrize("config", [ROOMY, NARROW], ids=["mtu 1500", "mtu 301"])
def test_every_message_length_arrives_exactly(config):
    longest = wire.longest_message(config.mtu)
    traffic = [flow(0, 1, size=size, messages=1) for size in range(1, longest + 1)]
    flows, _ = run(config=config, traffic=traffic, duration_us=1200)
    assert_all_arrived(flows, longest)
    assert flows["bytes"].sum() == longest * (longest + 1) // 2


def test_the_smallest_frames_are_padded_to_the_minimum():
    with started(traffic=[flow(0, 1, size=1, messages=1)]) as cluster:
        frames = capture(cluster, 100)
        assert_all_arrived(finish(cluster), 1)
    assert any(ARP in frame and frame[ARP].op == 2 for frame in frames)
    assert min(len(frame.original) for frame in frames) >= 60


@pytest.mark.parametrize(
    ("junk", "counter"),
    [
        (datagram(), "drop_length"),
        (datagram(flags="MF") / bytes(40), "drop_fragment"),
        (datagram(frag=5) / bytes(40), "drop_fragment"),
        (datagram() / bytes(3000), "rx_giants"),
        (datagram(options=[IPOption_NOP()] * 4) / bytes(40), "drop_ip_options"),
        (Dot1Q(vlan=5) / datagram() / bytes(40), "drop_ethertype"),
        (IPv6(src="fe80::1", dst="fe80::2"), "drop_ethertype"),
        (IP(src="10.0.0.2", dst="10.0.0.1") / TCP() / bytes(40), "drop_protocol"),
    ],
    ids=["empty", "first fragment", "later fragment", "giant", "options", "vlan", "ipv6", "tcp"],
)
def test_foreign_frames_are_dropped_and_counted_and_traffic_goes_on(junk, counter):
    with started(traffic=[MIXED], duration_us=150) as cluster:
        for _ in range(10):
            cluster.run_for(10)
            cluster.inject(0, bytes(STRANGER / junk))
        assert_all_arrived(finish(cluster), 100)
        assert cluster.counters()[0][counter] == 10


def test_arp_is_answered_while_the_reader_is_stalled():
    with started(events=[event("stall", 0)]) as cluster:
        cluster.run_for(200)
        cluster.inject(0, QUESTION)
        assert [frame[ARP].op for frame in capture(cluster, 20) if ARP in frame] == [2]
        assert_all_arrived(finish(cluster), 100)


def test_a_flood_of_arp_does_not_starve_data():
    with started(traffic=[flow(0, 1)]) as cluster:
        cluster.run_for(100)
        before = cluster.flows["delivered"].sum()
        for _ in range(2800):
            cluster.inject(0, QUESTION)
            cluster.run_until(cluster.clock + 11)
        assert cluster.flows["delivered"].sum() - before > 80
        assert_all_arrived(finish(cluster), 100)


@pytest.mark.parametrize("sender", [0, 1], ids=["at the sender", "at the receiver"])
def test_a_flood_of_connection_requests_from_strangers_does_not_starve_data(sender):
    flooded, hello = Host(STRANGER.dst, "10.0.0.1"), header(wire.Kind.HELLO, extra=2)
    strangers = [Host(STRANGER.src, f"10.0.{9 + n // 200}.{1 + n % 200}") for n in range(3 * ROOMY.peers)]
    requests = [bytes(farfifo(ROOMY, hello, source=stranger, to=flooded)) for stranger in strangers]
    with started(traffic=[flow(sender, 1 - sender)]) as cluster:
        cluster.run_for(100)
        before = cluster.flows["delivered"].sum()
        # They take half of the link, which leaves room for 110 messages.
        for turn in range(1400):
            cluster.inject(0, requests[turn % len(requests)])
            cluster.run_until(cluster.clock + 22)
        assert cluster.flows["delivered"].sum() - before > 55
        assert_all_arrived(finish(cluster), 100)


def test_tiny_messages_into_a_stalled_reader_each_keep_their_header():
    flows, _ = run(traffic=[flow(0, 1, size=1, max_size=8)], events=[event("stall", 1, 0, 250)])
    assert_all_arrived(flows, 5000)


@pytest.mark.parametrize("kind", ["reset_network", "reset_user"])
@pytest.mark.parametrize("user_clock_mhz", [None, 33.3, 390])
def test_a_reset_of_one_clock_domain_splices_no_message(kind, user_clock_mhz):
    events = [event(kind, turn % 2, 60 + 61.37 * turn) for turn in range(8)]
    flows, _ = run(
        boards=[{"user_clock_mhz": user_clock_mhz}], events=events, traffic=[MIXED], duration_us=600
    )
    assert flows["fresh"].sum() >= 10


def test_traffic_resumes_though_the_window_update_is_lost():
    stall_us = 2 * GIVE_UP_US
    events = [event("stall", 1, 0, stall_us), event("mute", 1, stall_us - 1, 60)]
    flows, _ = run(traffic=[flow(0, 1)], events=events, duration_us=stall_us + 300)
    assert_all_arrived(flows, 150)


def test_a_restart_in_mid_delivery_leaves_nothing_old_in_the_new_connection():
    events = [event("reset", 0, at_us) for at_us in (100, 250)]
    flows, _ = run(
        boards=[board(1, read_duty=0.2)],
        faults={"loss": 0.05},
        traffic=[flow(0, 1)],
        events=events,
        duration_us=500,
    )
    assert flows["fresh"][0, 1] == 3


def test_resends_across_the_buffers_wrap_carry_the_same_bytes_for_every_peer():
    traffic = [{"pattern": "one_to_many", **MIXED}, {"pattern": "one_to_many", **TINY}]
    flows, counters = run(nodes=3, config=CRAMPED, faults={"loss": 0.08}, traffic=traffic, duration_us=1500)
    assert_all_arrived(flows, 200)
    assert counters[0]["resends"] > 20


def test_a_switch_that_drops_long_frames_gives_a_failure_not_endless_retries():
    traffic = [flow(0, 1, size=1400, messages=1, start_us=50), flow(0, 1, size=8, gbps=0.002)]
    with started(network={"mtu": 1000}, traffic=traffic, duration_us=2 * GIVE_UP_US) as cluster:
        cluster.run_for(GIVE_UP_US + 100)
        assert cluster.flows["failed"][0, 1, FailReason.NO_ANSWER] > 0
        finish(cluster)

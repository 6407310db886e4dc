"""Endpoint to endpoint through each PHY at bit level, 200 ppm apart."""

from random import Random

import pytest

from tests.hdl.phy.links import PHYS, Link
from tests.hdl.phy.node import Node, message_words

# After heavy loss, a resend may wait for the whole of the default timeout of 1 ms.
RECOVERY_CLOCKS = 2 * 156_250


@pytest.mark.parametrize("kind", PHYS)
def test_messages_flow_at_line_rate_and_survive_bit_errors_and_a_pulled_cable(kind):
    link, random = Link(kind, seed=4), Random(4)
    nodes = a, b = Node(0x0A000001), Node(0x0A000002)
    link.a.mac, link.b.mac = a.step, b.step
    expected = {a: [], b: []}

    def send(count, sizes):
        for near, far in (nodes, nodes[::-1]):
            for info in range(count):
                payload = random.randbytes(random.choice(sizes))
                near.to_send.extend(message_words(far.address, payload, info))
                expected[far] += message_words(near.address, payload, info)

    def finish(clocks):
        link.run_until(lambda: all(len(node.received) >= len(expected[node]) for node in nodes), clocks)
        assert all(node.received == expected[node] and not node.failed for node in nodes)

    def links_up():
        return [node.model.link_up.value for node in nodes]

    link.run(100)
    link.run_until(lambda: all(station.phy.up.value for station in link.stations), 5000)
    link.run(300)
    assert links_up() == [1, 1]
    send(1, [8])
    finish(8000)

    send(110, [1024])
    link.run(3000)
    before = len(b.received)
    link.run(10_000)
    assert (len(b.received) - before) / 10_000 * 128 / 129 > 0.9
    finish(5000)

    for cable in link.cables:
        cable.error_spacing = 60_000
    send(60, range(1, 1441))
    finish(RECOVERY_CLOCKS)
    assert all(cable.errors >= 4 for cable in link.cables)

    for cable in link.cables:
        cable.error_spacing = None
    send(30, range(1, 1441))
    link.run(500)
    link.cables[0].fault = "noise"
    link.run(600)
    # RGMII has no way to signal a remote fault.
    assert links_up() == [kind == "rgmii", 0]
    link.cables[0].plug_in()
    finish(RECOVERY_CLOCKS)
    assert links_up() == [1, 1]

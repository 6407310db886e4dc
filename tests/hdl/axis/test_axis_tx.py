"""From beats to the messages on the send queue."""

from random import Random

import pytest
from myhdl import StopSimulation, block

from farfifo import wire
from farfifo.config import Config
from farfifo.hdl.axis.axis_pieces import axis_pieces
from farfifo.hdl.axis.axis_tx import axis_tx
from farfifo.hdl.axis.interfaces import AxisIn, Pieces
from farfifo.hdl.lib.signals import Handshake, Stream, bit
from farfifo.sim.cosim import clock, cycles, receive, send, until
from tests.hdl.axis.packets import Packet, beats

MTU, LONGEST = 131, 64


@block
def sending_side(clk, rst, running, s_axis, tx, empty):
    pieces = Pieces()
    config = Config(interface="axis", mtu=MTU)
    return axis_pieces(clk, rst, running, s_axis, pieces), axis_tx(clk, running, pieces, tx, empty, config)


class Bench:
    def __init__(self, simulator):
        self.simulator, self.words = simulator, []
        self.clk, self.rst, self.running, self.empty = bit(), bit(True), bit(), bit()
        self.s_axis, self.tx, self.source = AxisIn(), Stream(65), Handshake()
        vars(self.source).update(vars(self.s_axis), valid=self.s_axis.tvalid, ready=self.s_axis.tready)

    def send(self, items, idle=0):
        yield from send(self.clk, self.source, items, idle)

    def run(self, script, stall=0):
        """Each message as its header's fields and its payload."""

        def bench():
            yield from cycles(self.clk, 4)
            self.rst.next, self.running.next = False, True
            yield receive(self.clk, self.tx, self.words, stall=stall), None
            yield from script
            yield from cycles(self.clk, 2)
            yield from until(self.clk, lambda: self.empty)
            raise StopSimulation

        ports = {name: getattr(self, name) for name in ("clk", "rst", "running", "s_axis", "tx", "empty")}
        self.simulator.run(self.simulator.build(sending_side, **ports), clock(self.clk), bench())
        messages, words = [], iter(self.words)
        for header in words:
            fields = wire.MESSAGE.split(header)
            assert header >> 64
            payload = b"".join(next(words).to_bytes(8, "little") for _ in range(0, fields["length"], 8))
            messages.append((fields, payload[: fields["length"]]))
        return messages


def joined(messages):
    packets, more = [], False
    for fields, payload in messages:
        assert fields["continued"] == more and 0 < len(payload) <= LONGEST
        if more:
            assert (fields["address"], fields["info"]) == (packets[-1].address, packets[-1].info)
            payload = packets.pop().payload + payload
        packets.append(Packet(fields["address"], payload, fields["info"]))
        more = fields["more"]
    assert not more
    return packets


@pytest.mark.parametrize(("idle", "stall"), [(0.3, 0), (0, 0.6)])
def test_packets_of_every_length_become_the_fewest_messages(simulator, idle, stall):
    bench, random = Bench(simulator), Random(0)
    sizes = [*range(1, 20), *range(LONGEST - 9, LONGEST + 10), 2 * LONGEST, 2 * LONGEST + 1, 7000]
    packets = [Packet(random.getrandbits(32), random.randbytes(size), size) for size in sizes]
    messages = bench.run(bench.send([beat for packet in packets for beat in beats(packet)], idle), stall)
    assert joined(messages) == packets
    assert len(messages) == sum(-(-size // LONGEST) for size in sizes)


@pytest.mark.parametrize("size", [8, 200])
def test_it_takes_no_more_clocks_than_the_queue_has_words(simulator, size):
    bench, clocks = Bench(simulator), []

    def count():
        while True:
            yield bench.clk.posedge
            clocks.append(bool(bench.tx.valid))

    def script():
        yield count(), None
        yield from bench.send(beats(Packet(1, bytes(size))) * 20)

    bench.run(script())
    assert len(clocks) <= len(bench.words) + LONGEST // 8 + 10


def test_every_tkeep_gives_its_bytes_in_order(simulator):
    bench, random = Bench(simulator), Random(1)
    shapes = [random.choice([[keep], [0, keep, 0xFF], [0xFF, keep, 0, 0]]) for keep in range(1, 256)]
    shapes += [[0xFF] * (LONGEST // 8) + [0], [0x07, 0], [0x50, 0, 0x0A]]
    packets = [
        Packet(n, random.randbytes(sum(map(int.bit_count, keeps))), n) for n, keeps in enumerate(shapes)
    ]
    items = [beat for packet, keeps in zip(packets, shapes, strict=True) for beat in beats(packet, keeps)]
    assert joined(bench.run(bench.send(items, 0.1), 0.2)) == packets


def test_a_packet_without_bytes_is_a_header_of_length_0(simulator):
    bench, after = Bench(simulator), Packet(6, b"after", 2)
    empty, *rest = bench.run(bench.send(beats(Packet(5, b"", 1), [0, 0]) + beats(after)))
    assert empty == ({"info": 1, "more": 0, "continued": 0, "length": 0, "address": 5}, b"")
    assert joined(rest) == [after]


def test_the_first_beat_names_the_packet(simulator):
    bench, packet = Bench(simulator), Packet(5, bytes(200), 1)
    first, *rest = beats(packet)
    assert joined(bench.run(bench.send([first, *({**beat, "tdest": 9, "tuser": 9} for beat in rest)]))) == [
        packet
    ]


def test_the_rest_of_a_packet_after_a_reset_is_refused_not_sent(simulator):
    bench, after = Bench(simulator), Packet(6, b"after", 2)
    broken = beats(Packet(5, bytes(56), 1))

    def script():
        yield from bench.send(broken[:3])
        yield from cycles(bench.clk, 10)
        assert not bench.empty
        bench.running.next = False
        yield bench.send(broken[3:] + beats(after)), None
        yield from cycles(bench.clk, 8)
        bench.running.next = True
        yield from cycles(bench.clk, 20)

    (refused, _), *rest = bench.run(script())
    assert (refused["length"], refused["address"], refused["info"]) == (0, 5, 1)
    assert joined(rest) == [after]

"""From the messages on the receive queue to beats."""

from dataclasses import replace
from random import Random

import pytest
from myhdl import StopSimulation

from farfifo.config import Config
from farfifo.hdl.axis.axis_rx import axis_rx
from farfifo.hdl.axis.interfaces import AxisOut
from farfifo.hdl.lib.signals import Handshake, bit
from farfifo.hdl.rx.deliver import Received
from farfifo.sim.cosim import clock, cycles, receive, send
from tests.hdl.axis.packets import Packet, assemble
from tests.hdl.phy.node import message_words

WHOLE, LAST, FIRST, MIDDLE = range(4)
"""The `more` bit above the `continued` bit."""

A, B, C = 0x0A000001, 0x0A000002, 0x8A000001


def message(address, slot, part, payload, fresh=False, info=0):
    header, *rest = message_words(address, payload, info, part)
    return [{"data": header, "peer": slot, "fresh": fresh}, *({"data": word, "peer": 0} for word in rest)]


class Bench:
    def __init__(self, simulator, peers=5, mtu=1500):
        self.simulator, self.config, self.beats = (
            simulator,
            Config(interface="axis", peers=peers, mtu=mtu),
            [],
        )
        self.clk, self.rst, self.running, self.fresh = bit(), bit(), bit(), bit()
        self.rx, self.out, self.sink = Received(self.config), AxisOut(), Handshake()
        vars(self.sink).update(vars(self.out), fresh=self.fresh)
        self.sink.valid, self.sink.ready = (vars(self.sink).pop(name) for name in ("tvalid", "tready"))

    def send(self, *messages, idle=0):
        yield from send(self.clk, self.rx, [word for words in messages for word in words], idle)

    def reset(self, readers_too):
        self.rst.next, self.running.next = readers_too, False
        yield from cycles(self.clk, 8)
        self.rst.next, self.running.next = False, True

    def run(self, *scripts, stall=0.3):
        def bench():
            yield from self.reset(True)
            yield receive(self.clk, self.sink, self.beats, stall=stall), None
            for script in scripts:
                yield from script
            yield from cycles(self.clk, 40)
            raise StopSimulation

        names = ("clk", "rst", "running", "rx", "out", "fresh", "config")
        dut = self.simulator.build(axis_rx, **{name: getattr(self, name) for name in names})
        self.simulator.run(dut, clock(self.clk), bench())
        return assemble(self.beats)


def test_a_restart_cuts_only_its_senders_packet_and_drops_the_rest_of_it(simulator):
    bench = Bench(simulator)
    script = bench.send(
        message(A, 0, FIRST, b"a1", fresh=True, info=7),
        message(B, 4, FIRST, b"b1", fresh=True),
        message(A, 0, MIDDLE, b"a3" * 9, fresh=True, info=7),
        message(A, 0, LAST, b"a4", info=7),
        message(B, 4, LAST, b"b2"),
        message(A, 0, WHOLE, b"next"),
        message(A, 0, WHOLE, b"and next"),
    )
    assert bench.run(script) == [
        Packet(A, b"a1", 7, cut=True, fresh=True),
        Packet(B, b"b1b2", fresh=True),
        Packet(A, b"next", fresh=True),
        Packet(A, b"and next"),
    ]


@pytest.mark.parametrize(("address", "slot", "fresh"), [(A, 3, True), (C, 1, True), (A, 1, False)])
def test_a_packet_is_cut_when_its_sender_moves_is_replaced_or_begins_another(simulator, address, slot, fresh):
    bench = Bench(simulator)
    script = bench.send(
        message(A, 1, FIRST, b"old", fresh=True), message(address, slot, WHOLE, b"new", fresh)
    )
    assert bench.run(script) == [
        Packet(A, b"old", cut=True, fresh=True),
        Packet(address, b"new", fresh=fresh),
    ]


@pytest.mark.parametrize("readers_too", [False, True])
def test_a_reset_cuts_every_open_packet_unless_it_is_the_readers(simulator, readers_too):
    bench = Bench(simulator)
    before = bench.send(
        message(A, 4, FIRST, b"a", fresh=True),
        message(B, 0, WHOLE, b"b", fresh=True),
        message(C, 2, WHOLE, b"c" * 24, fresh=True)[:2],
    )
    bench.run(
        before,
        cycles(bench.clk, 20),
        bench.reset(readers_too),
        bench.send(message(B, 4, WHOLE, b"new", True)),
    )
    cuts = [beat["tid"] for beat in bench.beats if beat["cut"]]
    assert cuts == ([] if readers_too else [C, A])
    assert assemble(bench.beats)[-1] == Packet(B, b"new", fresh=True)


def test_a_sender_may_fill_the_last_word_of_our_longest_message(simulator):
    bench = Bench(simulator, mtu=187)
    script = bench.send(message(A, 0, WHOLE, bytes(range(128)), fresh=True))
    assert bench.run(script) == [Packet(A, bytes(range(128)), fresh=True)]


def test_a_word_moves_on_every_clock(simulator):
    bench, waits = Bench(simulator), []

    def count():
        while True:
            yield bench.clk.posedge
            waits.append(bool(bench.rx.valid and not bench.rx.ready))

    def script():
        yield from bench.send(message(A, 0, FIRST, b"open", True), message(B, 1, WHOLE, b"b", True))
        yield count(), None
        yield from bench.send(*[message(B, 1, WHOLE, b"b"), message(A, 0, MIDDLE, bytes(20))] * 20)

    assert len(bench.run(script(), stall=0)) == 21
    assert not any(waits)


@pytest.mark.parametrize("peers", [1, 5])
def test_interleaved_senders_that_restart_and_change_slots_never_give_a_false_packet(simulator, peers):
    random, bench = Random(peers), Bench(simulator, peers)
    slots, unsent, under_way, messages = [None] * peers, {}, {}, []
    whole, begun = [], {}
    for number in range(300):
        address = A + random.randrange(peers + 1)
        if not unsent.get(address):
            parts = [random.randbytes(random.randint(1, 20)) for _ in range(random.randint(1, 4))]
            kinds = [WHOLE] if len(parts) == 1 else [FIRST, *[MIDDLE] * (len(parts) - 2), LAST]
            unsent[address] = list(zip(kinds, parts, strict=True))
            begun[address, number] = under_way[address] = Packet(address, b"".join(parts), number)
        kind, payload = unsent[address].pop(0)
        info = max(info for sender, info in begun if sender == address)
        if random.random() < 0.08:
            slots = [None if holder == address else holder for holder in slots]
            under_way[address] = None
            continue
        fresh = address not in slots
        if fresh:
            slots[slots.index(None) if None in slots else random.randrange(peers)] = address
            if kind in (MIDDLE, LAST):
                under_way[address] = None
        messages.append(message(address, slots.index(address), kind, payload, fresh, info))
        if kind in (WHOLE, LAST) and under_way[address]:
            whole.append(under_way[address])

    packets = bench.run(bench.send(*messages, idle=0.1))
    assert [replace(packet, fresh=False) for packet in packets if not packet.cut] == whole
    cut = [packet for packet in packets if packet.cut]
    assert len(cut) > 20 and len(whole) > 20
    assert all(begun[packet.address, packet.info].payload.startswith(packet.payload) for packet in cut)

"""The arbiter gives each frame its peer's addresses, and starves neither replies nor the sender."""

from itertools import groupby
from types import SimpleNamespace

import pytest

from farfifo.hdl.tx import arbiter
from farfifo.sim.cosim import until
from farfifo.wire import Kind
from tests.hdl.stage import Drain, Feed, Stage, drive, on

HEADER = {"seq": 24, "stamp": 16, "epoch": 32, "extra": 32, "peer": 2}


def addresses(peer):
    return {"ip": 0x0A000010 + peer, "mac": 0x020000000020 + peer}


class Arbiter(Stage):
    module, settings = arbiter, {"peers": 4, "tx_blocks": 8}

    def surround(self):
        self.sender, self.receiver, self.fetched = Feed(self.outgoing), Feed(self.reply), 0
        # A reply has no block, so that field may change while one waits.
        steady = {name: signal for name, signal in vars(self.departure).items() if name != "block"}
        self.framer = Drain(SimpleNamespace(**steady), eager=True, on_item=self.add_block)

    def add_block(self, frame):
        frame.block = int(self.departure.block)

    def step(self):
        drive(self.book, **addresses(self.fetched))
        self.fetched = int(self.book.peer)

    def offer(self, feed, count, **fixed):
        widths = HEADER | ({"words": 7, "block": 3} if feed is self.sender else {})
        kind = Kind.DATA if feed is self.sender else Kind.ACK
        for _ in range(count):
            fields = {name: self.random.getrandbits(width) for name, width in widths.items()}
            feed.items.append(fields | {"kind": kind} | fixed)
        return list(feed.items)

    def finish(self):
        yield from until(self.clk, lambda: not self.sender.items and not self.receiver.items)
        yield from self.wait(8)
        return self.framer.take()


@pytest.mark.parametrize(("idle", "stall"), [(0, 0), (0.85, 0), (0.6, 0.7)])
@on(Arbiter)
def test_each_frame_leaves_once_with_its_own_peers_addresses(arbiter, idle, stall):
    arbiter.sender.idle, arbiter.receiver.idle, arbiter.framer.stall = idle, idle, stall
    arbiter.receiver.random.seed(7)
    offered = {Kind.DATA: arbiter.offer(arbiter.sender, 30), Kind.ACK: arbiter.offer(arbiter.receiver, 30)}
    frames = yield from arbiter.finish()
    for kind, items in offered.items():
        for frame, item in zip([frame for frame in frames if frame.kind == kind], items, strict=True):
            expected = {"words": 0, "block": frame.block} | item | addresses(item["peer"])
            assert vars(frame) | {"peer": item["peer"]} == expected


@on(Arbiter)
def test_replies_go_first_but_only_so_many(stage):
    stage.offer(stage.receiver, 3 * arbiter.MOST_REPLIES)
    stage.offer(stage.sender, 2)
    runs = [len(list(run)) for _, run in groupby(frame.kind for frame in (yield from stage.finish()))]
    assert runs == [arbiter.MOST_REPLIES, 1, arbiter.MOST_REPLIES, 1, arbiter.MOST_REPLIES]


@on(Arbiter)
def test_reset_withdraws_the_frame_on_offer(arbiter):
    arbiter.framer.stall = 1
    arbiter.offer(arbiter.receiver, 1)
    yield from until(arbiter.clk, lambda: arbiter.departure.valid)
    yield from arbiter.reset()
    arbiter.framer.stall = 0
    arbiter.offer(arbiter.sender, 1, seq=5)
    assert [(frame.kind, frame.seq) for frame in (yield from arbiter.finish())] == [(Kind.DATA, 5)]

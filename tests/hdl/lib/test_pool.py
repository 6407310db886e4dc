"""The pool lends each block to one holder at a time, and knows how many it has."""

import pytest

from farfifo.hdl.lib import pool
from tests.hdl.stage import Drain, Stage, drive, on


class Pool(Stage):
    module = pool

    def surround(self):
        self.held, self.returning = [], 0
        self.taker = Drain(self.blocks.spare, eager=True, on_item=self.hold)

    def hold(self, item):
        assert item.data < self.size and item.data not in self.held
        self.held.append(item.data)

    def step(self):
        give = self.held and self.random.random() < self.returning
        block = self.held.pop(self.random.randrange(len(self.held))) if give else 0
        drive(self.blocks.freed, valid=bool(give), data=block)

    def take_all(self):
        self.taker.stall, self.returning = 0, 0
        yield from self.wait(self.size + 8)
        assert sorted(self.held) == list(range(self.size))
        assert self.blocks.free == 0 and not self.blocks.spare.valid


@pytest.mark.parametrize("tx_blocks", [4, 5, 256])
@on(Pool)
def test_it_starts_with_every_block(pool, tx_blocks):
    pool.taker.stall = 1
    yield from pool.wait(tx_blocks + 4)
    assert pool.blocks.free == tx_blocks
    yield from pool.take_all()


@pytest.mark.parametrize("tx_blocks", [4, 13])
@on(Pool)
def test_no_block_is_lost_or_lent_twice_even_while_it_still_fills(pool, tx_blocks):
    for stall, returning in [(0, 0.9), (0.7, 0.5), (0.3, 0.3), (0.9, 1)]:
        pool.taker.stall, pool.returning = stall, returning
        yield from pool.wait(80)
        pool.taker.stall, pool.returning = 1, 0
        yield from pool.wait(tx_blocks + 4)
        assert pool.blocks.free == tx_blocks - len(pool.held)
    yield from pool.take_all()


@on(Pool, tx_blocks=6)
def test_reset_takes_every_block_back(pool):
    pool.returning = 0.3
    yield from pool.wait(30)
    pool.returning = 0
    yield from pool.reset()
    pool.held.clear()
    yield from pool.take_all()

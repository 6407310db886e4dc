"""Mutated frames, with their CRC made valid again, from a peer that has a connection each way."""

from contextlib import suppress
from itertools import product
from random import Random

import pytest

from farfifo import wire
from farfifo.host import SendError, frames
from farfifo.host.messages import Batch
from tests.host.network import A, B, C, Network


def mutate(random, frame):
    frame = bytearray(frame)
    for _ in range(random.choice([1, 1, 2, 5])):
        place = random.randrange(min(len(frame), random.choice([14, 14, 40, 2000])) or 1)
        how = random.randrange(6)
        if how == 0:
            del frame[random.randrange(len(frame) + 1) :]
        elif how == 1:
            frame += random.randbytes(random.choice([1, 8, 16, 2000]))
        elif frame:
            frame[place] = random.choice(
                [frame[place] ^ 1 << random.randrange(8), frame[place] + 1 & 255, 0, 255]
            )
    return bytes(frame)


@pytest.mark.parametrize("seed", range(10))
def test_a_babbling_peer_leaks_no_block_and_disturbs_no_other(seed):
    random, network = Random(seed), Network(seed, rx_blocks=32, timeout=0.02)
    honest, target, babbler = (network.start(address) for address in (A, B, C))
    sent, recent = [], []
    for _ in range(150):
        batch = [random.randbytes(random.choice([1, 8, 100, 3000]))] * random.choice([1, 5])
        sent += batch
        honest.send(B, batch)
        for engine, address in ((babbler, B), (target, A), (target, C)):
            with suppress(SendError):
                engine.send(address, batch if address == A else [b"babble" * len(batch), bytes(2000)])
        network.run(0.0001)
        recent = [*recent, *(frame[:-4] for source, _, frame in network.log if source == C)][-30:]
        network.log.clear()
        seed = frames.crc_seed(C, B)
        target.hear(
            C, [frames.seal(mutate(random, random.choice(recent)), seed) for _ in range(20)], network.now
        )
    network.run(3)
    assert [message.data for message in network.received[B] if message.address == A] == sent
    assert network.data(A) == sent
    assert target.inbox.free == 32
    assert target.idle() and babbler.idle()
    assert target.counters["malformed"] > 100


def test_only_a_whole_middle_piece_takes_its_quick_way():
    for size, length, more, continued in product(range(20), range(20), (0, 1), (0, 1)):
        label = wire.MESSAGE.pack(length=length, more=more, continued=continued)
        frame = bytes(wire.FIRST_MESSAGE_OFFSET) + label + bytes(range(size)) + b"CRC!"
        whole = more and continued and length == size and size % 8 == 0
        assert frames.middle_piece(frame) == (bytes(range(size)) if whole else b"")


def test_the_quick_parser_agrees_with_the_plain_one_and_neither_invents_bytes():
    random, accepted = Random(0), 0
    for _ in range(20_000):
        length, count = random.choice([1, 7, 8, 9, 24]), random.choice([1, 2, 6])
        words = [
            wire.MESSAGE.pack(length=length, info=n) + random.randbytes(-(-length // 8) * 8)
            for n in range(count)
        ]
        frame = mutate(random, bytes(wire.FIRST_MESSAGE_OFFSET) + b"".join(words)).ljust(14, b"\0") + b"CRC!"
        plain, batch = frames.messages(frame, frames.LEAD.size, len(frame) - 4, A), Batch()
        if frames.append_even(frame, A, batch):
            accepted += 1
            assert list(batch) == plain
        else:
            assert not batch.data
        if plain:
            assert sum(wire.message_words(len(each.data)) for each in plain) * 8 == len(frame) - 10
    assert accepted > 5000

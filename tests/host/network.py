"""Engines on a faulty network, in simulated time."""

import heapq
from itertools import count
from random import Random

from farfifo.host import Settings
from farfifo.host.engine import Engine

A, B, C = "10.0.0.1", "10.0.0.2", "10.0.0.3"
DELAY = 1e-4


class Network:
    def __init__(self, seed=0, faults=0.0, **settings):
        self.random, self.faults, self.settings = Random(seed), faults, settings
        self.now, self.order, self.flying = 0.0, count(), []
        self.engines, self.received, self.stalled = {}, {}, set()
        self.passes = lambda source, destination, frame: True
        self.log = []

    def start(self, address, **settings):
        """Starts a host, or restarts it."""
        random = Random(self.random.random())
        self.engines[address] = Engine(address, Settings(**self.settings | settings), random=random)
        self.received.setdefault(address, [])
        return self.engines[address]

    def data(self, address):
        return [message.data for message in self.received[address]]

    def run(self, seconds):
        end = self.now + seconds
        while True:
            for address, engine in self.engines.items():
                if address not in self.stalled:
                    self.received[address] += engine.inbox.take_batch()
                for destination, frames in engine.transmit(self.now).items():
                    for frame in frames:
                        self.carry(address, destination, frame)
            due = [engine.deadline for engine in self.engines.values()] + [
                each[0] for each in self.flying[:1]
            ]
            self.now = min(end, *due)
            if self.now == end:
                return
            while self.flying and self.flying[0][0] <= self.now:
                _, _, source, destination, frame = heapq.heappop(self.flying)
                if destination in self.engines:
                    self.engines[destination].hear(source, [frame], self.now)

    def carry(self, source, destination, frame):
        """Each of loss, duplication, delay and damage has the chance `faults`."""
        self.log.append((source, destination, frame))
        lost, doubled, late, damaged = (self.random.random() < self.faults for _ in range(4))
        if lost or not self.passes(source, destination, frame):
            return
        if damaged:
            place = self.random.randrange(len(frame))
            frame = frame[:place] + bytes([frame[place] ^ 1]) + frame[place + 1 :]
        for copy in range(1 + doubled):
            delay = DELAY + (self.random.uniform(0, 0.01) if late or copy else 0)
            heapq.heappush(self.flying, (self.now + delay, next(self.order), source, destination, frame))

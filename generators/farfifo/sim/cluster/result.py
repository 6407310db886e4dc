"""What a run measured."""

from dataclasses import dataclass, field

import numpy as np

from farfifo.sim.cluster.shared import LATENCY_STEPS

PERCENTILES = {"min": 0, "50%": 0.5, "99%": 0.99, "99.9%": 0.999, "max": 1}


@dataclass(frozen=True)
class Sample:
    """The goodput of all flows, and the deepest switch queue, since the sample before."""

    time_us: float
    gbps: float
    queue_kb: float


@dataclass
class Result:
    """Rates, latency and `frames` are those of the measured time; the other counts cover the whole run."""

    seed: int
    nodes: int
    breach: str | None = None
    sender_gbps: dict[int, float] = field(default_factory=dict)
    messages_per_second: float = 0
    latency_clocks: dict[str, int] = field(default_factory=dict)
    frames: dict[str, int] = field(default_factory=dict)
    taken: int = 0
    delivered: int = 0
    connections: int = 0
    failed: dict[str, int] = field(default_factory=dict)
    counters: dict[str, int] = field(default_factory=dict)
    samples: list[Sample] = field(default_factory=list)
    clocks: int = 0
    seconds: float = 0
    cpu_seconds: float = 0

    @property
    def gbps(self) -> float:
        """Payload goodput of all senders together."""
        return sum(self.sender_gbps.values())

    @property
    def fairness(self) -> float:
        """Jain's index of the senders' goodput: 1 if all are equal, 1/n if one has it all."""
        squares = sum(gbps**2 for gbps in self.sender_gbps.values())
        return self.gbps**2 / (len(self.sender_gbps) * squares) if squares else 0

    @property
    def dropped(self) -> float:
        """The share of frames that found a switch queue full."""
        return self.frames.get("queue_drops", 0) / (self.frames.get("frames") or 1)

    @property
    def speed(self) -> float:
        """Node-clocks simulated per second and core."""
        return self.nodes * self.clocks / self.cpu_seconds if self.cpu_seconds else 0


def percentiles(histogram: np.ndarray) -> dict[str, int]:
    """Latencies in clocks from the checker's histogram: exact below 1024, and within 0.2% above."""
    if not histogram.any():
        return {}
    running = histogram.cumsum()
    clocks = {}
    for name, share in PERCENTILES.items():
        bucket = int(running.searchsorted(max(1, share * running[-1])))
        doublings = max(0, bucket // LATENCY_STEPS - 1)
        clocks[name] = bucket - doublings * LATENCY_STEPS << doublings
    return clocks

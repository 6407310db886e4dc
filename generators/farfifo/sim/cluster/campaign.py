"""The fault campaign: many random scenarios, side by side."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from farfifo.sim.cluster.experiment import simulate
from farfifo.sim.cluster.random_scenario import draw_configs, draw_scenario
from farfifo.sim.cluster.result import Result
from farfifo.sim.scenario import Scenario

_SCENARIOS_PER_SEED = 1_000_000


def campaign(
    seed: int, scenarios: int, configs: int, jobs: int | None = None
) -> Iterator[tuple[Scenario, Result]]:
    """Each scenario with its result, in an order that the seed decides. Each configuration costs a compile."""
    pool = draw_configs(seed, configs)
    drawn = [draw_scenario(seed * _SCENARIOS_PER_SEED + number, pool) for number in range(scenarios)]
    # OpenMP does not survive a fork.
    with ProcessPoolExecutor(jobs, get_context("spawn")) as executor:
        yield from zip(drawn, executor.map(partial(simulate, threads=1), drawn), strict=True)

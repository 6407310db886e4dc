"""Short ways to describe and run a cluster. Tests keep to the campaign's fixed configurations: each compiles once."""

from contextlib import contextmanager

from scapy.layers.l2 import Ether

from farfifo.sim.cluster import Cluster
from farfifo.sim.cluster.random_scenario import ROOMY
from farfifo.sim.cluster.settle import settle
from farfifo.sim.scenario import Scenario

TIMEOUT_US = ROOMY.timeout_us
GIVE_UP_US = ROOMY.retries * TIMEOUT_US
RECOVERY_US = 20 * TIMEOUT_US

MIXED = {"size": 1, "max_size": 1440}
TINY = {"size": 1, "max_size": 16}


def scenario(network=None, **settings):
    defaults = {"config": ROOMY, "warmup_us": 0, "duration_us": 300}
    return Scenario(network={"queue_kb": 64, "delay_us": 2, **(network or {})}, **defaults | settings)


def flow(sender, receiver, **traffic):
    return {"pattern": "one_way", "nodes": [sender, receiver], **traffic}


def event(kind, node, at_us=0, for_us=None):
    return {"kind": kind, "node": node, "at_us": at_us, "for_us": for_us}


def board(node, config=None, **settings):
    whole = {"config": config.model_dump()} if config else {}
    return {"nodes": [node], **whole, **settings}


@contextmanager
def started(**settings):
    with Cluster(scenario(**settings), threads=1) as cluster:
        yield cluster


def finish(cluster):
    """Runs to the end of the traffic, and on until all is accounted for. Raises at any breach."""
    cluster.run_for(cluster.scenario.end_us - cluster.now_us)
    list(settle(cluster))
    return cluster.flows.copy()


def run(**settings):
    """The totals of each flow, and each node's counters, after a run that kept the promise."""
    with started(**settings) as cluster:
        return finish(cluster), cluster.counters()


def during(cluster, microseconds):
    """What each flow adds to its totals in that time."""
    before = cluster.flows.copy()
    cluster.run_for(microseconds)
    return {name: cluster.flows[name] - before[name] for name in before.dtype.names}


def capture(cluster, microseconds):
    """The frames that the nodes send in that time, as scapy reads them."""
    cluster.engine.settings.capture = True
    cluster.run_for(microseconds)
    cluster.engine.settings.capture = False
    return [Ether(frame) for _, frame in cluster.captured()]


def total(counters, name):
    return sum(own[name] for own in counters.values())


def assert_all_arrived(flows, at_least):
    assert not flows["failed"].any()
    assert (flows["delivered"] == flows["taken"]).all()
    assert flows["delivered"].sum() >= at_least

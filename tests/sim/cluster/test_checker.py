"""The checker must notice each way of breaking the promise, and say which it was."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from farfifo.flow.ports import Port
from farfifo.sim.cluster import BrokenPromise, Cluster
from farfifo.sim.cluster.build import verilog
from farfifo.sim.cluster.causes import Cause
from farfifo.sim.scenario import Event, Faults
from farfifo.wire import FailReason
from tests.sim.cluster.rig import GIVE_UP_US, event, finish, flow, scenario, started

SABOTEUR = (Path(__file__).parent / "saboteur.v").read_text()
SABOTAGE = {name: int(number) for name, number in re.findall(r"\b([A-Z_]{3,}) = (\d+)", SABOTEUR)}

RESTART = {"events": [event("reset", 1, 100)]}
GIVE_UP = {"events": [event("outage", 1, 100, GIVE_UP_US + 100)], "duration_us": 1000}
BAD_MESSAGES = {"boards": [{"bad_messages": 0.5}]}

CASES = [
    ("FLIP", {}, "node 1 got wrong bytes in payload word 0"),
    ("PAD", {}, "node 1 got padding that is not zero"),
    ("SKIP", {}, "got message 11 from node 0 to node 1 .* without rx_fresh, though message 10 is missing"),
    ("TRUNCATE", {}, "node 1 got the header .* after only 0 payload words"),
    ("REPEAT", {}, "got message 10 .* twice"),
    ("SWALLOW", {}, "message 0 from node 0 to node 1 .* was acknowledged, but never delivered"),
    ("NEVER_FRESH", {}, "without rx_fresh, though it is the first"),
    ("ALWAYS_FRESH", {}, "with rx_fresh, though nothing had ended the connection"),
    ("HUSH", GIVE_UP, "which was acknowledged|lost without a report|less than a round trip"),
    ("HUSH", BAD_MESSAGES, "without having refused the bad header"),
    ("NAG", RESTART, "node 0 reported .* for the second time"),
    ("WRONG_REASON", RESTART, "with reason 7, for which there is no cause"),
    ("WRONG_REASON", BAD_MESSAGES, r"refused the header .* with reason \d, not \d"),
    ("ALWAYS_IDLE", {}, "node 0 raised tx_idle less than a round trip after"),
    ("NEVER_IDLE", {}, "nothing had moved since .* tx_idle=0"),
    ("BAD_FCS", {}, "sent a frame of 64 bytes that has a wrong"),
    ("ALWAYS_RUNNING", {}, "kept `running` high through a reset"),
]


def sabotaged(config):
    design = verilog(config)
    ports = [port for port in design.ports if not port.name.startswith(("stat", "link"))]
    return replace(design, text=SABOTEUR + design.text, ports=(*ports, Port("sabotage", 4, True, False)))


def run_with(sabotage, settings):
    with Cluster(
        scenario(traffic=[flow(0, 1, size=7, gbps=0.05)], **settings), sabotaged, threads=1
    ) as cluster:
        for node in (0, 1):
            cluster.pin(node, "sabotage").value = sabotage
        return finish(cluster)


@pytest.mark.parametrize("settings", [{}, RESTART, GIVE_UP, BAD_MESSAGES])
def test_the_wrapper_alone_breaks_nothing(settings):
    assert run_with(0, settings)["delivered"].sum() > 100


@pytest.mark.parametrize(("name", "settings", "complaint"), CASES, ids=[case[0].lower() for case in CASES])
def test_sabotage_is_named(name, settings, complaint):
    with pytest.raises(BrokenPromise, match=complaint):
        run_with(SABOTAGE[name], settings)


def test_giving_up_needs_a_cause_in_the_scenario():
    with started(duration_us=2 * GIVE_UP_US) as cluster:
        cluster.set_faults(Faults(loss=1))
        with pytest.raises(BrokenPromise, match="with reason 5, for which there is no cause"):
            finish(cluster)


def test_traffic_must_resume():
    with started(events=[event("outage", 1, 100, 2 * GIVE_UP_US)], traffic=[flow(0, 1)]) as cluster:
        cluster.schedule(Event(kind="mute", node=1, for_us=1e6))
        cluster.excuse(Cause(FailReason.NO_ANSWER))
        with pytest.raises(BrokenPromise, match="node 0 still failed messages to node 1 with reason 5"):
            finish(cluster)

"""Spin checks the connection rules, and finds the fault in each broken twin."""

import subprocess
from pathlib import Path

import pytest

MODEL = Path(__file__).with_name("connections.pml")

REPEATS = ">newest)"
LOSES = "(arrived>>oldest)"
STALLS = "acknowledged>=first_new"


def check(folder, *defines):
    flags = [f"-D{define}" for define in ("UPSETS=2", "HANDSHAKES=2", *defines)]
    subprocess.run(["spin", *flags, "-a", MODEL], cwd=folder, check=True)
    subprocess.run(
        ["cc", "-O1", "-w", "-DSAFETY", "-DNOREDUCE", "-o", "pan", "pan.c"], cwd=folder, check=True
    )
    return subprocess.run(
        ["./pan", "-E", "-w22"], cwd=folder, capture_output=True, text=True, check=False
    ).stdout


def test_the_rules_keep_the_promise(tmp_path):
    output = check(tmp_path)
    assert "errors: 0" in output
    assert "Search not completed" not in output
    assert "too small" not in output
    assert "(0 of " in output, "part of the model was never reached"


@pytest.mark.parametrize(
    ("twin", "fault"),
    [
        ("OPENS_ON_ANY_SEQ", LOSES),
        ("RESENDS_AFTER_UNKNOWN", REPEATS),
        ("KEEPS_EARLY_FRAMES", REPEATS),
        ("TICKET_TAKEN_TWICE", REPEATS),
        ("DATA_BEFORE_ACK", REPEATS),
        ("RESET_CLEARS_NONCES", REPEATS),
        ("RESET_CLEARS_TICKETS", REPEATS),
        ("NO_UNKNOWN", STALLS),
        ("DUPLICATE_UNANSWERED", STALLS),
    ],
)
def test_a_broken_twin_fails(tmp_path, twin, fault):
    only_safety = [] if fault == STALLS else ["ENDLESS_STORM"]
    first_line = check(tmp_path, f"BROKEN_{twin}", *only_safety).splitlines()[0]
    assert "assertion violated" in first_line
    assert fault in first_line

"""docs/interface.md against the generated endpoint."""

import re
from pathlib import Path

from farfifo.config import Config
from farfifo.flow.generate import generate
from farfifo.hdl.endpoint import COUNTERS
from farfifo.wire import FailReason

PAGE = (Path(__file__).parents[2] / "docs" / "interface.md").read_text()


def section(title):
    return PAGE.split(f"## {title}\n")[1].split("\n## ")[0]


def test_the_page_lists_every_port_with_its_width():
    port_column = " ".join(row.split("|")[2] for row in section("Ports").splitlines() if row.startswith("|"))
    listed = {name: int(top or 0) + 1 for name, top in re.findall(r"`(\w+)(?:\[(\d+):0\])?`", port_column)}
    assert listed == {port.name: port.width for port in generate(Config()).ports}


def test_the_page_lists_every_counter_at_its_address():
    rows = re.findall(r"^\| (\d+) \| `(\w+)` \|", section("Counters"), re.MULTILINE)
    assert [(int(address), name) for address, name in rows] == list(enumerate(COUNTERS))


def test_the_page_lists_every_reason_to_fail():
    assert [int(n) for n in re.findall(r"^\| (\d) \|", section("The promise"), re.MULTILINE)] == list(
        FailReason
    )

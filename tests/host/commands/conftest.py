"""Every test here has a network namespace and a folder of its own."""

from random import Random

import pytest

from tests.host.namespace import namespace


@pytest.fixture
def net(tmp_path):
    with namespace(tmp_path) as made:
        yield made


@pytest.fixture
def data(tmp_path):
    """The contents of the file `in`."""
    contents = Random(0).randbytes(300_001)
    (tmp_path / "in").write_bytes(contents)
    return contents

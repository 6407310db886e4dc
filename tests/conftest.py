"""Fixtures for every test."""

import pytest

from farfifo.sim.cosim import BACKENDS, Simulator


@pytest.fixture(params=BACKENDS)
def simulator(request):
    """Runs a test twice: on MyHDL's simulator, and on the generated Verilog under Icarus."""
    with Simulator(request.param) as instance:
        yield instance


@pytest.fixture
def icarus():
    """For a bench that is too slow to run both ways: the generated Verilog alone."""
    with Simulator("icarus") as instance:
        yield instance

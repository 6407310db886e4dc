"""Fixtures for every test."""

import pytest

from farfifo.sim.cosim import BACKENDS, Simulator


def pytest_addoption(parser):
    parser.addoption("--simulator", choices=BACKENDS, help="run the benches on this simulator alone")


def pytest_generate_tests(metafunc):
    if "simulator" in metafunc.fixturenames and not any(
        "simulator" in mark.args[0] for mark in metafunc.definition.iter_markers("parametrize")
    ):
        chosen = metafunc.config.getoption("simulator")
        metafunc.parametrize("simulator", [chosen] if chosen else ["myhdl", "icarus"], indirect=True)


@pytest.fixture
def simulator(request):
    """Runs a test twice: on MyHDL's simulator, and on the generated Verilog under Icarus."""
    with Simulator(request.param) as instance:
        yield instance


@pytest.fixture
def icarus(request):
    """For a bench that is too slow to run both ways: the generated HDL alone."""
    with Simulator(request.config.getoption("simulator") or "icarus") as instance:
        yield instance

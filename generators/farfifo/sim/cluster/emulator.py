"""Virtual boards: test nodes under Verilator, on a switch that this machine can reach."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from ipaddress import IPv4Address, IPv4Interface
from pathlib import Path

from farfifo.config import Config
from farfifo.errors import UserError
from farfifo.flow.convert import Design
from farfifo.sim.cluster.build import verilog
from farfifo.sim.cluster.shared import OUTSIDE
from farfifo.sim.cluster.testbed import Testbed, mac_address
from farfifo.sim.cluster.uplinks import Loopback, Tap, Uplink
from farfifo.sim.scenario import Scenario
from farfifo.yamlfile import validate

TEST_NODE = "farfifo.hdl.node"

_BOARD_PORTS = (
    "clk rst xgmii_txd xgmii_txc xgmii_rxd xgmii_rxc mac_addr ip_addr netmask gateway controller".split()
)
_STEP_CLOCKS = 256
_START_CLOCKS = 4096
_DOZE_SECONDS = 0.01
_QUIET_TIMEOUTS = 100
"""After this long without a frame no timer is waiting, and the boards may run slowly to spare the processor."""


def emulate(
    config: Config,
    nodes: int,
    first: IPv4Interface,
    controller: IPv4Address,
    *,
    design: Path | None = None,
    tap: str | None = None,
    loss: float = 0,
    seed: int = 1,
    threads: int | None = None,
    ready: Callable[[], object] = lambda: None,
) -> None:
    """Runs `nodes` boards at consecutive addresses until it is interrupted.

    `design` replaces the test node: a MyHDL file with `ports(config)` and a block named as the file.
    """
    addresses = [str(first.ip + node) for node in range(nodes)]
    if not tap and not (first.is_loopback and controller.is_loopback):
        raise UserError(f"without --tap, addresses must start with 127, unlike {first.ip} or {controller}")
    if not tap and config.encapsulation != "udp":
        raise UserError(f"encapsulation is {config.encapsulation}, but must be udp without --tap")
    if controller not in first.network or str(controller) in addresses:
        raise UserError(f"the controller is {controller}, but must be in {first.network} and not be a node")
    with ExitStack() as stack:
        scenario = _scenario(config, addresses, first.network.prefixlen, loss, seed)
        macs = {address: mac_address(IPv4Address(address)) for address in addresses}
        uplink = Tap(stack, tap) if tap else Loopback(stack, macs, config.udp_port)
        board = _convert(design, config) if design else verilog(config, TEST_NODE)
        testbed = stack.enter_context(Testbed(scenario, lambda _: board, threads))
        testbed.engine.settings.outside = True
        testbed.static_pins["controller"] = int(controller)
        for node in range(nodes):
            testbed.power_on(node)
        testbed.run_until(_START_CLOCKS)
        ready()
        _serve(testbed, uplink)


def _convert(path: Path, config: Config) -> Design:
    if path.suffix != ".py" or not path.is_file() or not path.stem.isidentifier():
        raise UserError(f"the design is {path}, but must be a Python file that can be imported")
    sys.path.insert(0, str(path.resolve().parent))
    module = import_module(path.stem)
    if not hasattr(module, "ports") or not hasattr(module, path.stem):
        raise UserError(f"{module.__file__} must define ports(config) and a block named {path.stem}")
    design = verilog(config, path.stem)
    names = [port.name for port in design.ports]
    if missing := [name for name in _BOARD_PORTS if name not in names]:
        raise UserError(f"{path} lacks the ports {', '.join(missing)}")
    if "user_clk" in names:
        raise UserError(f"{path} has a port user_clk, but a virtual board has only clk")
    return design


def _scenario(config: Config, addresses: list[str], prefix: int, loss: float, seed: int) -> Scenario:
    settings = {
        "seed": seed,
        "nodes": len(addresses),
        "config": config,
        "boards": [{"nodes": [node], "address": address} for node, address in enumerate(addresses)],
        "network": {"prefix": prefix, "delay_us": 1},
        "faults": {"loss": loss},
        "traffic": [],
    }
    return validate(Scenario, settings, "emulate")


def _serve(testbed: Testbed, uplink: Uplink) -> None:
    engine = testbed.engine
    quiet_clocks = testbed.clocks(_QUIET_TIMEOUTS * testbed.scenario.config.timeout_us)
    frames, doze_from = 0, 0
    while True:
        for frame in uplink.receive(_DOZE_SECONDS if testbed.clock >= doze_from else 0):
            engine.put_frame(OUTSIDE, frame)
        testbed.run_until(testbed.clock + _STEP_CLOCKS)
        for _, frame in engine.frames(captured=False):
            uplink.send(frame)
        if engine.totals.frames != frames:
            frames, doze_from = engine.totals.frames, testbed.clock + quiet_clocks

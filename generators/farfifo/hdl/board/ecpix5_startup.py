"""The ECPIX-5's start-up: the Ethernet PHY's reset, then the node."""

from myhdl import block

from farfifo.config import Config
from farfifo.hdl.board.sequencer import STEP_BITS, Step, sequencer
from farfifo.hdl.lib.signals import Instances, Wire, bit, word


def ports(config: Config) -> dict[str, object]:
    """`config.clock_mhz` is the rate of `clk`, which must run from power-up."""
    outputs = {name: bit() for name in ("phy_reset_n", "go")}
    return {
        "clk": bit(),
        "released": bit(),
        "locked": bit(),
        **outputs,
        "step": word(STEP_BITS),
        "config": config,
    }


@block
def ecpix5_startup(
    clk: Wire, released: Wire, locked: Wire, phy_reset_n: Wire, go: Wire, step: Wire, config: Config
) -> Instances:
    """`released` is the reset button's state, and `locked` the PLL's."""
    steps = [
        Step("reset the PHY", us=10_000, until=released),
        Step("wait for the PLL", us=100, high=[phy_reset_n], until=locked),
        Step("run", us=0, high=[go]),
    ]
    return sequencer(clk, step, steps, config.clock_mhz)

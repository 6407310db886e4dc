"""A delay line."""

from myhdl import always, block

from farfifo.hdl.lib.signals import Instances, Wire, bit


@block
def delay(clk: Wire, rst: Wire, pulse: Wire, later: Wire, clocks: int) -> Instances:
    """`later` is `pulse`, `clocks` clocks on."""
    between = later if clocks == 1 else bit()

    @always(clk.posedge)
    def step() -> None:
        between.next = pulse and not rst

    return step if clocks == 1 else (step, delay(clk, rst, between, later, clocks - 1))

"""Resets both sides of a clock crossing from either."""

from myhdl import always, block

from farfifo.hdl.lib.signals import Instances, Wire, bit
from farfifo.hdl.lib.synchroniser import synchroniser

HOLD_CYCLES = 8


@block
def reset_bridge(
    clk: Wire, rst: Wire, user_clk: Wire, user_rst: Wire, net_reset: Wire, user_reset: Wire
) -> Instances:
    """Either input, held for `HOLD_CYCLES` of the slower clock, raises both outputs with an overlap.

    `rst` and `net_reset` belong to `clk`, the other two to `user_clk`. The outputs are registers, and
    `user_reset` is the last to fall. There is no feedback, so one reset also flushes any power-up state.
    """
    user_asks = bit()
    user_asked = bit()
    net_in_reset = bit()

    @always(clk.posedge)
    def net_side() -> None:
        net_reset.next = rst or user_asked

    @always(user_clk.posedge)
    def user_side() -> None:
        user_asks.next = user_rst
        user_reset.next = user_rst or net_in_reset

    to_net = synchroniser(clk, user_asks, user_asked)
    to_user = synchroniser(user_clk, net_reset, net_in_reset)
    return net_side, user_side, to_net, to_user

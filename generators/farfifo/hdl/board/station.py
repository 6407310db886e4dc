"""The design on every board: the test node, with its reset, its address and its LEDs."""

from myhdl import always, block

from farfifo.config import Config
from farfifo.hdl.board.address import address
from farfifo.hdl.board.from_outside import from_outside
from farfifo.hdl.board.status_leds import status_leds
from farfifo.hdl.interfaces import Xgmii
from farfifo.hdl.lib.signals import Instances, Wire, bit, word
from farfifo.hdl.node import node


def ports(config: Config) -> dict[str, object]:
    """The station as a module of its own."""
    addresses = {name: word(32) for name in ("base_addr", "netmask", "gateway", "controller")}
    signals = {"clk": bit(), "go": bit(), "rst": bit(True), "xgmii": Xgmii(), "offset": word(8)}
    return {**signals, **addresses, "leds": word(3), "config": config}


@block
def station(
    clk: Wire,
    go: Wire,
    rst: Wire,
    xgmii: Xgmii,
    offset: Wire,
    base_addr: Wire,
    netmask: Wire,
    gateway: Wire,
    controller: Wire,
    leds: Wire,
    config: Config,
) -> Instances:
    """Runs while `go`, from any clock, is high. `rst` is an output, for the PHY. See `address` and `status_leds`."""
    going, link_up, running, activity, fault = (bit() for _ in range(5))
    ip_addr, mac_addr = word(32), word(48)

    @always(clk.posedge)
    def hold() -> None:
        rst.next = not going

    return (
        from_outside(clk, go, going),
        hold,
        address(clk, rst, base_addr, offset, ip_addr, mac_addr),
        node(
            clk,
            rst,
            xgmii,
            mac_addr,
            ip_addr,
            netmask,
            gateway,
            controller,
            link_up,
            running,
            activity,
            fault,
            config,
        ),
        status_leds(clk, running, link_up, activity, fault, leds, config.clock_mhz),
    )

"""The endpoint with the AXI4-Stream interface."""

from myhdl import always_comb, block

from farfifo.config import Config
from farfifo.hdl import endpoint
from farfifo.hdl.axis.axis_pieces import axis_pieces
from farfifo.hdl.axis.axis_rx import axis_rx
from farfifo.hdl.axis.axis_tx import axis_tx
from farfifo.hdl.axis.interfaces import AxisIn, AxisOut, Pieces
from farfifo.hdl.interfaces import FailStream, Xgmii
from farfifo.hdl.lib.signals import Instances, Wire, bit
from farfifo.hdl.transport import NetworkSide, UserSide, transport


def ports(config: Config) -> dict[str, object]:
    """The FIFO endpoint's ports, with streams in place of its two queues."""
    streams = {"tx": ("s_axis", AxisIn()), "rx": ("m_axis", AxisOut())}
    return dict(streams.get(name, (name, port)) for name, port in endpoint.ports(config).items())


@block
def axis_endpoint(
    clk: Wire,
    rst: Wire,
    xgmii: Xgmii,
    mac_addr: Wire,
    ip_addr: Wire,
    netmask: Wire,
    gateway: Wire,
    user_clk: Wire,
    user_rst: Wire,
    s_axis: AxisIn,
    m_axis: AxisOut,
    fail: FailStream,
    rx_fresh: Wire,
    tx_idle: Wire,
    running: Wire,
    link_up: Wire,
    stat_addr: Wire,
    stat_data: Wire,
    config: Config,
) -> Instances:
    """The ports are those of docs/axis.md."""
    if config.interface != "axis":
        raise ValueError(f"interface is {config.interface!r}, but an axis_endpoint needs 'axis'")
    network, user = NetworkSide(), UserSide(config)
    vars(network).update(
        clk=clk, rst=rst, xgmii=xgmii, link_up=link_up, stat_addr=stat_addr, stat_data=stat_data
    )
    vars(network.identity).update(mac_addr=mac_addr, ip_addr=ip_addr, netmask=netmask, gateway=gateway)
    vars(user).update(clk=user_clk, rst=user_rst, fail=fail, running=running)
    pieces, stored_none = Pieces(), bit()

    @always_comb
    def report() -> None:
        tx_idle.next = user.tx_idle and stored_none and not pieces.valid

    return (
        axis_pieces(user_clk, user_rst, running, s_axis, pieces),
        axis_tx(user_clk, running, pieces, user.tx, stored_none, config),
        transport(network, user, config),
        axis_rx(user_clk, user_rst, running, user.rx, m_axis, rx_fresh, config),
        report,
    )

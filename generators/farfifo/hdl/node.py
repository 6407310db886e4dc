"""The test node: the design on every board, and in `farfifo emulate`."""

from myhdl import always, block

from farfifo.config import Config
from farfifo.hdl.endpoint import COUNTERS, endpoint
from farfifo.hdl.interfaces import Xgmii
from farfifo.hdl.lib.signals import Instances, Wire, bit, word
from farfifo.hdl.testnode.interfaces import CounterPort, Queues
from farfifo.hdl.testnode.tester import tester


def ports(config: Config) -> dict[str, object]:
    """Fresh arguments for `node`."""
    return {
        **{name: bit() for name in ("clk", "rst", "link_up", "running", "activity", "fault")},
        **{name: word(32) for name in ("ip_addr", "netmask", "gateway", "controller")},
        "mac_addr": word(48),
        "xgmii": Xgmii(),
        "config": config,
    }


@block
def node(
    clk: Wire,
    rst: Wire,
    xgmii: Xgmii,
    mac_addr: Wire,
    ip_addr: Wire,
    netmask: Wire,
    gateway: Wire,
    controller: Wire,
    link_up: Wire,
    running: Wire,
    activity: Wire,
    fault: Wire,
    config: Config,
) -> Instances:
    """An endpoint with echo, a traffic generator and a checker, on one clock. See `farfifo.control`.

    It obeys only `controller`, a static address. `activity` pulses for each message received, and `fault`
    rises when traffic fails or is found wrong, until the next `SOURCE` command.
    `config.interface` is ignored.
    """
    queues, stats = Queues(), CounterPort(len(COUNTERS))
    stopped = bit(True)

    @always(clk.posedge)
    def follow() -> None:
        stopped.next = rst or not running

    return (
        follow,
        endpoint(
            clk=clk,
            rst=rst,
            xgmii=xgmii,
            mac_addr=mac_addr,
            ip_addr=ip_addr,
            netmask=netmask,
            gateway=gateway,
            user_clk=clk,
            user_rst=rst,
            tx=queues.tx,
            rx=queues.rx,
            fail=queues.fail,
            rx_fresh=bit(),
            tx_idle=queues.tx_idle,
            running=running,
            link_up=link_up,
            stat_addr=stats.address,
            stat_data=stats.data,
            config=config.model_copy(update={"interface": "fifo"}),
        ),
        tester(clk, stopped, controller, queues, stats, activity, fault, config),
    )

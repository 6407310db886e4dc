"""A data-acquisition board: an event source on an AXI4-Stream endpoint."""

from myhdl import always, always_comb, block, concat

from farfifo.hdl.axis import axis_endpoint
from farfifo.hdl.interfaces import Xgmii
from farfifo.hdl.lib.signals import bit, word


def ports(config):
    """Fresh arguments for `digitiser`."""
    addresses = {name: word(32) for name in ("ip_addr", "netmask", "gateway", "controller")}
    return {"clk": bit(), "rst": bit(), "xgmii": Xgmii(), "mac_addr": word(48), **addresses, "config": config}


@block
def digitiser(clk, rst, xgmii, mac_addr, ip_addr, netmask, gateway, controller, config):
    """Sends its events to `controller`, each as one packet, however long."""
    config = config.model_copy(update={"interface": "axis"})
    pins = axis_endpoint.ports(config)
    pins.update(clk=clk, rst=rst, user_clk=clk, user_rst=rst, xgmii=xgmii)
    pins.update(mac_addr=mac_addr, ip_addr=ip_addr, netmask=netmask, gateway=gateway)
    fail, stat_addr = pins["fail"], pins["stat_addr"]

    @always(clk.posedge)
    def tie_off():
        # The recorder sees lost events by their numbers.
        fail.ready.next = True
        stat_addr.next = 0

    source = events(clk, pins["running"], controller, pins["m_axis"], pins["s_axis"])
    return axis_endpoint.axis_endpoint(**pins), source, tie_off


@block
def events(clk, running, controller, requests, packets):
    """A request is one word: how many events in its high half, and how many words in each in its low half.

    In place of samples, a word holds its event's number and its own. Events carry their request's info.
    """
    last_event, last_index, event, index = (word(32) for _ in range(4))

    @always_comb
    def show():
        requests.tready.next = not packets.tvalid
        packets.tdata.next = concat(event, index)
        packets.tkeep.next = 0xFF
        packets.tlast.next = index == last_index
        packets.tdest.next = controller

    @always(clk.posedge)
    def step():
        if not packets.tvalid:
            packets.tvalid.next = requests.tvalid and requests.tid == controller
            packets.tuser.next = requests.tuser
            last_event.next = requests.tdata[64:32] - 1
            last_index.next = requests.tdata[32:0] - 1
            event.next = 0
            index.next = 0
        elif packets.tready:
            index.next = index + 1
            if packets.tlast:
                index.next = 0
                event.next = event + 1
                packets.tvalid.next = event != last_event
        if not running:
            packets.tvalid.next = False

    return show, step

"""Every signal of the endpoint changes clock through a synchroniser or a FIFO's RAM."""

import pytest
from myhdl import always, always_comb, block

from farfifo.config import Config
from farfifo.flow.convert import convert
from farfifo.flow.generate import generate
from farfifo.formal.netlist_crossings import find_routes
from farfifo.hdl.lib.signals import bit, word
from farfifo.hdl.lib.synchroniser import synchroniser

STATIC_OR_CLOCK = ("clk", "user_clk", "mac_addr", "ip_addr", "netmask", "gateway")
ON_THE_NETWORK_CLOCK = ("rst", "xgmii_", "link_up", "stat_")


@pytest.mark.parametrize("interface", ["fifo", "axis"])
def test_the_endpoint_crosses_only_safely_and_its_constraints_name_each_crossing(interface, tmp_path):
    design = generate(Config(interface=interface, peers=4, tx_blocks=4, rx_blocks=4))
    clocks = {
        port.name: "clk" if port.name.startswith(ON_THE_NETWORK_CLOCK) else "user_clk"
        for port in design.ports
        if port.name not in STATIC_OR_CLOCK
    }
    routes = find_routes(design, clocks, tmp_path)
    assert [route for route in routes if route.through == "logic"] == []
    assert {route.through for route in routes} == {"synchroniser", "fifo"}
    constrained = {target for crossing in design.crossings for target in crossing.targets}
    assert {route.target for route in routes if route.through == "synchroniser"} <= constrained


@block
def crossing(near, far, given, out, fault):
    held, gated, late, seen = bit(), bit(), bit(), bit()
    cells = [word(1) for _ in range(2)]

    @always(near.posedge)
    def launch():
        held.next = given
        cells[held].next = given

    @always_comb
    def gate():
        gated.next = held and not given

    picked = {"no synchroniser": held, "an input": given}.get(fault, seen)

    @always(far.posedge)
    def capture():
        late.next = picked

    @always(far.posedge)
    def read():
        late.next = cells[seen] == 1

    shown = held if fault == "an output" else late

    @always_comb
    def show():
        out.next = shown

    crosser = synchroniser(far, gated if fault == "logic before the synchroniser" else held, seen)
    return launch, gate, crosser, read if fault == "a plain RAM" else capture, show


@pytest.mark.parametrize(
    "fault",
    [None, "no synchroniser", "an input", "an output", "logic before the synchroniser", "a plain RAM"],
)
def test_each_kind_of_unsafe_crossing_is_found(fault, tmp_path):
    design = convert(crossing, {"near": bit(), "far": bit(), "given": bit(), "out": bit(), "fault": fault})
    routes = find_routes(design, {"given": "near", "out": "far"}, tmp_path)
    assert any(route.through == "logic" for route in routes) == bool(fault)

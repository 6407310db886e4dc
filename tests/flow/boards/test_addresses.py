"""The addresses that a board may be built with."""

import pytest

from farfifo.errors import UserError
from farfifo.flow.boards.addresses import verilog_addresses

GOOD = {"ip_addr": "10.0.0.10", "netmask": "255.255.255.0", "gateway": "0.0.0.0", "controller": "10.0.0.1"}


def test_dotted_addresses_become_literals():
    routed = {"ip_addr": "192.168.1.239", "gateway": "192.168.1.1", "controller": "172.16.0.9"}
    assert verilog_addresses(GOOD | routed, 16) == {
        "ip_addr": "32'hC0A801EF",
        "netmask": "32'hFFFFFF00",
        "gateway": "32'hC0A80101",
        "controller": "32'hAC100009",
    }


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("ip_addr", "10.0.0"),
        ("ip_addr", "10.0.0.10; exit"),
        ("ip_addr", "224.0.0.10"),
        ("ip_addr", "127.0.0.10"),
        ("ip_addr", "255.255.255.255"),
        ("ip_addr", "10.0.0.0"),
        ("ip_addr", "10.0.0.240"),
        ("netmask", "0.0.0.255"),
        ("netmask", "255.0.255.0"),
        ("gateway", "10.0.1.1"),
        ("gateway", "10.0.0.25"),
        ("controller", "10.0.0.10"),
        ("controller", "10.9.0.1"),
    ],
)
def test_an_unusable_address_is_named(key, value):
    with pytest.raises(UserError, match=f"^{key} is '?{value}"):
        verilog_addresses(GOOD | {key: value}, 16)


def test_the_switches_may_not_carry_out_of_the_last_byte():
    with pytest.raises(UserError, match="10.0.0.250 to 10.0.1.9"):
        verilog_addresses(GOOD | {"ip_addr": "10.0.0.250", "netmask": "255.255.0.0"}, 16)

"""The addresses that a board is built with: dotted on FuseSoC's command line, numbers in Verilog."""

from collections.abc import Mapping
from ipaddress import IPv4Address, IPv4Network

from farfifo.errors import UserError

NAMES = ("ip_addr", "netmask", "gateway", "controller")
_NONE = IPv4Address(0)


def verilog_addresses(texts: Mapping[str, object], count: int) -> dict[str, str]:
    """Each of `NAMES` as a Verilog literal, for a board that may take `count` addresses from `ip_addr` on."""
    addresses = {name: _parse(name, texts[name]) for name in NAMES}
    first, netmask, gateway, controller = addresses.values()
    hosts = ~int(netmask) & 0xFFFF_FFFF
    if hosts & (hosts + 1):
        raise UserError(f"netmask is {netmask}, but must be ones and then zeros, such as 255.255.255.0")
    subnet = IPv4Network((first, 32 - hosts.bit_length()), strict=False)
    if not 0 < first.packed[0] < 224 or first.is_loopback:
        raise UserError(f"ip_addr is {first}, but must be a host's address")
    last = first + count - 1
    span = f"{first} to {last}" if count > 1 else str(first)
    # The switches are added to the last byte alone.
    if (
        not subnet.network_address < first <= last < subnet.broadcast_address
        or last.packed[2] != first.packed[2]
    ):
        raise UserError(f"ip_addr is {first}, but this board takes {span}: hosts of {subnet}, within one /24")
    for name, other in ("gateway", gateway), ("controller", controller):
        if first <= other <= last:
            raise UserError(f"{name} is {other}, but the board itself takes {span}")
    if gateway != _NONE and gateway not in subnet:
        raise UserError(f"gateway is {gateway}, but must be in {subnet}, or 0.0.0.0 for none")
    if controller != _NONE and controller not in subnet and gateway == _NONE:
        raise UserError(f"controller is {controller}, but must be in {subnet} when there is no gateway")
    return {name: f"32'h{int(address):08X}" for name, address in addresses.items()}


def _parse(name: str, text: object) -> IPv4Address:
    try:
        return IPv4Address(str(text))
    except ValueError as error:
        raise UserError(f"{name} is {text!r}, but must be a dotted IPv4 address") from error

"""Frames built by scapy and zlib, so that the hardware is not judged by its own tables."""

import struct
import zlib
from dataclasses import dataclass
from ipaddress import IPv4Address

from scapy.layers.inet import ICMP, IP, UDP
from scapy.layers.l2 import ARP, Ether

BROADCAST = "ff:ff:ff:ff:ff:ff"
NO_MAC = "00:00:00:00:00:00"
DATA_KINDS = (1, 9)
CONTROL_KINDS = (2, 3, 4, 5, 6, 7, 8)


@dataclass(frozen=True)
class Host:
    mac: str
    ip: str

    @property
    def numbers(self):
        return {"mac": int(self.mac.replace(":", ""), 16), "ip": int(IPv4Address(self.ip))}


US = Host("02:a1:b2:c3:d4:e5", "192.168.200.202")
PEER = Host("06:5f:4e:3d:2c:1b", "192.168.200.201")
NETMASK, GATEWAY = "255.255.255.0", "192.168.200.1"


def padded(packet, filler=b"\0"):
    return bytes(packet).ljust(60, filler)


def message(payload, info=0, flags=0, address=0, filler=b"\0", length=None):
    """A message's header word and payload words."""
    length = len(payload) if length is None else length
    words = payload.ljust(-(-len(payload) // 8) * 8, filler)
    return struct.pack("<IHH", address, flags << 14 | length, info) + words


def header(kind, seq=0, stamp=0, epoch=0, extra=0, messages=b"", version=3):
    """What lies between UDP or IP and the trailer."""
    start = struct.pack(">IHI", version << 28 | kind << 24 | seq, stamp, epoch)
    return start + (messages[4:] if messages else struct.pack(">I", extra))


def trailer(source, destination, body):
    return struct.pack("<I", zlib.crc32(IPv4Address(source).packed + IPv4Address(destination).packed + body))


def _datagram(source, to, fields):
    fields = {"src": source.ip, "dst": to.ip, "flags": "DF", "ttl": 64, "id": 0} | fields
    return Ether(src=source.mac, dst=to.mac) / IP(**fields)


def carry(config, payload, source=PEER, to=US, udp=None, **ip):
    """`payload` in the configured encapsulation."""
    if config.encapsulation == "ip":
        return _datagram(source, to, {"proto": 253} | ip) / payload
    fields = {"sport": config.udp_port, "dport": config.udp_port, "chksum": 0} | (udp or {})
    return _datagram(source, to, ip) / UDP(**fields) / payload


def farfifo(config, body, source=PEER, to=US, **fields):
    return carry(config, body + trailer(source.ip, to.ip, body), source, to, **fields)


def ping(data=b"", source=PEER, to=US, icmp=None, **ip):
    return _datagram(source, to, ip) / ICMP(**{"type": 8, "id": 0x1234, "seq": 1} | (icmp or {})) / data


def pong(data=b"", asker=PEER, icmp=None):
    return padded(ping(data, US, asker, {"type": 0} | (icmp or {})))


def who_has(target=US.ip, source=PEER, **fields):
    fields = {"op": 1, "hwsrc": source.mac, "psrc": source.ip, "hwdst": NO_MAC, "pdst": target} | fields
    return Ether(src=source.mac, dst=BROADCAST) / ARP(**fields)


def is_at(source=US, to=PEER):
    return Ether(src=source.mac, dst=to.mac) / ARP(
        op=2, hwsrc=source.mac, psrc=source.ip, hwdst=to.mac, pdst=to.ip
    )


def queue_words(messages, source=PEER):
    """What the receive queue shows for `messages`, given as (payload, info, flags)."""
    words = []
    for payload, info, flags in messages:
        data = message(payload, info, flags, source.numbers["ip"])
        found = [value for (value,) in struct.iter_unpack("<Q", data)]
        words += [found[0] | 1 << 64, *found[1:]]
    return words

"""Two ways to join the simulated switch to this machine."""

import errno
import fcntl
import os
import select
import selectors
import socket
import struct
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from ipaddress import IPv4Address
from typing import Protocol

from farfifo.errors import UserError
from farfifo.sim.cluster import packets

_BURST = 256
"""Most frames taken from one socket at a time, so that a flood cannot stop the clock."""

_LONGEST_DATAGRAM = 65507
_SOCKET_BUFFER = 1 << 22
_HOST_MAC = 0x02FD_0000_0001
_TUNSETIFF, _IFF_TAP, _IFF_NO_PI = 0x400454CA, 0x0002, 0x1000
_LONGEST_DEVICE_NAME = 15


class Uplink(Protocol):
    """Carries Ethernet frames, without their FCS."""

    def send(self, frame: bytes) -> None:
        """Passes on a frame from the nodes."""

    def receive(self, wait_seconds: float) -> Iterator[bytes]:
        """The frames for the nodes that have come, or that come within the wait."""


class Loopback:
    """A UDP socket at each node's address. It answers the nodes' ARP on behalf of every other address."""

    def __init__(self, stack: ExitStack, macs: Mapping[str, int], port: int) -> None:
        self._macs = macs
        self._sockets: dict[str, socket.socket] = {}
        self._answers: list[bytes] = []
        self._selector = stack.enter_context(selectors.DefaultSelector())
        for address in macs:
            own = self._sockets[address] = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            own.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _SOCKET_BUFFER)
            own.setblocking(False)
            try:
                own.bind((address, port))
            except OSError as error:
                raise UserError(f"cannot put a node at {address}:{port}: {error.strerror}") from error
            self._selector.register(own, selectors.EVENT_READ, (address, port))

    def send(self, frame: bytes) -> None:
        if question := packets.arp_question(frame):
            mac, asker, wanted = question
            if str(IPv4Address(wanted)) not in self._macs:
                self._answers.append(packets.arp(packets.ARP_REPLY, _HOST_MAC, wanted, mac, asker))
        elif datagram := packets.Datagram.parse(frame):
            with suppress(BlockingIOError):
                self._sockets[datagram.source[0]].sendto(datagram.payload, datagram.destination)

    def receive(self, wait_seconds: float) -> Iterator[bytes]:
        yield from self._answers
        self._answers.clear()
        for key, _ in self._selector.select(wait_seconds):
            address = key.data[0]
            with suppress(BlockingIOError):
                for _ in range(_BURST):
                    payload, source = self._sockets[address].recvfrom(_LONGEST_DATAGRAM)
                    yield packets.Datagram(source, key.data, payload).frame(_HOST_MAC, self._macs[address])


class Tap:
    """A Linux TAP device, which is made if it does not exist."""

    def __init__(self, stack: ExitStack, name: str) -> None:
        if not 0 < len(name.encode()) <= _LONGEST_DEVICE_NAME:
            raise UserError(f"--tap is {name!r}, but must have 1 to {_LONGEST_DEVICE_NAME} characters")
        try:
            self._device = os.open("/dev/net/tun", os.O_RDWR | os.O_NONBLOCK)
            stack.callback(os.close, self._device)
            fcntl.ioctl(
                self._device, _TUNSETIFF, struct.pack("16sH22x", name.encode(), _IFF_TAP | _IFF_NO_PI)
            )
        except OSError as error:
            raise UserError(
                f"cannot open the TAP device {name}: {error.strerror}. "
                f"Root can make one for you: ip tuntap add {name} mode tap user $USER"
            ) from error

    def send(self, frame: bytes) -> None:
        try:
            os.write(self._device, frame)
        except OSError as error:
            if error.errno != errno.EIO:  # the device is down, and loses frames as a loose cable would
                raise

    def receive(self, wait_seconds: float) -> Iterator[bytes]:
        select.select([self._device], [], [], wait_seconds)
        with suppress(BlockingIOError):
            for _ in range(_BURST):
                yield os.read(self._device, _LONGEST_DATAGRAM)

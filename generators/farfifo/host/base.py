"""What the blocking and the asyncio interface share."""

from typing import TypeVar

from farfifo.errors import UserError
from farfifo.host.messages import Batch, Message, SendError
from farfifo.host.settings import Settings
from farfifo.host.transport import Transport

Taken = TypeVar("Taken", Message, Batch)


class BaseHost:
    """A peer at one of this machine's IPv4 addresses."""

    def __init__(self, address: str, settings: Settings | None) -> None:
        self.settings = settings or Settings()
        self._transport = Transport(address, self.settings)
        self._engine = self._transport.engine
        self._closed = False
        self.address = self._engine.address

    @property
    def counters(self) -> dict[str, int]:
        """Frames, resends, and each reason for a drop. One that is absent is 0."""
        return dict(self._engine.counters)

    @property
    def last_error(self) -> str:
        """Why the kernel last refused to send a frame, if it has."""
        return self._transport.last_error

    def _check_usable(self) -> None:
        if self._closed:
            raise UserError("the host is closed")
        if self._transport.offload_refused:
            raise UserError(
                "the network interface cannot split UDP datagrams: use offload=False or --no-offload"
            )

    def _raise_failures(self) -> None:
        if failures := self._engine.take_failures():
            raise SendError(failures[0].address, failures[0].reason, failures)

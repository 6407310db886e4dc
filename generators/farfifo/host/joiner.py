"""Joins one sender's messages into packets."""

from collections import Counter
from collections.abc import Iterable

from farfifo.host.messages import Message


class Joiner:
    """Never lets a packet that lost its start or its end pass as whole. `busy`: plain messages need it too."""

    def __init__(self, join_bytes: int, counters: Counter[str]) -> None:
        self.busy = True
        self._join_bytes, self._counters = join_bytes, counters
        self._fresh = True
        self._pieces: list[bytes] = []
        self._size = 0
        self._inside = self._partly_delivered = False

    def restart(self) -> None:
        """A new connection begins."""
        self._cut()
        self._fresh = self.busy = True

    def _cut(self) -> None:
        if self._inside:
            self._counters["cut_packets"] += 1
        self._pieces, self._size = [], 0
        self._inside = self._partly_delivered = False

    def extend(self, piece: bytes) -> bool:
        """The quick way for a piece from the middle of a packet. False if it needs `join`."""
        size = self._size + len(piece)
        if not (piece and self._inside) or size > self._join_bytes:
            return False
        self._pieces.append(piece)
        self._size = size
        return True

    def join(self, pieces: Iterable[Message]) -> list[Message]:
        """What these messages complete."""
        complete = []
        for address, data, info, _, more, continued in pieces:
            if not continued:
                self._cut()
            elif not self._inside:
                self._counters["cut_packets"] += not more
                continue
            self._inside = more
            self._pieces.append(data)
            self._size += len(data)
            if not more or self._size > self._join_bytes:
                whole = b"".join(self._pieces)
                complete.append(Message(address, whole, info, self._fresh, more, self._partly_delivered))
                self._pieces, self._size, self._fresh, self._partly_delivered = [], 0, False, more
        self.busy = self._fresh or self._inside
        return complete

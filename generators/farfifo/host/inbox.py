"""The blocks that all receivers share."""

from collections import deque

from farfifo.host.messages import Batch, Message


class Inbox:
    """Unread messages, and how many more frames may come. Beyond those, it holds one batch that is being read."""

    def __init__(self, blocks: int) -> None:
        self.batch = Batch()
        self.blocks = blocks
        self.filled = 0
        self.early = 0
        self._reading: deque[Message] = deque()

    @property
    def free(self) -> int:
        """Blocks that are neither filled nor hold an early frame. A joined packet can overdraw them."""
        return self.blocks - self.filled - self.early

    def __bool__(self) -> bool:
        return bool(self._reading or self.filled)

    def take_one(self) -> Message:
        """The oldest message. There must be one."""
        if not self._reading:
            self._reading.extend(self.take_batch())
        return self._reading.popleft()

    def take_batch(self) -> Batch:
        """The oldest messages."""
        batch = Batch()
        while self._reading:
            batch.append(self._reading.popleft())
        if not batch:
            batch, self.batch, self.filled = self.batch, batch, 0
        return batch

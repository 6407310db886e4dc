"""Ethernet frames between the MAC and its client: from the destination address up to, but without, the FCS."""

from farfifo.hdl.lib.signals import Stream, bit, word


class TxFrames(Stream):
    """Frames to send, each at least 60 bytes, byte 0 in bits 7:0.

    Once a frame's first word has moved, one word moves on every clock up to `last`, in which the top `empty`
    bytes are unused and zero.
    """

    def __init__(self) -> None:
        super().__init__(64)
        self.last = bit()
        self.empty = word(3)


class RxFrames:
    """Frames as they arrive, one word on every clock from the first to `last`. They cannot wait.

    The top `empty` bytes of the last word are not the frame's. `done` pulses once per frame, a fixed number of
    clocks after `last`, with `good` high if the FCS and the length are right and the frame is no PAUSE.
    """

    def __init__(self) -> None:
        self.valid = bit()
        self.data = word(64)
        self.last = bit()
        self.empty = word(3)
        self.done = bit()
        self.good = bit()

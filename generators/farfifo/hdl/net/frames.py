"""Ethernet frames between the MAC and its client: from the destination address on, without the FCS."""

from farfifo.hdl.lib.counters import Source
from farfifo.hdl.lib.signals import Stream, bit, word

HEADER_BYTES = 14
FCS_BYTES = 4
SHORTEST_FRAME = 60


class TxFrames(Stream):
    """Frames to send, each at least 60 bytes, byte 0 in bits 7:0.

    Once a frame's first word has moved, one word moves on every clock up to `last`, in which the top `empty`
    bytes are unused and zero. `empty` is steady from the first word on.
    """

    def __init__(self) -> None:
        super().__init__(64)
        self.last = bit()
        self.empty = word(3)


class RxFrames:
    """Frames as they arrive, one word on every clock from the first to `last`. They cannot wait.

    The top `empty` bytes of the last word are not the frame's. `done` pulses once per frame, two clocks after
    `last`, with `good` high if the FCS and the length are right and the frame is no PAUSE. The next frame's
    first word comes with `done` at the earliest.
    """

    def __init__(self) -> None:
        self.valid = bit()
        self.data = word(64)
        self.last = bit()
        self.empty = word(3)
        self.done = bit()
        self.good = bit()


class MacEvents:
    """Two amounts of bytes, and pulses. Each frame gives exactly one of its direction's pulses."""

    def __init__(self) -> None:
        self.tx_frames = bit()
        self.tx_bytes = word(4)
        self.tx_link_down = bit()
        self.rx_frames = bit()
        self.rx_bytes = word(4)
        self.rx_pauses = bit()
        self.rx_bad_symbol = bit()
        self.rx_runts = bit()
        self.rx_giants = bit()
        self.rx_bad_fcs = bit()

    def sources(self) -> dict[str, Source]:
        """The events as `counters` takes them. Bytes include the FCS, and those of bad frames."""
        closer_than_whole_frames = {"tx_bytes": 1, "rx_bytes": 1, "rx_bad_symbol": 2, "rx_runts": 2}
        return {
            name: Source(signal, closer_than_whole_frames.get(name, 8)) for name, signal in vars(self).items()
        }

"""The bundles of signals inside the PHYs and towards the transceivers. Bit 0 is first on the line."""

from farfifo.hdl.interfaces import Xgmii
from farfifo.hdl.lib.signals import Wire, word

XAUI_LANES = 4


class Words:
    """One direction of a 64-bit XGMII: two columns of four characters."""

    def __init__(self, data: Wire = None, control: Wire = None) -> None:
        self.data = word(64) if data is None else data
        self.control = word(8) if control is None else control


def sent(xgmii: Xgmii) -> Words:
    """What the MAC sends."""
    return Words(xgmii.txd, xgmii.txc)


def received(xgmii: Xgmii) -> Words:
    """What the MAC receives."""
    return Words(xgmii.rxd, xgmii.rxc)


class Rgmii:
    """One clock of RGMII: bits 3:0 and bit 0 go with the rising edge, the rest with the falling edge after it."""

    def __init__(self) -> None:
        self.txd = word(8)
        self.tx_ctl = word(2)
        self.rxd = word(8)
        self.rx_ctl = word(2)


class Lanes:
    """Two code-groups of each XAUI lane, as bytes with a K flag. Lane n has bytes 2n and 2n + 1.

    `rx_error` marks a code-group that is not in the table or has the wrong disparity.
    """

    def __init__(self) -> None:
        self.txd = word(16 * XAUI_LANES)
        self.txk = word(2 * XAUI_LANES)
        self.rxd = word(16 * XAUI_LANES)
        self.rxk = word(2 * XAUI_LANES)
        self.rx_error = word(2 * XAUI_LANES)


class Lane:
    """One lane's part of either direction of `Lanes`."""

    def __init__(self) -> None:
        self.data = word(16)
        self.k = word(2)
        self.error = word(2)


class Blocks:
    """A 64b/66b block: the sync header, which is first on the line, and the payload."""

    def __init__(self) -> None:
        self.header = word(2)
        self.data = word(64)

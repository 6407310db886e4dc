"""One XAUI lane's synchronisation (IEEE 802.3 figure 48-7)."""

from myhdl import always, block

from farfifo.hdl.lib.signals import Instances, Wire, bit
from farfifo.hdl.phy.code_8b10b import SYNC
from farfifo.hdl.phy.interfaces import Lane
from farfifo.hdl.phy.sync_monitor import sync_monitor


@block
def xaui_sync(clk: Wire, rst: Wire, lane: Lane, synced: Wire) -> Instances:
    """Four commas raise `synced` and four errors lower it; four good code-groups in a row cancel an error.

    It counts in clocks, so two commas or two errors in one clock count as one.
    """
    comma, error, half_healed, healed = (bit() for _ in range(4))

    @always(clk.posedge)
    def watch() -> None:
        comma.next = (lane.k[0] and lane.data[8:] == SYNC) or (lane.k[1] and lane.data[16:8] == SYNC)
        error.next = lane.error != 0
        half_healed.next = lane.error == 0 and not half_healed
        healed.next = half_healed

    return watch, sync_monitor(clk, rst, comma, error, healed, synced)

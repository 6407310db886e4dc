"""The hysteresis that clause 48 uses both for a lane's synchronisation and for the lanes' alignment."""

from myhdl import always, block

from farfifo.hdl.lib.signals import Instances, Wire, word


@block
def sync_monitor(clk: Wire, rst: Wire, hit: Wire, miss: Wire, heal: Wire, locked: Wire) -> Instances:
    """Four hits with no miss between them raise `locked`. Four misses lower it, and each `heal` cancels one."""
    count = word(2)

    @always(clk.posedge)
    def weigh() -> None:
        if not locked:
            if miss:
                count.next = 0
            elif hit:
                count.next = count + 1
                locked.next = count == 3
        elif miss:
            count.next = count + 1
            locked.next = count != 3
        elif heal and count != 0:
            count.next = count - 1
        if rst:
            count.next = 0
            locked.next = False

    return weigh

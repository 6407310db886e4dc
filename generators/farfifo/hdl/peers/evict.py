"""Finds an idle peer and takes its slot back."""

from myhdl import Signal, always, always_comb, block, enum

from farfifo.config import Config
from farfifo.hdl.lib.signals import Handshake, Instances, Wire, bit, bits_for, word
from farfifo.hdl.peers.interfaces import Eviction
from farfifo.hdl.peers.visit import peer_word

State = enum("IDLE", "SETTLE", "ASK", "NEXT")


class Hunt(Handshake):
    """Asks for a slot to be made vacant; `found` comes with `ready`. `erase` pulses for the `victim`'s entry.

    A peer that was heard from since it was last asked does not count as idle. A `thorough` hunt asks everyone twice.
    `abandon` ends the hunt early.
    """

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.thorough = bit()
        self.abandon = bit()
        self.found = bit()
        self.erase = bit()
        self.victim = peer_word(config)


@block
def evict(clk: Wire, rst: Wire, hunt: Hunt, unheard: Wire, eviction: Eviction, config: Config) -> Instances:
    """Asks both sides about each slot in turn, once no frame is `unheard` by them."""
    tx, rx = eviction.tx, eviction.rx
    last_slot, two_laps = config.peers - 1, 2 * config.peers - 1
    state = Signal(State.IDLE)
    untried = word(bits_for(two_laps))
    busy = bit()

    @always_comb
    def address() -> None:
        tx.peer.next = hunt.victim
        rx.peer.next = hunt.victim
        tx.forget.next = hunt.found
        rx.forget.next = hunt.found

    @always(clk.posedge)
    def work() -> None:
        hunt.ready.next = False
        hunt.erase.next = False
        if tx.ready:
            tx.valid.next = False
        if rx.ready:
            rx.valid.next = False
        if (tx.ready and not tx.idle) or (rx.ready and not rx.idle):
            busy.next = True

        if state == State.IDLE:
            eviction.active.next = hunt.valid and not hunt.ready
            if hunt.thorough:
                untried.next = two_laps
            else:
                untried.next = last_slot
            if eviction.active and hunt.valid and not hunt.ready:
                state.next = State.SETTLE
        elif state == State.SETTLE:
            hunt.found.next = eviction.clearing
            busy.next = eviction.pinned
            if eviction.clearing or (eviction.drained and not unheard):
                tx.valid.next = True
                rx.valid.next = True
                state.next = State.ASK
        elif state == State.ASK:
            if not tx.valid and not rx.valid:
                if hunt.found or busy:
                    hunt.erase.next = hunt.found
                    state.next = State.NEXT
                else:
                    hunt.found.next = True
                    tx.valid.next = True
                    rx.valid.next = True
        else:
            untried.next = untried - 1
            if hunt.victim == last_slot:
                hunt.victim.next = 0
                eviction.clearing.next = False
            else:
                hunt.victim.next = hunt.victim + 1
            if eviction.clearing and hunt.victim == last_slot:
                state.next = State.IDLE
            elif not eviction.clearing and (hunt.found or hunt.abandon or untried == 0):
                hunt.ready.next = True
                state.next = State.IDLE
            else:
                state.next = State.SETTLE

        if rst:
            state.next = State.SETTLE
            eviction.clearing.next = True
            eviction.active.next = False
            hunt.victim.next = 0
            tx.valid.next = False
            rx.valid.next = False

    return address, work

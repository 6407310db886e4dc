"""Copies messages from the send queue into the send buffer."""

from myhdl import always, always_comb, block

from farfifo.config import Config
from farfifo.hdl.interfaces import START_BIT
from farfifo.hdl.lib.buffer import BufferWrite
from farfifo.hdl.lib.signals import Instances, Stream, Wire, bit
from farfifo.hdl.tx.interfaces import LAST_BIT, Job, Sealed, Words


class Copying:
    """`unopened`: the next message is sure to start the spare block. `idle`: nothing is under way here.

    `sealing`: a block waits to be passed on. `stray` pulses for each word outside any message.
    """

    def __init__(self, unopened: Wire, stray: Wire) -> None:
        self.unopened = unopened
        self.stray = stray
        self.idle = bit()
        self.sealing = bit()


@block
def copy(
    clk: Wire,
    rst: Wire,
    words: Words,
    job: Job,
    spare: Stream,
    copying: Copying,
    write: BufferWrite,
    sealed: Sealed,
    config: Config,
) -> Instances:
    """One word per clock, with no gap between messages that seal nothing.

    A message that is sure to start the spare block is copied as it comes, ahead of its job. Any other waits for its
    job, and so for its end: an unfinished message never holds back a finished one.
    """
    pending = Sealed(config)
    within, ahead, seal, guess, may_begin = (bit() for _ in range(5))

    @always_comb
    def decide() -> None:
        copying.idle.next = not within and not ahead and not seal
        copying.sealing.next = seal or sealed.valid
        if job.valid:
            may_begin.next = job.copy and not within and not ahead and not seal
        else:
            may_begin.next = guess and not within and not ahead and not seal

    @always_comb
    def flow() -> None:
        words.ready.next = may_begin or not words.data[START_BIT]
        job.ready.next = ahead or (copying.idle and (not job.copy or (words.valid and words.data[START_BIT])))

    @always(clk.posedge)
    def work() -> None:
        guess.next = copying.unopened and spare.valid and not spare.ready and not job.valid
        write.data.next = words.data[START_BIT:]
        write.enable.next = False
        copying.stray.next = words.valid and not words.data[START_BIT] and not within
        if within:
            if words.valid:
                write.enable.next = not words.data[START_BIT]
                write.index.next = write.index + 1
                within.next = not words.data[START_BIT] and not words.data[LAST_BIT]
        else:
            if job.valid:
                write.block.next = job.block
                write.index.next = job.index
            else:
                write.block.next = spare.data
                write.index.next = 0
            if words.valid and words.data[START_BIT] and may_begin:
                write.enable.next = True
                within.next = not words.data[LAST_BIT]
                ahead.next = not job.valid

        if sealed.ready:
            sealed.valid.next = False
        if seal and not within and not sealed.valid:
            sealed.valid.next = True
            seal.next = False
        if not sealed.valid:
            sealed.peer.next = pending.peer
            sealed.block.next = pending.block
            sealed.words.next = pending.words
            sealed.reason.next = pending.reason
        if not seal:
            pending.peer.next = job.peer
            pending.block.next = job.block
            pending.words.next = job.words
            pending.reason.next = job.reason
        if job.valid and job.ready:
            seal.next = job.seal
            ahead.next = False

        if rst:
            within.next = False
            ahead.next = False
            seal.next = False
            sealed.valid.next = False

    return decide, flow, work

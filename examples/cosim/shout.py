"""Co-simulates logic of your own behind an endpoint: a board that sends every message back in upper case.

python examples/cosim/shout.py [myhdl|icarus|ghdl]
"""

import sys

from myhdl import StopSimulation, always_comb, block

from farfifo.config import Config
from farfifo.hdl.lib.signals import bit
from farfifo.sim.cosim import Link, Message, Simulator, clock, until
from farfifo.sim.cosim.node import Node
from farfifo.sim.scenario import Faults

LOWER_CASE_BITS = 0x2020202020202020


@block
def shout(rx, tx):
    """A received header names its sender, so it also addresses the answer."""

    @always_comb
    def answer():
        tx.valid.next = rx.valid
        rx.ready.next = tx.ready
        tx.data.next = rx.data if rx.data[64] else rx.data ^ (rx.data & LOWER_CASE_BITS)

    return answer


def main(backend="myhdl"):
    clk, config = bit(), Config(peers=4, timeout_us=20)
    words = [b"far", b"away", b"fifo"]

    with Simulator(backend, vcd="shout.vcd") as simulator:
        desk = Node(simulator, clk, "10.0.0.1/24", config)
        board = Node(simulator, clk, "10.0.0.2/24", config, stall=None)
        logic = simulator.build(shout, rx=board.rx, tx=board.tx)
        link = Link(clk, desk.xgmii, board.xgmii, Faults(duplicate=0.3))

        def bench():
            yield from desk.send(Message(board.address, word) for word in words)
            yield from until(clk, lambda: len(desk.received) == len(words))
            raise StopSimulation

        simulator.run(desk.processes, board.processes, logic, link.processes, clock(clk, limit=5000), bench())

    link.write_pcap("shout.pcap")
    assert desk.received == [Message(board.address, word.upper()) for word in words]
    print(*(message.payload.decode() for message in desk.received))


if __name__ == "__main__":
    main(*sys.argv[1:])

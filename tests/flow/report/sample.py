"""A design whose area is known by construction."""

from myhdl import always, block

from farfifo.hdl.lib.ram import WritePort, block_ram, lut_ram
from farfifo.hdl.lib.signals import bit, word


@block
def parity(clk, data, result):
    @always(clk.posedge)
    def fold():
        result.next = data[8:] ^ data[16:8] ^ data[24:16]

    return fold


@block
def accumulator(clk, amount, total):
    @always(clk.posedge)
    def add():
        total.next = total + amount

    return add


@block
def sample(clk, other_clk, large, small, address, folded, looked_up, amount, total):
    fetched = word(24)
    return (
        block_ram(clk, large, address, fetched, 1024),
        parity(clk, fetched, folded),
        lut_ram(clk, small, address(6, 0), looked_up, 64),
        accumulator(other_clk, amount, total),
    )


def ports(config):
    words = {
        "address": word(10),
        "folded": word(8),
        "looked_up": word(6),
        "amount": word(64),
        "total": word(64),
    }
    return {
        "clk": bit(),
        "other_clk": bit(),
        "large": WritePort(1024, 24),
        "small": WritePort(64, 6),
        **words,
    }

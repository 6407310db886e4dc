"""The VHDL has Python's value for every expression, carries and signs included."""

from random import Random

from myhdl import Signal, StopSimulation, always, always_comb, block, concat, enum, modbv

from farfifo.hdl.lib.signals import bit, word
from farfifo.sim.cosim import Simulator, clock

State = enum("WAIT", "NEXT", "OPEN")
WIDE = 0xF123456789ABCDEF0
TABLE = (7, 0, 1 << 40, 3)
RESULTS = 25


def swap(value):
    return concat(value[8:], value[16:8])


@block
def awkward(clk, a, b, wide, flag, total):
    out = [word(72) for _ in range(RESULTS)]
    state, top = Signal(State.WAIT), a(16, 8)
    single, other = word(1), bit()

    @always_comb
    def narrow():
        single.next = a > b
        other.next = flag ^ a[3] ^ (b == 3)

    @always(clk.posedge)
    def compute():
        range_ = modbv(0)[5:]
        out[0].next = (a + b) >> 1
        out[1].next = a + b > a
        out[2].next = a - 1 < b
        out[3].next = (a << 4) >> 4
        out[4].next = a.signed() < b
        out[5].next = a - b
        out[6].next = ~a
        out[7].next = wide & WIDE | a
        out[8].next = wide == WIDE
        out[9].next = concat(flag, "01", True, a[3], a == b, b[4:], single)
        out[10].next = a if flag and not other else WIDE
        out[11].next = a * b + flag
        out[12].next = 1 << b[6:]
        out[13].next = wide >> b[6:]
        out[14].next = TABLE[a[2:]]
        out[15].next = a.signed() >> 3
        out[16].next = a // 10 + b % 7
        out[17].next = swap(a)
        out[18].next = top[3:1] + top[7]
        out[19].next = wide[b[6:]]
        out[20].next = a[4:] + 300
        out[21].next = -a & b
        for index in range(16):
            range_ += a[index]
        out[22].next = range_
        if state == State.WAIT:
            state.next = State.NEXT
        elif state == State.NEXT and flag:
            state.next = State.OPEN
        elif state == State.OPEN:
            state.next = State.WAIT
        out[24].next = concat(a[9:] ^ b[9:], flag, b[3:])
        out[23].next = state == State.OPEN

    @always_comb
    def gather():
        joined = modbv(0)[72 * RESULTS :]
        for index in range(RESULTS):
            joined[:] = concat(joined[72 * RESULTS - 72 :], out[index])
        total.next = joined

    return narrow, compute, gather


def results(backend):
    clk, a, b, wide, flag, total = bit(), word(16), word(16), word(68), bit(), word(72 * RESULTS)
    random, seen = Random(1), []

    def bench():
        for _ in range(300):
            a.next, b.next = (random.choice([0, 1, 3, 0x8000, 0xFFFF, random.getrandbits(16)]) for _ in "ab")
            wide.next, flag.next = random.choice([WIDE, random.getrandbits(68)]), random.random() < 0.5
            yield clk.posedge
            seen.append([int(total) >> 72 * n & (1 << 72) - 1 for n in reversed(range(RESULTS))])
        raise StopSimulation

    with Simulator(backend) as simulator:
        dut = simulator.build(awkward, clk=clk, a=a, b=b, wide=wide, flag=flag, total=total)
        simulator.run(dut, clock(clk), bench())
    return seen


def test_ghdl_agrees_with_python():
    expected = results("myhdl")
    assert all(len(set(column)) > 1 for column in zip(*expected, strict=True))
    assert results("ghdl") == expected

"""zlib's CRC-32, which is also Ethernet's, 64 bits per clock.

The register holds the message's remainder *without* the customary 32 appended zeros. A word's top half then
enters through one XOR gate per bit, and one circuit both makes and checks a CRC that shares a word with the
data.
"""

import zlib
from functools import cache

from myhdl import always, block

from farfifo.hdl.lib.signals import Instances, Wire
from farfifo.hdl.lib.xor_network import XorNetwork, share_terms

POLYNOMIAL = 0x1DB710641
"""Bit 0 is the coefficient of x^32: bits go in the order in which they are sent."""

ONES = 0xFFFFFFFF


def step(value: int, data: int) -> int:
    """What `crc` shows after the word `data`, having shown `value`."""
    return zlib.crc32((data % (1 << 32) << 32).to_bytes(8, "little"), value) ^ data >> 32


def unwind(remainder: int, bits: int) -> int:
    """The remainder as it was `bits` zero bits earlier."""
    for _ in range(bits):
        remainder = remainder << 1 ^ (POLYNOMIAL if remainder >> 31 else 0)
    return remainder


@block
def crc(clk: Wire, clear: Wire, enable: Wire, data: Wire, value: Wire, skipped: int = 0) -> Instances:
    """A clock after each enabled word, `value` is the CRC of all bytes but the last four, XOR those four.

    So a word with zeros on top gives the CRC to send, and a word with the received CRC on top gives 0 if it
    is right. `clear` wins over `enable` and comes before the first word. The first `skipped` bytes are zero
    and do not count.
    """
    start = unwind(ONES, 8 * (4 + skipped)) ^ ONES

    @always(clk.posedge)
    def advance() -> None:
        if clear:
            value.next = start
        elif enable:
            value.next = step(int(value), int(data))

    clk.read = clear.read = enable.read = data.read = value.read = True
    value.driven = "reg"
    return advance


@cache
def _network() -> XorNetwork:
    """`step`, less its constant and the data's top half, on {the data's low half, value}."""
    columns = [step(1 << index & ONES, 1 << index >> 32) ^ step(0, 0) for index in range(64)]
    return share_terms(columns, 32)


def _taps(polynomial: int) -> list[int]:
    return [index for index in range(polynomial.bit_length()) if polynomial >> index & 1]


def _reciprocal() -> int:
    """The first 64 terms of 1 / POLYNOMIAL."""
    quotient, rest = 0, 1
    for index in range(64):
        if rest >> index & 1:
            quotient, rest = quotient | 1 << index, rest ^ POLYNOMIAL << index
    return quotient


def _top_half_of_shift(places: int) -> str:
    return f"x[{63 - places}:{32 - places}]" if places <= 32 else f"(x[31:0] << {places - 32})"


def _verilog() -> str:
    network = _network()
    count = len(network.terms)
    terms = [f"t[{i}] = ^(x & 64'h{mask:016x});" for i, mask in enumerate(network.terms)]
    outputs = [f"y[{i}] = ^({{t, x}} & {64 + count}'h{mask:x});" for i, mask in enumerate(network.outputs)]
    quotient = " ^ ".join(_top_half_of_shift(tap) for tap in _taps(_reciprocal()))
    remainder = " ^ ".join(f"(q >> {32 - tap})" for tap in _taps(POLYNOMIAL)[1:])
    gates = "\n        ".join(terms + outputs)
    return f"""\
function [31:0] ${{value}}_times_x64(input [63:0] x);
    reg [31:0] y;
`ifdef VERILATOR
    // The same function as a division by the polynomial: large in gates, but few instructions.
    reg [31:0] q;
    begin
        q = {quotient};
        y = {remainder};
`else
    reg [{count - 1}:0] t;
    begin
        {gates}
`endif
        ${{value}}_times_x64 = y;
    end
endfunction

always @(posedge $clk) begin
    if ($clear) $value <= 32'd$start;
    else if ($enable)
        $value <= ${{value}}_times_x64({{$data[31:0], $value}}) ^ $data[63:32] ^ 32'd{step(0, 0)};
end"""


def _vhdl() -> str:
    network = _network()
    width = 64 + len(network.terms)
    terms = [
        f'x({64 + i}) := xor (x(63 downto 0) and x"{mask:016x}");' for i, mask in enumerate(network.terms)
    ]
    outputs = [f'y({i}) := xor (x and {width}x"{mask:x}");' for i, mask in enumerate(network.outputs)]
    gates = "\n            ".join(terms + outputs)
    return f"""\
process ($clk) is
    variable x: unsigned({width - 1} downto 0);
    variable y: unsigned(31 downto 0);
begin
    if rising_edge($clk) then
        if $clear = '1' then
            $value <= 32d"$start";
        elsif $enable = '1' then
            x(63 downto 0) := $data(31 downto 0) & $value;
            {gates}
            $value <= y xor $data(63 downto 32) xor x"{step(0, 0):08x}";
        end if;
    end if;
end process;"""


crc.verilog_code = _verilog()
crc.vhdl_code = _vhdl()

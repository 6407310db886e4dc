"""Lets one compiled model wake in several ways, chosen by a plusarg.

`+initial`: as an FPGA does, with the Verilog's initial values and empty RAM. `+random`: every register and
RAM word is random. `+wrapping`: likewise, but each wide register is close to its highest value.
"""

import re

_DECLARATION = re.compile(r"^(reg (?:signed )?(?:\[(\d+):0\] )?(\w+)) = ([^;]+);$", re.MULTILINE)
_ZERO = re.compile(r"(\d+'s?[bdh])?0+")
_NARROWEST_COUNTER = 16


def with_power_up_choices(verilog: str) -> str:
    """The module with its initial values made conditional. Verilator itself supplies zeros or random bits."""
    initial: list[str] = []
    wrapping: list[str] = []
    clocked = "".join(re.findall(r"^always @\(posedge.*?^end$", verilog, re.MULTILINE | re.DOTALL))
    registers = set(re.findall(r"^\s*(\w+)(?:\[.*\])? <= ", clocked, re.MULTILINE))

    def undress(match: re.Match[str]) -> str:
        declaration, top_bit, name, value = match.groups()
        if not _ZERO.fullmatch(value):
            initial.append(f"{name} = {value};")
        width = int(top_bit or 0) + 1
        if name in registers and width >= _NARROWEST_COUNTER:
            wrapping.append(f"{name}[{top_bit}:{width // 2}] = -1;")
        return f"{declaration};"

    body, end, rest = _DECLARATION.sub(undress, verilog).rpartition("endmodule")
    for choice, statements in (("initial", initial), ("wrapping", wrapping)):
        body += "\n".join([f'initial if ($test$plusargs("{choice}")) begin', *statements, "end\n"])
    return body + end + rest

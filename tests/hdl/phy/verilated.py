"""Generated Verilog under Verilator, with any number of clocks, stepped from Python."""

import ctypes
import heapq
from functools import cache
from itertools import count

from farfifo.flow.cache import cached
from farfifo.flow.tools import run_tool
from farfifo.sim.cluster.build import verilog
from farfifo.sim.cluster.power_up import with_power_up_choices

_SHIM = """
#include "Vdesign.h"
extern "C" {
Vdesign* create(int seed, void** ports) {
    auto* context = new VerilatedContext;
    context->threads(1);
    const char* arguments[] = {"+random"};
    context->commandArgs(1, arguments);
    context->randReset(2);
    context->randSeed(seed);
    auto* model = new Vdesign(context);
    %s
    return model;
}
void settle(Vdesign* model) { model->eval(); }
void tick(Vdesign* model, CData* clk) { model->eval(); *clk = 1; model->eval(); *clk = 0; }
}
"""
_FLAGS = [
    *"--cc --exe --build --prefix Vdesign -o model.so -Wno-fatal -Wno-lint -Wno-style --x-initial unique".split(),
    *(
        "-CFLAGS",
        "-fPIC",
        "-LDFLAGS",
        "-shared -Wl,-Bsymbolic",
        "-MAKEFLAGS",
        "-s OPT_FAST=-O1 OPT_GLOBAL=-O0",
    ),
]


@cache
def _library(design):
    files = {
        "design.v": with_power_up_choices(design.text),
        "shim.cpp": _SHIM % "".join(f"*ports++ = &model->{port.name};" for port in design.ports),
    }

    def build(folder):
        for name, text in files.items():
            (folder / name).write_text(text)
        run_tool("verilator", *_FLAGS, "--Mdir", ".", *files, cwd=folder)

    library = ctypes.CDLL(str(cached("stepped", [*files.values(), *_FLAGS], build) / "model.so"))
    library.create.restype = ctypes.c_void_p
    return library


class _Wide:
    def __init__(self, address, width):
        self._bytes = (ctypes.c_uint8 * (-(-width // 32) * 4)).from_address(address)

    @property
    def value(self):
        return int.from_bytes(self._bytes, "little")

    @value.setter
    def value(self, number):
        self._bytes[:] = number.to_bytes(len(self._bytes), "little")


def _port(address, width):
    for kind in (ctypes.c_uint8, ctypes.c_uint16, ctypes.c_uint32, ctypes.c_uint64):
        if width <= 8 * ctypes.sizeof(kind):
            return kind.from_address(address)
    return _Wide(address, width)


class Model:
    """Each port is an attribute with a `value`. Inputs start at 0, and all registers and RAMs at random."""

    def __init__(self, module, config, seed=0):
        design = verilog(config, module)
        self._library = _library(design)
        addresses = (ctypes.c_void_p * len(design.ports))()
        self._model = ctypes.c_void_p(self._library.create(seed + 1, addresses))
        for port, address in zip(design.ports, addresses, strict=True):
            setattr(self, port.name, _port(address, port.width))
            if not port.output:
                getattr(self, port.name).value = 0

    def settle(self):
        """Lets the outputs follow the inputs."""
        self._library.settle(self._model)

    def tick(self, clk):
        """One rising edge of the port `clk`."""
        self._library.tick(self._model, ctypes.byref(clk))


class Timeline:
    """Calls functions at regular times, in picoseconds."""

    def __init__(self):
        self.now = 0.0
        self._events = []
        self._order = count()

    def every(self, period, action, phase=0.0):
        heapq.heappush(self._events, (self.now + period * (1 + phase), next(self._order), period, action))

    def run(self, duration):
        events = self._events
        self.now += duration
        while events[0][0] <= self.now:
            time, order, period, action = events[0]
            heapq.heapreplace(events, (time + period, order, period, action))
            action()

    def run_until(self, condition, limit, step=100_000):
        """Fails unless `condition()` holds within `limit`."""
        deadline = self.now + limit
        while not condition():
            assert self.now < deadline, f"still waiting after {limit / 1e6:.0f} us"
            self.run(step)

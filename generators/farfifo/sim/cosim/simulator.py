"""One way to build and run a block, whichever simulator is behind it."""

import os
from pathlib import Path
from types import GeneratorType, SimpleNamespace
from typing import Any, Self

from myhdl import Simulation, _simulator
from myhdl._block import _Block
from myhdl._getHierarchy import _getHierarchy
from myhdl._traceSignals import _writeVcdHeader, _writeVcdSigs
from myhdl._util import _flatten
from myhdl._Waiter import _Waiter

from farfifo.flow.convert import convert
from farfifo.flow.elaborate import Block, elaborate
from farfifo.flow.naming import name_instances
from farfifo.flow.ports import flatten
from farfifo.hdl.lib.signals import Instances
from farfifo.sim.cosim import ghdl, icarus

BACKENDS = ("myhdl", "icarus", "ghdl")


class Simulator:
    """Runs benches on MyHDL's simulator ("myhdl"), the generated Verilog ("icarus") or VHDL ("ghdl").

    MyHDL puts all waveforms in the file `vcd`. The others add a file for each further design: `name_2.vcd`.
    """

    def __init__(self, backend: str = "myhdl", vcd: Path | str | None = None) -> None:
        if backend not in BACKENDS:
            raise ValueError(f"backend is {backend!r}; it must be one of {', '.join(BACKENDS)}")
        self.backend = backend
        self._vcd = Path(vcd) if vcd else None
        self._idle: list[Any] = []
        self._built = 0

    def build(self, block: Block, /, **arguments: object) -> Instances:
        """An instance of `block` for `run`. The signals and interfaces among `arguments` are its ports."""
        if self.backend == "myhdl":
            return elaborate(block, arguments)
        signals, vcd = flatten(arguments), self._vcd
        self._built += 1
        if vcd and self._built > 1:
            vcd = vcd.with_stem(f"{vcd.stem}_{self._built}")
        if self.backend == "icarus":
            instance = icarus.cosimulate(convert(block, arguments), signals, vcd)
        else:
            instance = ghdl.cosimulate(convert(block, arguments, language="vhdl"), signals, vcd)
        self._idle.append(instance)
        return instance

    def run(self, *parts: Instances) -> None:
        """Runs instances and generators until one raises `StopSimulation`. Signals then start afresh."""
        flat = _flatten(*parts)
        self._idle = [instance for instance in self._idle if instance not in flat]
        if self._vcd and self.backend == "myhdl":
            _trace([part for part in flat if isinstance(part, _Block)], self._vcd)
        # MyHDL guesses from a generator's source what it waits for, and overlooks `yield from`.
        simulation = Simulation(
            *(_Waiter(part) if isinstance(part, GeneratorType) else part for part in flat)
        )
        try:
            simulation.run(quiet=1)
        finally:
            if not simulation._finished:
                simulation.quit()

    def close(self) -> None:
        """Ends what was built but never run, and lets go of the signals, which MyHDL would keep for ever."""
        for instance in self._idle:
            instance._child.kill()
            instance._child.wait()
            os.close(instance._rt)
            os.close(instance._wf)
        self._idle.clear()
        _simulator._signals.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _trace(instances: list[Instances], path: Path) -> None:
    """As `myhdl.traceSignals`, which takes only one instance. The simulation closes the file."""
    top = SimpleNamespace(subs=instances, sigdict={}, memdict={})
    name_instances(top)
    file = path.open("w")
    vars(_simulator).update(_tracing=1, _tf=file)
    _writeVcdHeader(file, "1ps")
    _writeVcdSigs(file, _getHierarchy("bench", top).hierarchy, tracelists=False)

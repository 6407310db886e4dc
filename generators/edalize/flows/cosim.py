"""The edalize flow behind each part's `sim` target: its MyHDL bench, run against its generated HDL."""

import sys
from pathlib import Path
from typing import Any

from edalize.flows.edaflow import Edaflow, FlowGraph


class Cosim(Edaflow):
    """Co-simulate a part of farfifo with its bench"""

    argtypes: list[str] = []

    FLOW_OPTIONS = {
        "bench": {"type": "str", "list": True, "desc": "Test files, relative to the project's tests folder"},
        "select": {"type": "str", "desc": "Only the tests that match this pytest -k expression"},
        "simulator": {"type": "str", "desc": "icarus (the default), ghdl or myhdl"},
    }

    def configure_flow(self, flow_options: dict[str, Any]) -> FlowGraph:
        self.commands.set_default_target("")
        return FlowGraph.fromdict({})

    def configure(self) -> None:
        """The bench generates and compiles each configuration that it tries."""

    def build(self) -> None:
        """See `configure`."""

    def run(self, args: object = None) -> None:
        core = Path(self.work_root, list(self.edam["cores"].values())[0]["core_file"]).resolve()
        root = next((folder for folder in core.parents if (folder / "tests/conftest.py").exists()), None)
        if root is None:
            raise RuntimeError("a part's bench comes with farfifo's repository, not with its wheel")
        benches = [f"tests/{bench}" for bench in self.flow_options["bench"]]
        options = ["--simulator=" + self.flow_options.get("simulator", "icarus")]
        options += ["-k", self.flow_options.get("select", "")]
        self._run_tool(sys.executable, ["-m", "pytest", "-v", *options, *benches], cwd=root)

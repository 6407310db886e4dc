"""Many endpoints on a switch: the generated Verilog under Verilator, with every message checked."""

from farfifo.sim.cluster.cluster import Cluster
from farfifo.sim.cluster.engine import BrokenPromise
from farfifo.sim.cluster.experiment import simulate
from farfifo.sim.cluster.result import Result
from farfifo.sim.cluster.testbed import Wave

__all__ = ["BrokenPromise", "Cluster", "Result", "Wave", "simulate"]

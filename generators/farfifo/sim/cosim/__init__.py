"""Benches that run unchanged on MyHDL's simulator and on the generated Verilog. Time is in picoseconds."""

from farfifo.sim.cosim.bench import clock, cycles, receive, reset, send, until
from farfifo.sim.cosim.simulator import BACKENDS, Simulator

__all__ = ["BACKENDS", "Simulator", "clock", "cycles", "receive", "reset", "send", "until"]

"""Checks of the emitted Verilog that need no stimulus: proofs, and the structure of clock crossings."""

"""A FIFO whose other end is in another FPGA."""

__version__ = "0.1.0"

"""A FIFO whose other end is in another FPGA."""

"""The AXI4-Stream interface: packets of any size, carried as messages."""

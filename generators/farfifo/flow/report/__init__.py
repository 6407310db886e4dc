"""Area and clock rate of a generated module, measured with Yosys and nextpnr."""

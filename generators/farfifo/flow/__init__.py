"""From MyHDL to HDL files, FuseSoC cores and reports."""

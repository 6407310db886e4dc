# Nothing here was tried on hardware. docs/boards.md explains the keys.
name: Lattice LFE5UM5G-85F-EVN
addresses: 128

clocks:
  sys_clk: {port: sys_clk, mhz: 12}
  clk: {net: clk, mhz: 156.25}
  rx_clk_0: {net: rx_clk_0, mhz: 156.25}
  rx_clk_1: {net: rx_clk_1, mhz: 156.25}
  rx_clk_2: {net: rx_clk_2, mhz: 156.25}
  rx_clk_3: {net: rx_clk_3, mhz: 156.25}

groups:
  clock:  # From the FTDI chip, with jumper JP2 closed.
    pins: {sys_clk: A10}
    iostandard: LVCMOS33
    <<: &litex_and_amaranth
      sources:
        - "litex-hub/litex-boards: litex_boards/platforms/lattice_ecp5_evn.py"
        - "amaranth-lang/amaranth-boards: amaranth_boards/ecp5_5g_evn.py"
      agreement: independent
  button:
    pins: {reset_n: G2}
    iostandard: LVCMOS33
    slow: true
    <<: *litex_and_amaranth
  switches:  # Their polarity, and the LEDs', is Amaranth's.
    pins: {switch_n: [J1, H1, K1, E15, D16, B16, C16]}
    iostandard: [LVCMOS33, LVCMOS33, LVCMOS33, LVCMOS25, LVCMOS25, LVCMOS25, LVCMOS25]
    slow: true
    <<: *litex_and_amaranth
  leds:
    pins: {led_n: [A13, A12, B19, A18, B18, C17, A17, B17]}
    iostandard: LVCMOS25
    slow: true
    <<: *litex_and_amaranth

facts:
  # Lanes 0 to 3 leave on W4/W5, W8/W9, W13/W14 and W17/W18, and arrive on Y5/Y6, Y7/Y8, Y14/Y15 and Y16/Y17.
  lanes:
    unverified: whether the SMA connectors are fitted as shipped, and whether the lanes are AC-coupled
    <<: *litex_and_amaranth
  dcua_settings:
    sources:
      - "enjoy-digital/liteiclink: liteiclink/serdes/serdes_ecp5.py"
      - "greatscottgadgets/luna: luna/gateware/interface/serdes_phy/ecp5.py"
    agreement: partial  # On structure and dividers, but not on several analogue values.
    unverified: >-
      the settings at 3.125 Gbit/s, for which no source has a set; the skew between the four transmitters;
      the jitter and tolerance of the reference that two PLLs make from 12 MHz

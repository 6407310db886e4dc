# Nothing here was tried on hardware. docs/boards.md explains the keys.
name: LambdaConcept ECPIX-5

clocks:
  sys_clk: {port: sys_clk, mhz: 100}
  rx_clk: {port: rgmii_rx_clk, mhz: 125}

groups:
  clock:
    pins: {sys_clk: K23}
    iostandard: LVCMOS33
    <<: &litex_and_amaranth
      sources:
        - "litex-hub/litex-boards: litex_boards/platforms/lambdaconcept_ecpix5.py"
        - "amaranth-lang/amaranth-boards: amaranth_boards/ecpix5.py"
      agreement: independent
  button:
    pins: {reset_n: AB1}
    iostandard: LVCMOS33
    slow: true
    <<: *litex_and_amaranth
    agreement: partial  # LiteX calls AB1 gsrn, and has a second reset input on N5.
  leds:  # Order and polarity are Amaranth's.
    pins:
      red_n: [T23, U21, K21, P21]
      green_n: [R21, W21, K24, R23]
      blue_n: [T22, T24, M21, P22]
    iostandard: LVCMOS33
    slow: true
    <<: *litex_and_amaranth
  rgmii_control:
    pins: {rgmii_reset_n: C13, rgmii_rx_clk: E11, rgmii_rx_ctl: A11}
    iostandard: LVCMOS33
    unverified: that the PHY is a KSZ9031RNX, whose 10 ms of reset we use
    <<: *litex_and_amaranth
  rgmii_receive:  # These pins select the PHY's mode at reset. The pull-ups are LiteX's.
    pins: {rgmii_rxd: [B11, A10, B10, A9]}
    iostandard: LVCMOS33
    pull_up: true
    <<: *litex_and_amaranth
  rgmii_transmit:
    pins: {rgmii_tx_clk: A12, rgmii_tx_ctl: C9, rgmii_txd: [D8, C8, B8, A8]}
    iostandard: LVCMOS33
    <<: *litex_and_amaranth

facts:
  rgmii_delays:
    sources:
      - "litex-hub/litex-boards: litex_boards/targets/lambdaconcept_ecpix5.py"
      - "enjoy-digital/liteeth: liteeth/phy/ecp5rgmii.py"
    agreement: single

# Nothing here was tried on hardware. docs/boards.md explains the keys.
name: CASPER ROACH-2 revision 2, with a CX4 mezzanine
addresses: 2

clocks:
  sys_clk: {port: sys_clk_p, mhz: 100}
  clk: {net: clk, mhz: 156.25}

groups:
  clock:
    pins: {sys_clk_p: AP11, sys_clk_n: AP12}
    iostandard: LVDS_25
    <<: &casper
      sources:
        - &gateware "ska-sa/roach2_test_gateware: constraints/roach2_rev2.ucf"
        - "ska-sa/mlib_devel (branch roach2): xps_base/XPS_ROACH2_base/data/system.ucf"
      agreement: same-origin
  xaui:  # Banks 110 and 111. The balls also match the pin names in KiCad's symbol, which is independent.
    pins:
      xaui_ref_p: AT8
      xaui_ref_n: AT7
      xaui_tx_p: [AW1, AY3, BA1, BB3, AR1, AT3, AU1, AV3]
      xaui_tx_n: [AW2, AY4, BA2, BB4, AR2, AT4, AU2, AV4]
      xaui_rx_p: [AW5, AY7, BA5, BB7, AP7, AR5, AU5, AV7]
      xaui_rx_n: [AW6, AY8, BA6, BB8, AP8, AR6, AU6, AV8]
    <<: *casper
  leds:
    pins: {led: [G31, H31, AF32, AG33, L30, H30, M29, J30]}
    iostandard: LVCMOS15
    slow: true
    sources: [*gateware, "ska-sa/mlib_devel (branch roach2): xps_library/hw_routes.mat"]
    agreement: same-origin
    unverified: that high is lit
  powerpc_data_enable:
    pins: {ppc_doen: AF35}
    iostandard: LVCMOS15
    slow: true
    unverified: how the PowerPC's software behaves with no bus slave in the FPGA
    <<: &powerpc
      sources: ["ska-sa/roach2_test_gateware: modules/toplevel/hdl/toplevel.v"]
      agreement: single
  powerpc_ready:
    pins: {ppc_prdy: L40}
    slow: true
    unverified: its I/O standard; the source gives none, so it gets ISE's default
    <<: *powerpc

facts:
  gtx_settings:
    sources: ["ska-sa/mlib_devel: jasper_library/hdl_sources/xaui_infrastructure_v6/gtx_quad.v"]
    agreement: single
    unverified: that the low byte is first on the line
  fpga:
    sources: ["ska-sa/roach2_hardware: release/rev2/A/BOM/ROACH-2_REV2_BOM.csv"]
    agreement: single
    unverified: that the SX475T needs a paid ISE licence
  lx550t:
    sources:
      - "KiCad/kicad-symbols: FPGA_Xilinx_Virtex6.lib"
      - "ska-sa/roach2_hardware: release/rev2/A/ASSEMBLY/ROACH2-REV2 Datasheet.pdf"
    agreement: independent
    unverified: the speed grade of boards with the LX550T, and whether any were built

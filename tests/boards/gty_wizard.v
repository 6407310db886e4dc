// A stand-in for the core that Vivado generates. Its ports are from the source that board.yaml names,
// so it checks our wiring, and proves nothing about the real core.
module gty_wizard (
    input gtwiz_reset_clk_freerun_in, gtrefclk00_in, gtwiz_reset_all_in, gtyrxp_in, gtyrxn_in, rxgearboxslip_in,
    input gtwiz_reset_tx_datapath_in, gtwiz_reset_rx_datapath_in,
    input gtwiz_reset_tx_pll_and_datapath_in, gtwiz_reset_rx_pll_and_datapath_in,
    input gtwiz_userclk_tx_reset_in, gtwiz_userclk_rx_reset_in,
    input [63:0] gtwiz_userdata_tx_in,
    input [5:0] txheader_in,
    input [6:0] txsequence_in,
    output gtytxp_out, gtytxn_out, gtwiz_reset_tx_done_out, gtwiz_reset_rx_done_out,
    output gtwiz_userclk_tx_usrclk2_out, gtwiz_userclk_rx_usrclk2_out,
    output [63:0] gtwiz_userdata_rx_out,
    output [5:0] rxheader_out
);
endmodule

// An UltraScale+ GTY lane with its 64b/66b gearbox, from gty_wizard.tcl. Blocks are in IEEE order here:
// bit 0 is first on the line. The transceiver sends its top bit first.
`default_nettype none
module gty_lane (
    input  wire        sys_clk,
    input  wire        reference,
    input  wire        reset,
    output wire        tx_done,
    output wire        tx_clk,
    input  wire [1:0]  tx_header,
    input  wire [63:0] tx_data,
    output wire        tx_p,
    output wire        tx_n,
    input  wire        rx_reset,
    output wire        rx_clk,
    output wire [1:0]  rx_header,
    output wire [63:0] rx_data,
    input  wire        rx_slip,
    input  wire        rx_p,
    input  wire        rx_n
);
    wire [63:0] tx_reversed, rx_reversed;
    wire [5:0] rx_headers;
    assign rx_header = {rx_headers[0], rx_headers[1]};

    genvar n;
    generate
        for (n = 0; n < 64; n = n + 1) begin : reverse
            assign tx_reversed[n] = tx_data[63 - n];
            assign rx_data[n] = rx_reversed[63 - n];
        end
    endgenerate

    gty_wizard wizard (
        .gtwiz_reset_clk_freerun_in(sys_clk), .gtrefclk00_in(reference), .gtwiz_reset_all_in(reset),
        // Transmit
        .gtytxp_out(tx_p), .gtytxn_out(tx_n), .gtwiz_reset_tx_done_out(tx_done),
        .gtwiz_userclk_tx_usrclk2_out(tx_clk), .gtwiz_userdata_tx_in(tx_reversed),
        .txheader_in({4'b0, tx_header[0], tx_header[1]}),
        // Receive
        .gtyrxp_in(rx_p), .gtyrxn_in(rx_n), .gtwiz_reset_rx_datapath_in(rx_reset),
        .gtwiz_userclk_rx_usrclk2_out(rx_clk), .gtwiz_userdata_rx_out(rx_reversed),
        .rxheader_out(rx_headers), .rxgearboxslip_in(rx_slip),
        // Unused
        .gtwiz_userclk_tx_reset_in(1'b0), .gtwiz_userclk_rx_reset_in(1'b0), .txsequence_in(7'b0),
        .gtwiz_reset_tx_datapath_in(1'b0), .gtwiz_reset_tx_pll_and_datapath_in(1'b0),
        .gtwiz_reset_rx_pll_and_datapath_in(1'b0)
    );
endmodule
`default_nettype wire

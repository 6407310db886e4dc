`timescale 1ns/1ps

// Shows each payload word that arrives, with its sender's address.
module collector (
    input             clk,
    input             rst,
    output     [63:0] xgmii_txd,
    output     [7:0]  xgmii_txc,
    input      [63:0] xgmii_rxd,
    input      [7:0]  xgmii_rxc,
    output reg [31:0] sender,
    output     [63:0] sample,
    output            sample_valid
);
    wire [64:0] rx_data;
    wire        rx_valid;
    wire        is_header = rx_data[64];

    always @(posedge clk) if (rx_valid && is_header) sender <= rx_data[31:0];

    assign sample = rx_data[63:0];
    assign sample_valid = rx_valid && !is_header;

    collector_endpoint endpoint (
        .clk(clk), .rst(rst), .user_clk(clk), .user_rst(rst),
        .xgmii_txd(xgmii_txd), .xgmii_txc(xgmii_txc), .xgmii_rxd(xgmii_rxd), .xgmii_rxc(xgmii_rxc),
        .mac_addr(48'h020000000001), .ip_addr(32'h0a000001), .netmask(32'hffffff00), .gateway(32'd0),
        .rx_data(rx_data), .rx_valid(rx_valid), .rx_ready(1'b1),
        .tx_data(65'd0), .tx_valid(1'b0), .fail_ready(1'b1), .stat_addr(6'd0)
    );
endmodule

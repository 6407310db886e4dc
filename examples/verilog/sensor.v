`timescale 1ns/1ps

// Sends 1, 2, 3 ... to the collector, as one 8-byte message each, for as long as `enable` is high.
module sensor (
    input         clk,
    input         rst,
    input         enable,
    output [63:0] xgmii_txd,
    output [7:0]  xgmii_txc,
    input  [63:0] xgmii_rxd,
    input  [7:0]  xgmii_rxc,
    output [63:0] samples_sent
);
    localparam [31:0] COLLECTOR = 32'h0a000001;
    localparam [15:0] INFO = 16'd7, LENGTH = 16'd8;

    reg  [63:0] sample;
    reg         header_sent;
    wire        tx_ready, running;
    wire        tx_valid = running && (enable || header_sent);
    wire [64:0] tx_data = header_sent ? {1'b0, sample + 64'd1} : {1'b1, INFO, LENGTH, COLLECTOR};

    always @(posedge clk) begin
        if (tx_valid && tx_ready) begin
            header_sent <= !header_sent;
            if (header_sent) sample <= sample + 64'd1;
        end
        if (rst || !running) {sample, header_sent} <= 0;
    end

    assign samples_sent = sample;

    sensor_endpoint endpoint (
        .clk(clk), .rst(rst), .user_clk(clk), .user_rst(rst), .running(running),
        .xgmii_txd(xgmii_txd), .xgmii_txc(xgmii_txc), .xgmii_rxd(xgmii_rxd), .xgmii_rxc(xgmii_rxc),
        .mac_addr(48'h020000000002), .ip_addr(32'h0a000002), .netmask(32'hffffff00), .gateway(32'd0),
        .tx_data(tx_data), .tx_valid(tx_valid), .tx_ready(tx_ready),
        .rx_ready(1'b1), .fail_ready(1'b1), .stat_addr(6'd0)
    );
endmodule

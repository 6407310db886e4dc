// The ROACH-2, on connectors 0 and 1 of the CX4 card in mezzanine slot 1, at ip_addr and the address after it.
// Each has four LEDs: three as on every board, and lanes aligned.
`default_nettype none
module roach2_top #(
    parameter [31:0] ip_addr = 0,
    parameter [31:0] netmask = 0,
    parameter [31:0] gateway = 0,
    parameter [31:0] controller = 0
) (
    input  wire       sys_clk_p,
    input  wire       sys_clk_n,
    input  wire       xaui_ref_p,
    input  wire       xaui_ref_n,
    output wire [7:0] xaui_tx_p,
    output wire [7:0] xaui_tx_n,
    input  wire [7:0] xaui_rx_p,
    input  wire [7:0] xaui_rx_n,
    output wire [7:0] led,
    output wire       ppc_doen,
    output wire       ppc_prdy
);
    wire sys_clk_in, sys_clk, reference, clk;
    wire [7:0] out_clk;

    IBUFGDS #(.DIFF_TERM("TRUE")) sys_clk_pad (.I(sys_clk_p), .IB(sys_clk_n), .O(sys_clk_in));
    BUFG sys_clk_buffer (.I(sys_clk_in), .O(sys_clk));
    IBUFDS_GTXE1 reference_pad (.I(xaui_ref_p), .IB(xaui_ref_n), .CEB(1'b0), .O(reference), .ODIV2());
    // This output is the reference itself, so it runs whatever state its port is in.
    BUFG clk_buffer (.I(out_clk[0]), .O(clk));

    genvar n;
    generate
        for (n = 0; n < 2; n = n + 1) begin : connector
            xaui_port #(
                .ip_addr(ip_addr), .netmask(netmask), .gateway(gateway), .controller(controller), .offset(n)
            ) port (
                .sys_clk(sys_clk), .reference(reference), .out_clk(out_clk[4 * n +: 4]), .clk(clk),
                .tx_p(xaui_tx_p[4 * n +: 4]), .tx_n(xaui_tx_n[4 * n +: 4]),
                .rx_p(xaui_rx_p[4 * n +: 4]), .rx_n(xaui_rx_n[4 * n +: 4]), .led(led[4 * n +: 4])
            );
        end
    endgenerate

    // The PowerPC's bus stays idle.
    assign ppc_doen = 1'b1;
    assign ppc_prdy = 1'b1;
endmodule
`default_nettype wire

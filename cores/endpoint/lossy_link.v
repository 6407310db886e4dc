`timescale 1ns/1ps

// One direction of an XGMII link. Of the frames that suffer, half vanish and half have a bit flipped.
module lossy_link #(
    parameter LOSS_PERCENT = 0,
    parameter SEED = 1
) (
    input             clk,
    input      [63:0] txd,
    input      [7:0]  txc,
    output reg [63:0] rxd = {8{8'h07}},
    output reg [7:0]  rxc = 8'hff,
    output reg [31:0] frames = 0,
    output reg [31:0] lost = 0
);
    localparam [7:0] IDLE = 8'h07, START = 8'hfb, TERMINATE = 8'hfd;

    integer state = SEED;
    integer lane, position = 0;
    reg drop = 0, damage = 0;

    always @(posedge clk)
        for (lane = 0; lane < 8; lane = lane + 1) begin
            position = position + 1;
            if (txc[lane] && txd[8*lane +: 8] == START) begin
                position = 0;
                frames = frames + 1;
                if ({$random(state)} % 100 < LOSS_PERCENT) begin
                    lost = lost + 1;
                    {drop, damage} = lost[0] ? 2'b10 : 2'b01;
                end
            end
            rxd[8*lane +: 8] <= drop ? IDLE : txd[8*lane +: 8] ^ (damage && position == 60);
            rxc[lane] <= drop || txc[lane];
            if (txc[lane] && txd[8*lane +: 8] == TERMINATE) {drop, damage} = 0;
        end
endmodule

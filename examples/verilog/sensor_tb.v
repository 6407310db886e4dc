`timescale 1ns/1ps

// The sensor and the collector, XGMII wired across.
module sensor_tb;
    localparam SAMPLES = 100;

    reg clk = 0, rst = 1;
    always #3.2 clk = !clk;
    initial #100 rst = 0;

    wire [63:0] up_data, down_data, sent, sample;
    wire [7:0]  up_control, down_control;
    wire [31:0] sender;
    wire        sample_valid;
    integer     expected = 1;

    sensor sensor (clk, rst, !rst && sent < SAMPLES, up_data, up_control, down_data, down_control, sent);
    collector collector (clk, rst, down_data, down_control, up_data, up_control, sender, sample, sample_valid);

    always @(posedge clk) if (sample_valid) begin
        if (sample !== expected || sender !== 32'h0a000002) $fatal(1, "sample %0d came as %0d", expected, sample);
        if (expected == SAMPLES) begin
            $display("PASS: %0d samples in order", SAMPLES);
            $finish;
        end
        expected <= expected + 1;
    end

    initial #50_000 $fatal(1, "sample %0d never came", expected);
endmodule

`include "one_clock.sv"

reg [2:0] f_written = 0, f_taken = 0;
wire [2:0] f_held = f_written - f_taken;
always @(posedge clk) if (f_live) begin
    f_written <= f_written + (sink.valid && sink.ready);
    f_taken <= f_taken + (source.valid && source.ready);
end
always @* assume (sink.data == f_written);

`HANDSHAKE(offer_stays, assert, source.valid, source.ready, source.data)
`BOUNDED(none_is_lost, assert, f_waited, f_held != 0 && !source.valid, 1)
always @* if (f_live) begin
    if (source.valid) in_order_and_once: assert (f_held != 0 && source.data == f_taken);
    it_fills: cover (f_held == depth && f_taken != 0);
end

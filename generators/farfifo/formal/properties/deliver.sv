`include "one_clock.sv"

`HOLDS(f_held, in_order.valid && in_order.ready, in_order.block, delivered.valid && delivered.ready, delivered.block)
always @* if (in_order.valid) assume (!f_held[in_order.block]);
always @* if (delivered.ready) assume (delivered.valid);

reg [3:0] f_late = 0;
always @(posedge clk) if (f_live) f_late <= received.ready ? 0 : f_late + received.valid;

`HANDSHAKE(delivered_stays, assert, delivered.valid, delivered.ready, delivered.item)
always @* if (f_live) begin
    if (delivered.valid) returned_once: assert (f_held[delivered.block]);
    if (deliver.step) reads_what_it_holds: assert (f_held[read.block] && !(delivered.valid && delivered.block == read.block));
    if (in_order.ready && !delivered.valid) none_leaks: assert (f_held == 0);
    within_the_slack: assert (f_late <= deliver.SLACK);
    two_blocks_overlap: cover (delivered.valid && deliver.step);
end

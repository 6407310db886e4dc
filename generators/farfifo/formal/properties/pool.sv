`include "one_clock.sv"

`HOLDS(f_out, blocks.spare.valid && blocks.spare.ready, blocks.spare.data, blocks.freed.valid, blocks.freed.data)
always @* if (blocks.freed.valid) assume (f_out[blocks.freed.data]);
reg f_returned = 0;
always @(posedge clk) if (blocks.freed.valid) f_returned <= 1;

`HANDSHAKE(spare_stays, assert, blocks.spare.valid, blocks.spare.ready, blocks.spare.data)
`BOUNDED(none_leaks, assert, f_empty, !blocks.spare.valid && !(&f_out), 2)
always @* if (f_live) begin
    if (blocks.spare.valid) owned_once: assert (!f_out[blocks.spare.data]);
    free_is_true: assert (blocks.free + $countones(f_out) == pool.unused);
    a_block_comes_round: cover (&f_out && f_returned);
end

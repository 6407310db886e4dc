// One step of an induction over a stage's visits. The first visit only loads the record, which may be any that is
// `f_consistent`. The second may have any cause, and must leave it so; one that forgets the peer, as after a reset,
// must do that from any record at all.
`include "one_clock.sv"

reg [1:0] f_visits = 0;
always @(posedge clk) if (f_live && schedule.visit.save) f_visits <= f_visits + 1;
wire f_consistent, f_forgets;
always @* begin
    if (f_visits == 1 && schedule.idle) assume (schedule.wanted != 0 && (f_consistent || f_forgets));
    if (f_visits == 2) assume (schedule.wanted == 0);
    if (!schedule.idle) assume (schedule.visit.peer == 0);
    if (f_visits == 2) stays_consistent: assert (f_consistent);
end

// One block, which may be any, and whether the stage holds it.
wire [SLOT - 1:0] f_block = $anyconst;
wire f_held_at_first = $anyconst;
wire f_comes, f_goes;
reg f_held = 0;
always @(posedge clk) f_held <= f_visits == 0 ? f_held_at_first : f_comes || (f_held && !f_goes);
always @* if (f_visits != 0) begin
    if (f_comes || f_forgets) assume (!f_held);
    if (f_goes) leaves_once: assert (f_held);
end

`include "one_clock.sv"

`HANDSHAKE(retired_stays, assume, retired.valid, retired.ready, retired.item)
`HANDSHAKE(upcoming_stays, assume, readers.upcoming.valid, f_framer_takes, readers.upcoming.item)

// The sender offers only blocks that it has not retired, and the framer holds only what it was offered.
wire f_framer_takes = $anyseq;
wire f_upcoming = readers.upcoming.valid && readers.upcoming.words != 0;
wire f_named = f_upcoming && readers.upcoming.block == retired.block;
wire f_read = readers.holding && readers.framer.block == retired.block;
always @(posedge clk) if (f_live && retired.valid && $past(retired.valid && !retired.ready)) begin
    if (f_named) assume ($past(f_named));
    if (f_read) assume ($past(f_read || f_named));
end

`HANDSHAKE(report_stays, assert, fail.valid, fail.ready, fail.item)
`BOUNDED(freed_promptly, assert, f_waited, retired.valid && !retired.ready && retired.reason == 0 && !f_named && !f_read, 3)
always @* if (f_live) begin
    freed_once: assert (freed.valid == (retired.valid && retired.ready));
    if (freed.valid) frees_that_block: assert (freed.data == retired.block);
    if (freed.valid) never_while_in_use: assert (!f_named && !f_read);
    a_second_message_is_reported: cover (fail.valid && release.index != 0);
end

`include "one_clock.sv"

// After a reset the table names each slot in turn, and answers no lookup until then.
reg [2:0] f_cleared = 0;
always @(posedge clk) if (f_live && eviction.clearing) f_cleared <= f_cleared + 1;
always @* begin
    assume (eviction.clearing == (f_cleared < 2 * PEERS));
    if (eviction.clearing) assume (eviction.tx.peer == f_cleared / 2 && !lookup.ready);
    assume (lookup.peer < PEERS && eviction.tx.peer < PEERS);
    if (!f_live && f_age > 1) assume (!blocks.spare.valid);
    if (lookup.ready) assume (lookup.valid);
    if (sealed.ready) assume (sealed.valid);
end
`HANDSHAKE(spare_stays, assume, blocks.spare.valid, blocks.spare.ready, blocks.spare.data)
`HANDSHAKE(notes_stay, assume, notes.valid, notes.ready, notes.item)

`include "store_inputs.sv"

// One block, which may be any, and whether store holds it.
wire [SLOT - 1:0] f_block = $anyconst;
wire f_offered = blocks.spare.data == f_block, f_sealed = sealed.valid && sealed.block == f_block;
reg f_held = 0;
always @(posedge clk) if (f_live) f_held <= (blocks.spare.ready && f_offered) || (f_held && !(f_sealed && sealed.ready));
always @* begin
    if (blocks.spare.valid && f_offered) assume (!f_held);
    // A message has at least its header.
    assume (plan.filled != 0);
end

// Where the block may be: open for a peer, or on its way out. The current peer's record is in registers.
wire [PEERS - 1:0] f_open;
for (genvar f_peer = 0; f_peer < PEERS; f_peer = f_peer + 1) begin
    wire [FILL + SLOT - 1:0] f_record = plan.save && plan.peer == f_peer ? plan.saved : plan.per_peer.block_ram.cells[f_peer];
    assign f_open[f_peer] = f_record[FILL - 1:0] != 0 && f_record[FILL +: SLOT] == f_block;
end
wire [2:0] f_leaving = {store.job.valid && store.job.seal && store.job.block == f_block, copy.seal && copy.pending.block == f_block, f_sealed};

// An open block is in the queue of openings, so that it is sealed in the end.
wire [1:0] f_queued = plan.fifo.write_at - plan.fifo.read_at;
wire [3:0] f_listed;
for (genvar f_cell = 0; f_cell < 4; f_cell = f_cell + 1) begin
    wire [1:0] f_place = f_cell - plan.fifo.read_at;
    assign f_listed[f_cell] = f_place < f_queued && plan.fifo.cells[f_cell] == {f_open[1], f_block};
end
wire f_oldest = plan.oldest.valid && !plan.oldest.ready && plan.fifo.leaving == {f_open[1], f_block};

always @* if (f_live) begin
    if (blocks.spare.ready) takes_what_is_offered: assert (blocks.spare.valid);
    if (eviction.drained && !eviction.clearing) none_leaks: assert (!f_held);
    lemma_count: assert (plan.openings == f_queued + plan.oldest.valid);
    if (!eviction.clearing) begin
        in_exactly_one_place: assert ($countones({f_open, f_leaving}) == f_held);
        if (f_open != 0) lemma_listed: assert (f_listed != 0 || f_oldest || (plan.state == plan.State.SEAL && f_open[plan.peer]));
    end
    two_blocks_are_open: cover (plan.openings == 2 && f_held);
end

// Lemmas, which make the claims inductive.
wire [FILL + SLOT - 1:0] f_stored = plan.per_peer.block_ram.cells[plan.peer];
wire f_refused = store.destination.reason != 0;
always @* if (f_live && !eviction.clearing) begin
    lemma_queue: assert (plan.openings <= 4 && (plan.oldest.valid || !plan.oldest.ready));
    lemma_copy: assert (!(copy.ahead && copy.seal) && copy.copying.idle == !(copy.within || copy.ahead || copy.seal));
    if (plan.save) lemma_save: assert (plan.state == plan.State.PICK);
    case (plan.state)
        plan.State.PICK: lemma_pick: assert (plan.save || plan.saved == f_stored);
        plan.State.SEAL: lemma_seal: assert (plan.saved == f_stored && plan.fill != 0);
        plan.State.PLACE: lemma_place: assert (plan.openings < 4 && plan.saved == f_stored && store.destination.valid && plan.refused == f_refused
            && plan.fresh == (f_refused || plan.fill == 0) && (blocks.spare.valid || !plan.fresh));
        plan.State.FETCH: lemma_fetch: assert (plan.per_peer.block_ram.fetched == f_stored);
        plan.State.LOAD: lemma_load: assert (plan.fetched == f_stored);
        default: lemma_state: assert (plan.state == plan.State.ADDRESS);
    endcase
end
always @* lemma_start: assert (f_cleared <= 2 * PEERS && (f_live || (!f_held && f_cleared == 0)));

// A message is written where its job says, even if it was begun ahead of the job on a guess.
reg [SLOT - 1:0] f_guessed = 0;
always @(posedge clk) if (copy.begin) f_guessed <= blocks.spare.data;
always @* if (f_live) begin
    if (copy.begin && store.job.valid) begins_only_its_job: assert (store.job.copy);
    if (copy.ahead && store.job.valid && store.job.block == f_block)
        guess_was_right: assert (store.job.copy && store.job.index == 0 && f_guessed == f_block);
    if (copy.ahead && !store.job.valid)
        lemma_guess: assert (plan.openings == 0 && blocks.spare.valid && blocks.spare.data == f_guessed);
    if (!store.job.valid) lemma_job: assert (!store.job.copy);
end

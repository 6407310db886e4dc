// A FIFO behind its reset bridge. A clock that is high in a step has an edge there, and both clocks are free: any
// ratio, jitter, coinciding edges or pauses.

// A reset input follows its own clock, and lasts 8 rounds, a round being an edge of each clock. A period of the
// slower clock holds at least one round. One of the two inputs is high at power-up.
`define REQUEST(ask, own_clk, was, may_change, rounds, seen) \
    reg was = 0, may_change = 1; \
    reg [HOLD - 1:0] rounds = 0; \
    reg [1:0] seen = 0; \
    always @(posedge f_step) begin \
        {was, may_change} <= {ask, own_clk}; \
        seen <= seen | {write_clk, read_clk}; \
        if (&(seen | {write_clk, read_clk})) {rounds, seen} <= {rounds[HOLD - 2:0], 3'b100}; \
        if (!ask) {rounds, seen} <= 0; \
    end \
    always @* if (ask != was) assume (may_change && (ask || rounds[HOLD - 1]));
`REQUEST(write_ask, write_clk, f_write_asked, f_write_ticked, f_write_rounds, f_write_seen)
`REQUEST(read_ask, read_clk, f_read_asked, f_read_ticked, f_read_rounds, f_read_seen)
reg f_live = 0;
wire f_released = (f_write_asked && !write_ask) || (f_read_asked && !read_ask);
always @(posedge f_step) if (f_released) f_live <= 1;
always @* if (!f_live && !f_released) assume (write_ask || read_ask);
always @* if (f_released) resets_overlap: assert (write_rst && read_rst);

// Each word carries its number since the writer's reset, and whether it came after one chosen reset.
reg f_was_chosen = 0, f_writer_knows = 0, f_reader_knows = 0, f_first_was_after = 0, f_any_taken = 0;
reg [BITS - 1:0] f_written = 0, f_taken = 0;
wire f_choose = $anyseq;
wire [BITS - 1:0] f_held = f_written - f_taken;
wire f_chosen = f_was_chosen || (f_live && write_rst && read_rst && f_choose);
always @(posedge f_step) f_was_chosen <= f_chosen;
always @* assume (sink.data == {f_writer_knows, f_written});

// With slack, the writer may go on for that many words after ready has fallen.
reg [2:0] f_credit = 0;
reg f_write_was_reset = 0, f_read_was_reset = 0;
wire f_writes = sink.valid && (sink.ready || slack != 0);
always @* if (slack != 0) assume (!sink.valid || sink.ready || f_credit != 0);
always @(posedge write_clk) begin
    f_write_was_reset <= write_rst;
    f_written <= f_written + f_writes;
    f_credit <= sink.ready ? slack : f_credit - f_writes;
    if (write_rst) {f_written, f_credit, f_writer_knows} <= {{BITS + 3{1'b0}}, f_chosen};
end

reg f_waited = 0;
always @(posedge read_clk) begin
    f_read_was_reset <= read_rst;
    f_waited <= source.valid && !source.ready && !read_rst;
    if (source.valid && source.ready) begin
        f_taken <= f_taken + 1;
        {f_any_taken, f_first_was_after} <= {1'b1, source.data[BITS]};
    end
    if (read_rst) {f_taken, f_any_taken, f_reader_knows} <= {{BITS + 1{1'b0}}, f_chosen};
end

wire f_quiet = !(write_ask || read_ask || write_rst || read_rst);
reg [BITS - 1:0] f_write_pointer = 0, f_read_pointer = 0;
wire [BITS - 1:0] f_write_flips = f_write_pointer ^ dual_clock_fifo.write.gray;
wire [BITS - 1:0] f_read_flips = f_read_pointer ^ dual_clock_fifo.taken;
always @(posedge f_step) {f_write_pointer, f_read_pointer} <= {dual_clock_fifo.write.gray, dual_clock_fifo.taken};

always @* if (f_live) begin
    if (source.valid) begin
        in_order_and_once: assert (source.data[BITS - 1:0] == f_taken);
        never_stale: assert (source.data[BITS] || !f_reader_knows);
        never_spliced: assert (!f_any_taken || source.data[BITS] == f_first_was_after);
    end
    if (f_waited) offer_stays: assert (source.valid);
    if (f_quiet && drained) drained_is_true: assert (f_held == 0);
    if (f_write_was_reset) not_ready_in_reset: assert (!sink.ready);
    if (f_read_was_reset) not_valid_in_reset: assert (!source.valid);
    // What makes the synchronisers safe, which a digital model cannot otherwise show.
    if (!read_rst) write_pointer_is_gray: assert ((f_write_flips & (f_write_flips - 1)) == 0);
    if (!read_rst) read_pointer_is_gray: assert ((f_read_flips & (f_read_flips - 1)) == 0);

    full_after_a_second_reset: cover (f_quiet && f_reader_knows && source.valid && f_held == depth);
end

// Lemmas, which speed the proof: while the reader runs, the copies of the pointers stand in order.
function [BITS - 1:0] f_binary(input [BITS - 1:0] f_gray);
    f_binary = f_gray ^ f_gray >> 1 ^ f_gray >> 2;
endfunction
`define PLACE(name, pointer) wire [BITS - 1:0] name = f_binary(pointer) - f_binary(dual_clock_fifo.taken_seen);
`PLACE(f_at_1, dual_clock_fifo.taken_seen.meta)
`PLACE(f_at_2, dual_clock_fifo.taken)
`PLACE(f_at_3, dual_clock_fifo.fetch.gray)
`PLACE(f_at_4, dual_clock_fifo.written_seen)
`PLACE(f_at_5, dual_clock_fifo.written_seen.meta)
`PLACE(f_at_6, dual_clock_fifo.write.gray)
`define CODED(pointer_binary, pointer_ahead, pointer_gray) \
    (pointer_binary == f_binary(pointer_ahead) + 3'd1 && pointer_binary == f_binary(pointer_gray) + 3'd2)
always @* if (f_live && !read_rst) begin
    lemma_order: assert (f_at_1 <= f_at_2 && f_at_2 <= f_at_3 && f_at_3 <= f_at_4 && f_at_4 <= f_at_5
        && f_at_5 <= f_at_6 && f_at_6 <= depth && (f_at_6 < depth || !sink.ready));
    lemma_write: assert (`CODED(dual_clock_fifo.write.binary, dual_clock_fifo.write.ahead, dual_clock_fifo.write.gray));
    lemma_fetch: assert (`CODED(dual_clock_fifo.fetch.binary, dual_clock_fifo.fetch.ahead, dual_clock_fifo.fetch.gray));
    lemma_taken: assert (f_taken == f_binary(dual_clock_fifo.taken));
end

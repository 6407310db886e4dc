`include "one_clock.sv"

wire f_moves = tx.valid && tx.ready;
reg [1:0] f_words = 0, f_notes = 0;
always @(posedge clk) if (f_live) begin
    f_words <= f_words + f_moves - (words.valid && words.ready);
    f_notes <= f_notes + (f_moves && tx.data[64]) - (notes.valid && notes.ready);
end

always @* if (f_live) begin
    every_word_once: assert (f_words == !empty);
    one_note_per_header: assert (f_notes == (intake.within || intake.refusing));
    a_message_is_cut_short: cover (notes.valid && notes.ready && notes.reason == intake.CUT_SHORT);
end

`include "one_clock.sv"

reg f_within = 0;
reg [3:0] f_words = 0;
always @(posedge clk) if (f_live && frames.valid && frames.ready) begin
    f_within <= !frames.last;
    f_words <= frames.last ? 0 : f_words + (f_words != 15);
end
always @* if (f_within) assume (frames.ready);
always @(posedge clk) assume ($stable(identity.mac_addr));
`HANDSHAKE(departure_stays, assume, departure.valid, departure.ready, departure.kind)
`HANDSHAKE(reply_stays, assume, reply.valid, reply.ready, reply.ping)

// Frames taken and not yet ended.
reg [1:0] f_open = 0;
wire f_takes = reply.ready || (departure.valid && departure.ready);
always @(posedge clk) if (f_live) f_open <= f_open + f_takes - (frames.valid && frames.ready && frames.last);

`HANDSHAKE(first_word_stays, assert, frames.valid, frames.ready, frames.item)
always @(posedge clk) if (f_live) begin
    one_source_at_a_time: assert (!(reply.ready && departure.ready));
    if (f_within) never_split: assert (frames.valid && $stable(frames.empty));
    if (frames.valid && frames.last) never_a_runt: assert (f_words >= 7);
    one_frame_for_each: assert (f_open <= 1 && (f_open == 1 || !frames.valid));
    a_reply_follows_a_departure: cover (reply.ready && frames.valid && frames.last);
end

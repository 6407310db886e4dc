`include "one_clock.sv"

`HANDSHAKE(outgoing_stays, assert, outgoing.valid, outgoing.ready, outgoing.item)
always @* if (f_live) a_frame_waits: cover (outgoing.valid && !outgoing.ready);

`include "store_inputs.sv"

`HANDSHAKE(sealed_stays, assert, sealed.valid, sealed.ready, sealed.item)
`HANDSHAKE(lookup_stays, assert, lookup.valid, lookup.ready, lookup.address)
`HANDSHAKE(destination_stays, assert, store.destination.valid, store.destination.ready, store.destination.item)
`HANDSHAKE(job_stays, assert, store.job.valid, store.job.ready, store.job.item)
always @* if (f_live) everything_waits: cover (sealed.valid && store.job.valid && store.destination.valid);

"""Streams numbered messages through a node's echo until told to finish, and prints what became of them."""

import json
import select
import sys
from contextlib import suppress

from farfifo.host import Host, Settings

FLOWING = 200

node, number = sys.argv[1], int(sys.argv[2])
echoed, fresh, last = [], [], None
with Host("127.0.0.1", Settings(tx_blocks=64, retries=1000)) as host:
    while not echoed or echoed[-1] != last:
        if last is None and select.select([sys.stdin], [], [], 0)[0]:
            last = number + FLOWING
        with suppress(TimeoutError):
            while last is None or number <= last:
                host.send(node, number.to_bytes(4) * 360, timeout=0)
                number += 1
        with suppress(TimeoutError):
            for message in host.receive_batch(0.01):
                assert message.data == message.data[:4] * 360
                echoed.append(int.from_bytes(message.data[:4]))
                fresh += echoed[-1:] * message.fresh
                if len(echoed) == FLOWING:
                    print("flowing", flush=True)
    failed = [int.from_bytes(failure.data[:4]) for failure in host.failures()]
print(json.dumps([number, echoed, fresh, failed]))

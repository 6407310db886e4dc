"""Points a node's generator at a host that dawdles, and prints what it got."""

import json
import sys
import time
from ipaddress import IPv4Address

from farfifo.control import FIRST_WORD
from farfifo.host import Host, Settings
from farfifo.host.fleet import Fleet

COUNT, BLOCKS = 500, 8

node = sys.argv[1]
with Host("127.0.0.1", Settings(rx_blocks=BLOCKS)) as host:
    fleet = Fleet(host)
    fleet.survey([node])
    fleet.command(
        node, destination=int(IPv4Address(host.address)), shortest=1440, longest=1440, count=COUNT, start=0
    )
    batches = [host.receive_batch(60)]
    time.sleep(2)
    while sum(map(len, batches)) < COUNT:
        batches.append(host.receive_batch(60))
    report = fleet.survey([node]).reports[node]
serials = [FIRST_WORD.unpack(data)["serial"] for batch in batches for data in batch.data]
held_back = max(map(len, batches)) == BLOCKS
print(json.dumps({"serials": serials, "failed": report["failed_messages"], "held_back": held_back}))

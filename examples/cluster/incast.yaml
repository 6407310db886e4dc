# 99 boards send to one through a shallow queue. The plot shows the queue fill, and the senders back off.
#
#     farfifo sim examples/cluster/incast.yaml --plot incast.png
nodes: 100
warmup_us: 2000
duration_us: 2000
network:
  queue_kb: 256
traffic:
  - pattern: many_to_one

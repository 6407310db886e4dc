# Four boards, a poor network, and a mishap for each.
#
#     farfifo sim examples/cluster/bad_day.yaml --plot bad_day.png --pcap bad_day.pcap
nodes: 4
duration_us: 2000
config: {timeout_us: 25, retries: 20}  # gives up after 500 us, so that the run can be short
network: {queue_kb: 64}
faults: {loss: 0.01, duplicate: 0.01, reorder: 0.05, switch_damage: 0.001}
boards:
  - {nodes: [1], user_clock_mhz: 100, power_up: random}
traffic:
  - {pattern: all_to_all, size: 1, max_size: 1440}
events:
  - {kind: stall, node: 0, at_us: 300, for_us: 200}
  - {kind: reset_user, node: 1, at_us: 700}
  - {kind: unplug, node: 2, at_us: 900, for_us: 600}
  - {kind: swap, node: 3, at_us: 1800}

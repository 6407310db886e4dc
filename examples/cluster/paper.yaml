# The experiment of Song et al. (2015): 100 boards on one switch, in pairs, each sending 1024-byte
# messages as fast as it can, with 256 blocks each way and directly on IP.
#
#     farfifo sim examples/cluster/paper.yaml --plot paper.png
nodes: 100
duration_us: 1000
config:
  encapsulation: ip
  tx_blocks: 256
  rx_blocks: 256
traffic:
  - pattern: pairs
    size: 1024

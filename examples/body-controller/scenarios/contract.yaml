description: One wait is enough for bus-contract to check periods, lengths, ranges, counters and checksums.
tags: [smoke]
requirements: [BCM-9]
steps:
  - wait: 1.5s

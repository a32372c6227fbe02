description: The VIN takes three frames, and what the node cannot do is refused.
tags: [smoke, diagnostics]
requirements: [BCM-8]
steps:
  - {uds: 22 F1 90, reply: 62 F1 90 4C 46 54 42 45 4E 43 48 30 42 43 4D 30 30 30 30 31}
  - {uds: 3E 00, reply: 7E 00}
  - {uds: 22 12 34, reply: 7F 22 31}
  - {uds: 27 01, reply: 7F 27 11}
  - {uds: 3E 80, reply: none, within: 100ms}

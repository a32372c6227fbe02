# The body controller is a Linux program on vcan, in real time.
dbc: ../body.dbc
nodes:
  BCM:
    command: [../build/bcm-node]
    diagnostics: {request: 0x740, response: 0x748}
messages:
  EngineData:
    counter: Alive
    checksum: {signal: Crc, kind: e2e-p1, data_id: 0x123}
  Lamps:
    counter: Alive
    checksum: {signal: Crc, kind: j1850}

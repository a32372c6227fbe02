# The body controller is an image on an emulated STM32F103.
dbc: ../body.dbc
nodes:
  BCM:
    image: ../build/bcm.elf
    diagnostics: {request: 0x740, response: 0x748}
messages:
  EngineData:
    counter: Alive
    checksum: {signal: Crc, kind: e2e-p1, data_id: 0x123}
  Lamps:
    counter: Alive
    checksum: {signal: Crc, kind: j1850}

# The course building with a simpler drive. Firmware needs neither Level nor NUDGE here.
name: classic
drive:
  fast: 1m/s
  instant_stop: true
hoistway:
  levelling: false

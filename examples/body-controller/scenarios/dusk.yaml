description: The light fades and comes back, and the automatic low beam follows it without flicker.
tags: [lamps]
requirements: [BCM-2]
steps:
  - set: LightSwitch Position=AUTO Ambient=600
  - {set: LightSwitch Ambient=0, over: 1s}
  - {expect: bus.Lamps.LowBeam == ON, within: 1.2s}
  - set: LightSwitch Ambient=300
  - {expect: bus.Lamps.LowBeam == ON, for: 300ms}
  - {set: LightSwitch Ambient=600, over: 300ms}
  - {expect: bus.LightSwitch.Ambient == 600, within: 500ms, for: 200ms}
rules:
  - name: the low beam is on in the dark
    when: bus.LightSwitch.Ambient < 200
    then: bus.Lamps.LowBeam == ON
    within: 100ms
  - name: the low beam is off in daylight
    when: bus.LightSwitch.Ambient >= 400
    then: bus.Lamps.LowBeam == OFF
    within: 100ms

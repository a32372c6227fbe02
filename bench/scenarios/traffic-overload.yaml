name: the lift delivers someone who at first overloads the car
let:
  here: {near: 3 FRONT}
  there: {near: 4 FRONT, where: there.floor != here.floor}
  boarding: 4 + stroke + people.lamp_look + people.door_look + people.crossing.most
start: {floor: $(here.floor)}
passengers: [0s $(here.floor) $(here.side) $(there.floor) $(there.side)]
steps:
  - {load: $(car.capacity - people.weight * 2 / 3)lb, for: $(boarding)s}
  - {expect: plant.overloaded, within: $(boarding)s}

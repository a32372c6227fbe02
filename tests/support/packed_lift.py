"""A layout such as a team might have, for every message of the lift.

The frames have 11-bit IDs, a checksum and a counter. Their signals are big-endian, scaled, in other
units and with other codes than the lift's.
"""

import itertools
import re
import subprocess
from dataclasses import dataclass, field

# A frame's name, its period in ms, whether it is also sent on change, and its message types. It
# stands once for each sender, and again whenever it is full.
GROUPS = [
    ("Doors", 50, True, ["DoorReversal", "DoorClosed", "DoorOpened", "HoistwayLimit"]),
    ("Levels", 10, False, ["Level"]),
    ("Shaft", 50, False, ["EmergencyBrake", "CarLevelPosition", "AtFloor"]),
    ("Motion", 20, False, ["DriveSpeed", "Drive"]),
    ("Motors", 50, False, ["DoorMotor"]),
    ("Dispatch", 50, False, ["DesiredFloor", "DesiredDwell"]),
    ("Load", 200, False, ["CarWeight", "CarWeightAlarm"]),
    ("Calls", 100, False, ["CarCall", "HallCall"]),
    ("Lamps", 100, True, ["CarLight", "HallLight", "CarLantern", "CarPositionIndicator"]),
    ("Status", 500, False, ["NodeStatus"]),
]

# Bits, factor, offset and unit.
NUMBERS = {
    "CarLevelPosition.value": (15, 0.01, -1, "m"),
    "DriveSpeed.speed": (12, 0.25, 0, "cm/s"),
    "CarWeight.value": (13, 0.5, 0, "kg"),
    "DesiredDwell.value": (9, 0.05, 0, "s"),
    "DesiredFloor.floor": (6, 1, 1, ""),
    "CarPositionIndicator.value": (6, 1, 0, ""),
    "NodeStatus.tx_errors": (8, 1, 0, ""),
    "NodeStatus.rx_errors": (8, 1, 0, ""),
}
LEFT_OUT = ["NodeStatus.firmware"]
INVERTED = ["DoorOpened", "HoistwayLimit", "CarCall"]
HEADER_BITS = 12  # the checksum and the counter
FD_LENGTHS = [*range(9), 12, 16, 20, 24, 32, 48, 64]


@dataclass
class Frame:
    name: str
    id: int
    period_ms: int
    on_change: bool
    bits: int = 0
    lines: list = field(default_factory=list)

    def add(self, name, bits, factor=1, offset=0, unit=""):
        start = self.bits // 8 * 8 + 7 - self.bits % 8
        self.lines.append(f' SG_ {name} : {start}|{bits}@0+ ({factor},{offset}) [0|0] "{unit}" X')
        self.bits += bits

    @property
    def length(self):
        return next(length for length in FD_LENGTHS if 8 * length >= self.bits)


def own_messages(program, building):
    """The name, sender and fields of each message and wire. A field has its labels."""
    text = subprocess.run([program, "dbc", "--building", building], check=True, text=True,
                          capture_output=True).stdout
    labels = {(number, name): re.findall(r'"(\w+)"', rest)
              for number, name, rest in re.findall(r"^VAL_ (\d+) (\w+) (.*)", text, re.M)}
    return [(name, sender, {each: labels.get((number, each), [])
                            for each in re.findall(r"SG_ (\w+)", signals)})
            for number, name, sender, signals
            in re.findall(r"^BO_ (\d+) (\w+): \d+ (\w+)\n((?: SG_.*\n)*)", text, re.M)]


def signals_for(message, fields):
    """For each field: its name in the map, the signal's name and shape, and the map's entry."""
    plain = message.removeprefix("Wire_")
    kind = plain.split("_")[0]
    for name, labels in fields.items():
        key = re.sub("^Wire_", "wire.", message) + (f".{name}" if len(fields) > 1 else "")
        signal = f"{message}_{name}".replace("_", "").lower()
        if f"{kind}.{name}" in LEFT_OUT:
            continue
        if f"{kind}.{name}" in NUMBERS:
            yield key, signal, NUMBERS[f"{kind}.{name}"], "%s"
        elif len(labels) > 2:
            values = ", ".join(f"{label}: {7 - code}" for code, label in enumerate(labels))
            yield key, signal, (3,), f"{{signal: %s, values: {{{values}}}}}"
        else:
            yield key, signal, (1,), "not %s" if kind in INVERTED else "%s"


def layout(messages, most_bytes, wires, shaft_ms):
    frames, entries = [], []
    for group, period_ms, on_change, kinds in GROUPS:
        period_ms = shaft_ms if group == "Shaft" else period_ms
        kinds = kinds + [f"Wire_{kind}" for kind in kinds if kind in wires]
        members = [each for each in messages if re.match("(Wire_)?[^_]*", each[0])[0] in kinds]
        members.sort(key=lambda each: each[1])
        for _, sent in itertools.groupby(members, lambda each: each[1]):
            frame = None
            for name, _, fields in sent:
                signals = list(signals_for(name, fields))
                bits = sum(shape[0] for _, _, shape, _ in signals)
                if frame is None or frame.bits + bits > 8 * most_bytes:
                    number = 1 + sum(each.name.startswith(group) for each in frames)
                    frame = Frame(f"{group}{number}", 0x40 + 8 * len(frames), period_ms, on_change)
                    frames.append(frame)
                    frame.add("Crc", 8)
                    frame.add("Alive", HEADER_BITS - 8)
                frame.on_change |= name.startswith("Wire_")
                for key, signal, shape, entry in signals:
                    frame.add(signal, *shape)
                    entries.append(f"  {key}: " + entry % f"{frame.name}.{signal}")
    return frames, entries


def dbc_text(frames, timed):
    lines = ['VERSION ""', "NS_ :", "BS_:", "BU_: X"]
    for frame in frames:
        lines += [f"BO_ {frame.id} {frame.name}: {frame.length} X", *frame.lines, ""]
    if timed:
        lines += ['BA_DEF_ BO_ "GenMsgCycleTime" INT 0 60000;',
                  'BA_DEF_ BO_ "GenMsgSendType" ENUM "Cyclic","CyclicAndOnChange";']
        for frame in frames:
            lines += [f'BA_ "GenMsgCycleTime" BO_ {frame.id} {frame.period_ms};',
                      f'BA_ "GenMsgSendType" BO_ {frame.id} {int(frame.on_change)};']
    return "\n".join(lines) + "\n"


def packed_bench(program, folder, rest="", name="packed", building="course", fd=False, timed=True,
                 wires=(), shaft_ms=50):
    """Writes NAME.dbc and NAME.yaml, and gives the latter's path.

    `rest` is more of the bench file, and `wires` the types of wire that travel on the bus too.
    Unless it is `timed`, the DBC has no periods and no send types. `shaft_ms` is the period of the
    car's position and the floors' sensors.
    """
    frames, entries = layout(own_messages(program, building), 64 if fd else 8, wires, shaft_ms)
    (folder / f"{name}.dbc").write_text(dbc_text(frames, timed))
    lines = ["plant: lift", f"dbc: {name}.dbc", *["data_bitrate: 2M"] * fd, "messages:", '  "*":',
             "    counter: Alive", "    checksum: {signal: Crc, kind: j1850, with_id: true}",
             *["    fd: true"] * fd, "map:", *entries, rest]
    bench = folder / f"{name}.yaml"
    bench.write_text("\n".join(lines) + "\n")
    return bench

"""Traces and the DBC, as python-can, canmatrix and can-utils read them."""

import collections
import itertools
import subprocess

import can
import canmatrix.formats
import pytest


def read_log(path):
    with can.CanutilsLogReader(path) as reader:
        return list(reader)


def load_dbc(liftbench, tmp_path, *options):
    (tmp_path / "lift.dbc").write_text(liftbench("dbc", *options).stdout)
    return canmatrix.formats.loadp_flat(str(tmp_path / "lift.dbc"))


def decode(matrix, messages):
    """For each `Message.signal`, its (time, physical value or label) at every frame."""
    frames = {frame.arbitration_id.id: frame for frame in matrix.frames}
    decoded, series = {}, collections.defaultdict(list)
    for message in messages:
        frame, data = frames[message.arbitration_id], bytes(message.data)
        if (frame.name, data) not in decoded:
            assert message.is_extended_id and frame.arbitration_id.extended
            assert frame.size == len(data)
            decoded[frame.name, data] = {
                name: signal.signal.values.get(signal.raw_value, float(signal.phys_value))
                for name, signal in frame.decode(data).items()}
        for name, value in decoded[frame.name, data].items():
            series[f"{frame.name}.{name}"].append((message.timestamp, value))
    return series


def changes(series):
    return [value for value, _ in itertools.groupby(value for _, value in series)]


def bits_on_the_wire(identifier, data):
    """An extended data frame with its stuff bits and intermission, by ISO 11898-1."""
    text = f"0{identifier >> 18:011b}11{identifier & 0x3FFFF:018b}000{len(data):04b}"
    text += "".join(f"{byte:08b}" for byte in data)
    remainder = int(text, 2) << 15
    while remainder.bit_length() > 15:
        remainder ^= 0xC599 << (remainder.bit_length() - 16)
    stuffed = ""
    for bit in f"{text}{remainder:015b}":
        stuffed += bit
        stuffed += {"00000": "1", "11111": "0"}.get(stuffed[-5:], "")
    return len(stuffed) + 13


def test_canmatrix_decodes_a_trace_to_the_plants_values(liftbench, tmp_path):
    (tmp_path / "one.pass").write_text("1s 1 FRONT 7 BACK")
    liftbench("run", "one.pass", "--trace", "bus.log", "--wire-trace", "wires.log")
    matrix = load_dbc(liftbench, tmp_path)
    bus = decode(matrix, read_log(tmp_path / "bus.log"))
    wires = decode(matrix, read_log(tmp_path / "wires.log"))

    assert changes(bus["CarWeight.value"]) == [0, 150]
    assert changes(bus["AtFloor_1_Front.value"]) == [1, 0]
    assert changes(bus["AtFloor_4_Front.value"]) == [0]
    assert changes(bus["AtFloor_7_Back.value"]) == [0, 1]
    assert changes(bus["Drive.speed"]) == ["STOP", "SLOW", "FAST", "SLOW", "LEVEL", "STOP"]
    assert changes(bus["DesiredFloor.floor"]) == [1, 7]
    assert changes(bus["NodeStatus_3.state"]) == ["STARTING", "RUNNING"]
    assert max(value for _, value in bus["DriveSpeed.speed"]) == 5.0
    assert changes(wires["Wire_CarPositionIndicator.value"]) == [1, 2, 3, 4, 5, 6, 7]
    assert changes(wires["Wire_DoorMotor_Front_Left.value"]) == [
        "STOP", "OPEN", "STOP", "CLOSE", "STOP"]
    assert wires["Wire_HallCall_1_Front_Up.value"][1] == (1.2, 1)

    # The decoded speed adds up to the six floors of 5 m that the decoded position shows.
    speeds = bus["DriveSpeed.speed"]
    travelled = sum((t1 - t0) * (v0 + v1) / 2 for (t0, v0), (t1, v1) in zip(speeds, speeds[1:]))
    assert travelled == pytest.approx(30, abs=0.01)
    assert bus["CarLevelPosition.value"][-1][1] in (29900, 30000)


def test_canmatrix_reads_signs_cycle_times_and_senders(liftbench, tmp_path):
    matrix = load_dbc(liftbench, tmp_path)
    position = matrix.frame_by_name("CarLevelPosition")
    assert position.decode((-100).to_bytes(4, "little", signed=True))["value"].phys_value == -100
    assert (position.cycle_time, position.transmitters) == (50, ["plant"])
    assert matrix.frame_by_name("DoorMotor_Back_Left").transmitters == ["door_back"]
    assert matrix.frame_by_name("HallCall_7_Back_Down").arbitration_id.id == 0x111B
    assert matrix.frame_by_name("Wire_DoorMotor_Front_Left").arbitration_id.id == 0x10A00
    assert matrix.frame_by_name("AtFloor_2_Front") is None


@pytest.mark.parametrize("building", ["course", "classic", "office"])
def test_the_bus_carries_every_periodic_message_at_its_period(liftbench, tmp_path, building):
    result = liftbench("run", "--building", building, "--trace", "bus.log", "--json").result
    log = read_log(tmp_path / "bus.log")
    counts, changes, latest = collections.Counter(), collections.Counter(), {}
    for frame in log:
        counts[frame.arbitration_id] += 1
        changes[frame.arbitration_id] += latest.get(frame.arbitration_id, frame.data) != frame.data
        latest[frame.arbitration_id] = frame.data
    frames = load_dbc(liftbench, tmp_path, "--building", building).frames
    periods = {frame.arbitration_id.id: frame.cycle_time for frame in frames if frame.cycle_time}
    assert set(counts) == set(periods)
    assert sum(counts.values()) == result["bus"]["frames"]
    for identifier, period_ms in periods.items():
        also_on_change = identifier >> 8 in (0x02, 0x03, 0x09, 0x0C)
        extra = counts[identifier] - result["sim_seconds"] * 1000 / period_ms
        assert -2 <= extra <= 1 + also_on_change * changes[identifier]


@pytest.mark.parametrize("bitrate", [250000, 200000])
def test_frames_take_their_exact_time_and_never_overlap(liftbench, tmp_path, bitrate):
    result = liftbench("run", "--bitrate", bitrate, "--trace", "bus.log", "--json").result
    lengths, idle_us, end_us, busy_us = {}, [], 0, 0
    for frame in read_log(tmp_path / "bus.log"):
        key = frame.arbitration_id, bytes(frame.data)
        if key not in lengths:
            lengths[key] = bits_on_the_wire(*key) * 1_000_000 // bitrate
        idle_us.append(round(frame.timestamp * 1e6) - lengths[key] - end_us)
        end_us = round(frame.timestamp * 1e6)
        busy_us += lengths[key]
    assert min(idle_us) == 0
    assert idle_us.count(0) > len(idle_us) / 2
    assert result["bus"]["load"] == pytest.approx(busy_us / 1e6 / result["sim_seconds"])


@pytest.mark.parametrize("percent, share", [(50, 1 / 3), (100, 1 / 2)])
def test_drops_take_their_share_but_never_two_in_a_row(liftbench, tmp_path, percent, share):
    bus = liftbench("run", "--drop", percent, "--trace", "bus.log", "--json").result["bus"]
    frames = read_log(tmp_path / "bus.log")
    assert bus["dropped"] / bus["frames"] == pytest.approx(share, abs=0.01)
    assert len(frames) == bus["frames"] - bus["dropped"]

    matrix = load_dbc(liftbench, tmp_path)
    periods = {frame.arbitration_id.id: frame.cycle_time / 1000 for frame in matrix.frames}
    last, longest = {}, 0
    for frame in frames:
        gap = frame.timestamp - last.get(frame.arbitration_id, frame.timestamp)
        longest = max(longest, round(gap / periods[frame.arbitration_id]))
        last[frame.arbitration_id] = frame.timestamp
    assert longest == 2


def test_a_seed_decides_the_trace(liftbench, tmp_path, crowded):
    def trace(seed):
        liftbench("run", crowded, "--seed", seed, "--drop", 20, "--trace", "bus.log")
        return (tmp_path / "bus.log").read_bytes()

    assert trace(3) == trace(3) != trace(4)


def test_drops_do_not_change_the_passengers(liftbench, tmp_path):
    def first_press(*options):
        liftbench("run", "--seed", 5, "--wire-trace", "wires.log", *options)
        return [frame.timestamp for frame in read_log(tmp_path / "wires.log")
                if frame.arbitration_id == 0x11108][:3]

    _, pressed, released = first_press()
    assert first_press("--drop", 50) == [0, pressed, released]


def test_can_utils_read_every_line_of_a_trace(liftbench, tmp_path):
    frames = liftbench("run", "--trace", "bus.log", "--json").result["bus"]["frames"]
    with (tmp_path / "bus.log").open() as log:
        lines = subprocess.check_output(["log2long"], stdin=log, text=True).splitlines()
    assert len(lines) == frames
    assert lines[0].split()[1:5] == ["vcan0", "00000100", "[1]", "00"]

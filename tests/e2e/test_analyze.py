"""`analyze`, against the reference tables and the lift's own runs."""

import csv
from pathlib import Path

import pytest

ORACLES = Path(__file__).resolve().parents[3] / "shared/oracles"
needs_oracles = pytest.mark.skipif(not ORACLES.is_dir(), reason="../shared/oracles is not there")


@pytest.fixture
def analyze(liftbench, tmp_path):
    """Of a DBC with these (name, bytes, cycle time in ms), in order of priority."""
    def call(messages, *options, more="", expect=0):
        text = "".join(f"BO_ {n} {name}: {size} X\n" for n, (name, size, _) in enumerate(messages))
        text += "".join(f'BA_ "GenMsgCycleTime" BO_ {n} {period};\n'
                        for n, (*_, period) in enumerate(messages))
        (tmp_path / "m.dbc").write_text(text + more)
        done = liftbench("analyze", "--dbc", "m.dbc", *options, "--json", expect=expect)
        return getattr(done, "result", done.stderr)
    return call


def column(result, name):
    return [message[name] for message in result["messages"]]


def oracle(name):
    rows = list(csv.DictReader((ORACLES / name).open(), delimiter="\t"))
    return rows, [(row.get("message", f"M{n}"), row["dlc"], int(row["period_us"]) / 1000)
                  for n, row in enumerate(rows)]


@needs_oracles
def test_the_table_of_davis_is_reproduced(analyze):
    rows, messages = oracle("response_times_davis.tsv")
    result = analyze(messages, "--bitrate", rows[0]["bitrate"], expect=1,
                     *(f"--deadline={row['message']}={row['deadline_us']}us" for row in rows))
    assert column(result, "response_us") == [int(row["response_us"]) for row in rows]
    assert column(result, "frame_us") == [int(row["frame_us"]) for row in rows]
    assert (result["misses"], result["lowest_bitrate"]) == (["C"], 250000)


@needs_oracles
def test_the_table_of_broster_is_reproduced(analyze):
    rows, messages = oracle("response_times_broster.tsv")
    result = analyze(messages, "--bitrate", rows[0]["bitrate"])
    for ours, theirs in [("response_us", "response_with_intermission_us"),
                         ("end_of_frame_us", "response_to_end_of_frame_us")]:
        assert column(result, ours) == [int(row[theirs]) for row in rows]


def test_the_lift_meets_its_periods_at_250_and_200_kbit_but_not_at_125(liftbench):
    for bitrate in ["250k", "200k"]:
        result = liftbench("analyze", "--bitrate", bitrate, "--json").result
        assert result["schedulable"] is True and result["lowest_bitrate"] == 250000
    text = liftbench("analyze", "--bitrate", "125k", expect=1).stdout
    assert "can miss the deadline: Level_Up, Level_Down.\n" in text


# At 125 kbit/s, a frame of 7 bytes takes 1 ms.
def test_jitter_delays_a_message_and_lets_it_hit_others_twice(analyze):
    messages = [("A", 7, 10), ("B", 7, 10), ("C", 7, 10)]
    assert column(analyze(messages, "--bitrate=125k"), "response_us") == [2000, 3000, 3000]
    result = analyze(messages, "--bitrate=125k", "--jitter=1ms", "--jitter=a=9ms", expect=1)
    assert column(result, "response_us") == [11000, 5000, 5000]
    assert column(result, "schedulable") == [False, True, True]
    named = analyze([("One", 1, 10), ("0", 1, 10)], "--jitter=0=1ms")
    assert column(named, "jitter_us") == [0, 1000]
    assert 'did you mean "Brake"' in analyze([("Brake", 1, 1)], "--jitter=Brak=1ms", expect=2)


def test_a_nodes_jitter_comes_from_the_bench_file(liftbench, tmp_path):
    (tmp_path / "b.yaml").write_text("nodes: {drive: {jitter: 15ms}}\n")
    assert liftbench("analyze", "--bench", "b.yaml", "--json", expect=1).result["misses"] == [
        "DriveSpeed"]


def test_a_message_without_a_cycle_time_is_listed_blocks_and_can_be_given_one(analyze):
    messages = [("A", 0, 10), ("Event", 7, 0), ("C", 7, 10)]
    result = analyze(messages[:2], "--bitrate=125k")
    assert column(result, "response_us") == [1440, None]
    assert column(result, "schedulable") == [True, None]
    assert result["caveats"][0].startswith("1 message has no cycle time")
    result = analyze(messages, "--bitrate=125k", "--period=5ms")
    assert column(result, "period_us") == [10000, 5000, 10000] and result["caveats"] == []
    assert column(result, "response_us") == [1440, 2440, 2440]
    assert analyze([("Event", 7, 0)], expect=3)["schedulable"] is None


@pytest.mark.parametrize("urgent, more, why", [
    (("B", 7, 0), "", "B has no cycle time"), (("B", 100, 10), "", "B takes several frames"),
    (("B", 7, 10), 'BA_ "GenMsgSendType" BO_ 1 "CyclicAndOnChange";', "B is also sent on events")])
def test_nothing_is_proved_below_frames_whose_rate_has_no_limit(analyze, urgent, more, why):
    messages = [("A", 7, 10), urgent, ("C", 7, 10)]
    result = analyze(messages, more=more, expect=3)
    assert (result["schedulable"], result["lowest_bitrate"]) == (None, None)
    assert column(result, "schedulable") == [True, None, None]
    last = result["messages"][-1]
    assert (last["response_us"], last["reason"]) == (None, "not proved: " + why)
    assert analyze(messages, "--period=B=10ms", more=more)["schedulable"] is True
    assert analyze(messages, "--deadline=C=1us", more=more, expect=1)["misses"] == ["C"]


def test_nothing_is_proved_below_an_unknown_id_or_with_a_fifo_node(analyze, liftbench, tmp_path):
    (tmp_path / "f.log").write_text("(1.0) can0 000#\n(1.1) can0 00000001#\n")
    result = analyze([("A", 0, 10), ("B", 0, 10)], "f.log", expect=3)
    assert column(result, "schedulable") == [True, None]
    (tmp_path / "b.yaml").write_text("nodes: {drive: {fifo: true}}\n")
    assert "a node has `fifo`" in liftbench("analyze", "--bench", "b.yaml", expect=3).stdout


def test_an_unknown_id_blocks_and_a_deadline_without_a_period_is_not_proved(analyze, tmp_path):
    (tmp_path / "f.log").write_text("(1.0) can0 000#00\n(1.1) can0 300#0011223344556677\n")
    assert column(analyze([("A", 1, 10)], "f.log", "--bitrate=500k"), "response_us") == [400]
    analyze([("A", 1, 10), ("Event", 1, 0)], "--deadline=Event=1ms", expect=3)
    analyze([("A", 1, 10), ("Event", 1, 0)], "--deadline=1ms")


def test_an_overloaded_bus_has_no_bound_and_perhaps_no_bit_rate(analyze):
    result = analyze([("A", 7, 2), ("B", 7, 1.5)], more='BA_ "Baudrate" 125000;', expect=1)
    assert column(result, "response_us") == [2000, None] and result["misses"] == ["B"]
    assert result["load"] == pytest.approx(1 / 2 + 1 / 1.5) and result["lowest_bitrate"] == 250000
    result = analyze([("A", 7, 0.1)], expect=1)
    assert result["lowest_bitrate"] is None and "500 kbit/s is assumed" in result["caveats"][0]


def test_fd_frames_are_padded_and_switch_their_bit_rate(analyze):
    messages = [("Fd", 60, 10), ("Blob", 100, 10)]
    slow = analyze(messages, "--bitrate=500k")
    assert column(slow, "frame_us")[0] == 712 * 2 and column(slow, "schedulable") == [True, None]
    assert "too long" in slow["caveats"][0] and "--data-bitrate" in slow["caveats"][1]
    assert "below" in analyze(messages, "--bitrate=500k", "--data-bitrate=100k", expect=2)
    fast = analyze(messages, "--bitrate=500k", more='BA_ "BaudrateCANFD" 2000000;')
    assert column(fast, "frame_us")[0] == 34 * 2 + 678 / 2


def test_a_runs_gaps_are_within_their_bounds_unless_frames_are_missing(liftbench):
    run = liftbench("run", "--drop", 50, "--out", ".", "--trace", "t.log", "--json").result
    result = liftbench("analyze", "recording.lbr", "--json").result
    assert result["measured"]["frames"] == run["bus"]["frames"]
    assert result["measured"]["load"] == pytest.approx(run["bus"]["load"], abs=0.002)
    periodic = [m for m in result["messages"] if m["period_us"]]
    assert len(periodic) == 72 and not any(m["measured"]["findings"] for m in periodic)
    for message in periodic:
        share = message["measured"]["period_us"] / message["period_us"]
        if message["name"].startswith("DoorOpened"):  # a leaf's changes come on top
            assert 0.9 < share < 1.05
        else:
            assert share == pytest.approx(1, rel=0.05)
    assert "  gap over its bound: EmergencyBrake" in liftbench("analyze", "t.log").stdout


@pytest.mark.parametrize("faults", [
    "{bus_errors: car, percent: 60}", "{bus_errors: hall, percent: 10}",
    "{bus_errors: drive}", "{bus_errors: '*', percent: 30}"])
def test_the_measured_load_counts_error_frames(liftbench, tmp_path, faults):
    (tmp_path / "s.yaml").write_text(f"faults: [{faults}]\nsteps: [wait: 4s]")
    bus = liftbench("run", "s.yaml", "--out", "out", "--trace", "t.log", "--json",
                    expect=None).result["bus"]
    assert bus["errors"] > 30
    for source in ("out/recording.lbr", "t.log"):
        measured = liftbench("analyze", source, "--json").result["measured"]
        assert measured["load"] == pytest.approx(bus["load"], abs=0.01)


def test_a_log_is_measured_one_bus_at_a_time(analyze, tmp_path):
    (tmp_path / "f.log").write_text("".join(
        f"({time}) {rest}\n" for time, rest in [(1.0, "can0 000#"), (1.004, "can0 000#"), (
            1.005, "can1 000#"), (1.006, "can0 555#"), (1.02, "can0 000#")]))
    assert "--channel: can0, can1" in analyze([("A", 0, 10)], "f.log", expect=2)
    result = analyze([("A", 0, 10)], "f.log", "--channel=can0", "--bitrate=125k")
    assert column(result, "measured") == [
        {"count": 3, "period_us": 10000, "min_gap_us": 4000, "max_gap_us": 16000,
         "gap_bound_us": 10880, "over_bound": True,
         "findings": ["gap over its bound", "too frequent"]}]
    assert [other["id"] for other in result["measured"]["other_ids"]] == [0x555]


def test_a_log_that_belies_its_dbc_is_told(analyze, tmp_path):
    frames = [(ms, frame) for frame, times in {
        "000#00": range(0, 1000, 10), "001#00": range(0, 500, 10), "003#00": range(0, 1000, 9),
        "004#0000": range(0, 1000, 10), "0CF00417#00": range(0, 1000, 10)}.items() for ms in times]
    (tmp_path / "f.log").write_text("".join(f"({ms / 1000}) can0 {frame}\n"
                                            for ms, frame in sorted(frames)))
    j1939 = '''BO_ 2364540158 EEC1: 8 X
        BA_ "ProtocolType" "J1939"; BA_ "GenMsgCycleTime" BO_ 2364540158 10;'''
    result = analyze([(name, 1, 10) for name in "ABCDE"], "f.log", "--bitrate=125k", more=j1939)
    assert [measured["findings"] for measured in column(result, "measured")] == [
        [], ["fell silent"], ["never seen"], ["too frequent"], ["longer than declared"], []]
    assert result["measured"]["other_ids"] == []

"""A rest-bus beside python-can with canmatrix. Only ratios within one sitting count."""

import json
import re
import statistics
import subprocess
import sys

from common import LIFTBENCH, ROOT, WORK, Skipped
from decoding import cost

DBC = ROOT.parent / "shared/corpus/dbc/opendbc/vw_mqb.dbc"
LEAST_FRAMES_A_SECOND = 2_000_000
LEAST_RATIO = 100
MOST_MEGABYTES = 30
MOST_GROWTH = 1.5

# It encodes each message in turn, with its counter, and sends it. It works out no checksum, and no
# time on the bus. Reading the DBC is not counted.
PYTHON = """
import logging, sys, time, can, canmatrix.formats
logging.disable()
messages = canmatrix.formats.loadp_flat(sys.argv[1]).frames
values = [{signal.name: 0 for signal in message.signals} for message in messages]
with can.Bus(interface="virtual") as bus:
    began = time.process_time()
    for turn in range(int(sys.argv[2])):
        for message, signals in zip(messages, values):
            if "COUNTER" in signals:
                signals["COUNTER"] = turn % 16
            bus.send(can.Message(arbitration_id=message.arbitration_id.id,
                                 is_extended_id=message.arbitration_id.extended,
                                 data=message.encode(signals)))
    print((time.process_time() - began) / int(sys.argv[2]) / len(messages))
"""


def copies_of_dbc(count):
    """Its messages and signals, each so many times. The copies have extended IDs."""
    blocks = re.findall(r"^BO_ \d+ (\w+)(:.*\n(?: SG_.*\n)*)", DBC.read_text(), re.MULTILINE)
    path = WORK / f"mqb-{count}.dbc"
    path.write_text("".join(f"BO_ {2**31 + 0x1000 + len(blocks) * copy + place} {name}_{copy}{rest}"
                            for copy in range(count) for place, (name, rest) in enumerate(blocks)))
    return path


def seconds_a_frame(dbc, period_ms, seconds):
    """CPU seconds for each frame, start-up included, and peak megabytes."""
    bench = WORK / "rest-bus.yaml"
    bench.write_text(json.dumps({"dbc": str(dbc), "bitrate": "1M", "messages": {"*": {
        "period": f"{period_ms}ms", "counter": "COUNTER",
        "checksum": {"signal": "CHECKSUM", "kind": "e2e-p2", "data_id": 0x86}},
        "Getriebe_11*": {"counter": "COUNTER_DISABLED"}}}))
    command = [LIFTBENCH, "run", "--bench", bench, "--duration", f"{seconds}s", "--json"]
    bus = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["bus"]
    assert bus["replaced"] == bus["overflowed"] == 0
    cpu, memory = map(statistics.median, zip(*(cost(command) for _ in range(3))))
    return max(cpu, 0.01) / bus["frames"], memory


def rest_bus(quick):
    """vw_mqb.dbc with a period on every message, and with ten times the messages."""
    if not DBC.is_file():
        raise Skipped("../shared/corpus is not there")
    seconds = 20 if quick else 1000
    ours, memory = seconds_a_frame(DBC, 20, seconds)
    theirs = float(subprocess.run([sys.executable, "-c", PYTHON, DBC, "2" if quick else "200"],
                                  check=True, capture_output=True).stdout)
    growth = (seconds_a_frame(copies_of_dbc(10), 200, seconds)[0]
              / seconds_a_frame(copies_of_dbc(1), 20, seconds)[0])
    print(f"  {1 / ours:,.0f} frames a CPU second, in {memory:.1f} MB\n"
          f"  python-can with canmatrix: {1 / theirs:,.0f}, so {theirs / ours:.0f} times as fast\n"
          f"  ten times the messages: {growth:.2f} times the cost of a frame")
    # In a short run, reading the DBC is most of the time.
    return memory <= MOST_MEGABYTES and (quick or (
        1 / ours >= LEAST_FRAMES_A_SECOND and theirs / ours >= LEAST_RATIO
        and growth <= MOST_GROWTH))

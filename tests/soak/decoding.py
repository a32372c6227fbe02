"""`sniff` beside python-can on one log, and `analyze`. Only ratios within one sitting count."""

import itertools
import random
import resource
import statistics
import subprocess
import sys

import can

from common import LIFTBENCH, WORK

# It only decodes, where we also print each frame as JSON.
PYTHON = """
import sys, can, canmatrix.formats
matrix = canmatrix.formats.loadp_flat(sys.argv[1])
messages = {(m.arbitration_id.id, bool(m.arbitration_id.extended)): m for m in matrix.frames}
frames = 0
for frame in can.LogReader(sys.argv[2]):
    signals = messages[frame.arbitration_id, frame.is_extended_id].decode(frame.data)
    values = {name: signal.phys_value for name, signal in signals.items()}
    frames += 1
assert frames == int(sys.argv[3])
"""


PYTHON_BLF = """
import sys, can
assert sum(1 for _ in can.BLFReader(sys.argv[1])) == int(sys.argv[2])
"""


def cost(command, exits=(0,)):
    """CPU seconds and peak megabytes. The output is thrown away."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(["/usr/bin/time", "--format", "%M", *command],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert done.returncode in exits, done.stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
            int(done.stderr.split()[-1]) * 1024 / 1e6)


def beats(python, sniff, frames, quick):
    """Whether `sniff(frames)` is 20 times as fast as the command `python`, in flat memory."""
    # In turns, so that a busy machine slows both alike.
    turns = [(*cost(sniff(frames)), cost(python)[0]) for _ in range(1 if quick else 7)]
    cpu, memory, their_cpu = map(statistics.median, zip(*turns))
    _, less_memory = cost(sniff(frames // 10))
    ratio = their_cpu / max(cpu, 0.01)
    print(f"{frames} frames: {cpu:.3f} CPU s, against {their_cpu:.2f}: {ratio:.0f} times as fast")
    print(f"peak memory: {memory:.1f} MB, and {less_memory:.1f} MB for a tenth of the log")
    # On a short log, starting the programs is most of the time.
    return quick or (ratio >= 20 and memory <= 1.1 * less_memory)


def decoding(quick):
    """A million frames: 20 times as fast as python-can with canmatrix, in memory that is flat."""
    frames = 20_000 if quick else 1_000_000
    scenario, dbc, trace = WORK / "decoding.yaml", WORK / "decoding.dbc", WORK / "decoding.log"
    scenario.write_text("passengers: {traffic: lunch, rate: 2/min, count: %d}\n"
                        "steps: [wait: %ds]\n" % (frames // 40_000 + 1, frames // 1000))
    subprocess.run([LIFTBENCH, "run", scenario, "--trace", trace], check=True, capture_output=True)
    dbc.write_bytes(subprocess.run([LIFTBENCH, "dbc"], check=True, capture_output=True).stdout)
    logs = {count: WORK / f"decoding-{count}.log" for count in (frames // 10, frames)}
    for count, log in logs.items():
        with trace.open() as lines, log.open("w") as out:
            out.writelines(itertools.islice(lines, count))

    def sniff(count):
        return [LIFTBENCH, "sniff", logs[count], "--dbc", dbc, "--json"]

    with subprocess.Popen(sniff(frames), stdout=subprocess.PIPE) as process:
        decoded = sum(b'"signals":{"' in line for line in process.stdout)
    python = [sys.executable, "-c", PYTHON, dbc, logs[frames], str(frames)]
    return beats(python, sniff, frames, quick) and decoded == frames


def write_blf(path, frames):
    """As python-can writes it: 200 IDs, each with a counter, two noisy bytes and five steady."""
    draw = random.Random(1)
    steady = [draw.randbytes(5) for _ in range(200)]
    with can.BLFWriter(path) as writer:
        for number in range(frames):
            writer(can.Message(
                timestamp=1_700_000_000 + number * 0.0003 + draw.random() * 0.0001,
                arbitration_id=0x100 + number % 200, is_extended_id=False,
                data=bytes([number // 200 % 16]) + draw.randbytes(2) + steady[number % 200]))


def blf(quick):
    """A BLF of a million frames: read 20 times as fast as by python-can, in memory that is flat."""
    frames = 20_000 if quick else 1_000_000
    logs = {count: WORK / f"reading-{count}.blf" for count in (frames // 10, frames)}
    for count, log in logs.items():
        write_blf(log, count)

    # Both read every frame and print none.
    def sniff(count):
        return [LIFTBENCH, "sniff", logs[count], "--only", "error"]

    table = subprocess.run([LIFTBENCH, "sniff", logs[frames], "--table"], check=True,
                           capture_output=True, text=True).stdout
    python = [sys.executable, "-c", PYTHON_BLF, logs[frames], str(frames)]
    return beats(python, sniff, frames, quick) and f": {frames} frames" in table


def analysis(quick):
    """`analyze` of 5,000 messages with different periods, at three loads: 1 s of CPU for each."""
    count = 200 if quick else 5000
    times = []
    for load in (0.3, 0.7, 0.99):
        weights = [random.Random(n).uniform(1, 20) for n in range(count)]
        scale = 0.32 * sum(1 / weight for weight in weights) / load  # a frame takes 0.32 ms
        dbc = WORK / "analysis.dbc"
        dbc.write_text("".join(
            f'BO_ {2**31 + n} M{n}: 8 X\nBA_ "GenMsgCycleTime" BO_ {2**31 + n} {weight * scale};\n'
            for n, weight in enumerate(weights)))
        times.append(cost([LIFTBENCH, "analyze", "--dbc", dbc, "--json"], exits=(0, 1))[0])
        print(f"{count} periods at a load of {load:.0%}: {times[-1]:.2f} CPU s")
    return quick or max(times) <= 1

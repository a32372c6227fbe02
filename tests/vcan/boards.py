"""A stand-alone emulated board, and the bench as its user calls it."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

LIFTBENCH = os.environ["LIFTBENCH"]
IMAGES = Path(LIFTBENCH).parents[1] / "share/liftbench/images"

OPENS = """
    steps:
      - press: HallCall_1_Front_Up
      - {expect: plant.gap_front > 10, within: 2s}
    """


@contextlib.contextmanager
def emulator(*options):
    with subprocess.Popen([LIFTBENCH + "-emulator", *options],
                          stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def board(*options):
    """The front door's, with only its bootloader unless chip.bin is there."""
    return emulator("--flash", "chip.bin", "--number", "3", "--serial", "tty", *options)


def bench(keys, model="nucleo-f103rb"):
    Path("bench.yaml").write_text(f"nodes: {{door-front: {{board: {model}, {keys}}}}}")


def preflash(keys):
    """Writes chip.bin with what a probe would, which is quicker than the bus."""
    Path("openocd").write_text(
        '#!/bin/sh\ncp "$(echo "$*" | grep -o "/proc/[0-9/]*fd/[0-9]*" | head -1)" chip.bin\n')
    Path("openocd").chmod(0o755)
    bench(keys)
    subprocess.run([LIFTBENCH, "flash", "--bench", "bench.yaml"], check=True,
                   env={**os.environ, "PATH": f"{Path.cwd()}:{os.environ['PATH']}"})
    Path("chip.bin").write_bytes(Path("chip.bin").read_bytes().ljust(128 * 1024, b"\xff"))
    bench(keys + ", flash: can")


def liftbench(*arguments, code=0):
    done = subprocess.run([LIFTBENCH, *arguments, "--bench", "bench.yaml"], text=True,
                          capture_output=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@contextlib.contextmanager
def running(seconds, code):
    """Enters once a run's clock has started. The dictionary gets its result and its log."""
    Path("case.yaml").write_text(f'steps: [send: "7F0#", wait: {seconds}s]')
    result = {}
    with subprocess.Popen(["candump", "-n", "1", "-T", "10000", "vcan0,7F0:C00007FF"],
                          stdout=subprocess.PIPE) as dump, \
            subprocess.Popen([LIFTBENCH, "run", "case.yaml", "--bench", "bench.yaml", "--json",
                              "--port", "vcan0"], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                             text=True) as run:
        assert dump.stdout.read(), run.communicate()
        yield result
        output, log = run.communicate()
    assert run.returncode == code, output + log
    result.update(json.loads(output), log=log)

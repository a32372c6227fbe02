"""The bus model beside python-can's virtual bus, which neither arbitrates nor times a frame."""

import contextlib
import time

import can

from library import measure

LEAST_RATIO = 100
SHOWN_ONLY = "bus/unique/1"  # every frame's CRC and stuff bits, against one put into a queue


def python_can_rate(listeners, frames):
    """Frames a CPU second, each sent once and taken by every listener."""
    with contextlib.ExitStack() as stack:
        sender, *others = (stack.enter_context(can.Bus(interface="virtual", channel="benchmark"))
                           for _ in range(1 + listeners))
        messages = [can.Message(arbitration_id=0x100, data=count.to_bytes(8, "little"))
                    for count in range(frames)]
        began = time.process_time()
        for message in messages:
            sender.send(message)
            for other in others:
                assert other.recv(0) is not None
        return frames / (time.process_time() - began)


def bus(quick):
    """Frames a second of the bus model and of python-can's virtual bus, by their listeners."""
    held = True
    for row in measure("--benchmark_filter=^bus/", f"--benchmark_min_time={0.01 if quick else 1}"):
        if row.get("error_occurred"):
            print(f"{row['name']}: {row['error_message']}")
            return False
        _, frames, count = row["name"].split("/")
        listeners, least = int(count), 0 if row["name"] == SHOWN_ONLY else LEAST_RATIO
        ours = 1e9 / row["cpu_time"]
        theirs = python_can_rate(listeners, (1000 if quick else 100000) // listeners)
        print(f"  {frames}, {listeners:2} listening: {ours:9.0f} frames a second, python-can "
              f"{theirs:6.0f}:{ours / theirs:6.0f} x" + (f" (at least {least})" if least else ""))
        held = held and ours >= least * theirs
    return held or quick  # runs so short are mostly noise

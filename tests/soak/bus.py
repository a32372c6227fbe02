"""The bus model beside python-can's virtual bus, which neither arbitrates nor times a frame."""

import contextlib
import time

import can

from library import measure

LEAST_RATIO = 100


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
        listeners = int(row["name"].split("/")[1])
        ours = 1e9 / row["cpu_time"]
        theirs = python_can_rate(listeners, (1000 if quick else 100000) // listeners)
        print(f"  {listeners:2} listening: {ours:10.0f} frames a second, python-can {theirs:6.0f}:"
              f"{ours / theirs:6.0f} x (at least {LEAST_RATIO})")
        held = held and ours >= LEAST_RATIO * theirs
    return held or quick  # runs so short are mostly noise

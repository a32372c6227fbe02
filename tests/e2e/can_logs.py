"""Logs for the tests of `sniff` and `export`, and how other programs read them."""

import subprocess
from pathlib import Path

import can
import pytest

CORPUS = Path(__file__).resolve().parents[3] / "shared/corpus"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="../shared/corpus is not there")

MIXED = """(0000000001.000001) can0 123#1122
(0000000001.250000) can1 00000123# T
(0000000002.000000) can0 7FF#R3
(0000000002.500000) can0 1FFFFFFF##1000102030405060708090A0B
(0000000003.000000) can0 100##2FF
(0000000004.000000) can0 20000080#0000000000000000
"""


def read(path):
    return [(round(m.timestamp, 6), "error") if m.is_error_frame else
            (round(m.timestamp, 6), m.arbitration_id, m.is_extended_id, m.is_remote_frame,
             m.is_fd and not m.is_remote_frame, m.dlc if m.is_remote_frame else bytes(m.data))
            for m in can.LogReader(str(path))]


def same_form(frames):
    return [(round(f["time_s"], 6), "error") if f["error"] else
            (round(f["time_s"], 6), f["id"], f["extended"], f["remote"], f["fd"],
             f["length"] if f["remote"] else bytes.fromhex(f["data"])) for f in frames]


def tshark(path, *fields):
    done = subprocess.run(["tshark", "-r", path, "--disable-protocol", "autosar-nm", "-T", "fields",
                           *(f"-e{f}" for f in fields)],
                          capture_output=True, text=True, check=True)
    return [line.split("\t") for line in done.stdout.splitlines()]

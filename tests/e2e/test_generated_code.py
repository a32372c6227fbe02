"""`liftbench generate`: the compiled code against the bench's encoder and decoder."""

import ctypes
import random
import re
import struct
from dataclasses import dataclass, field
from decimal import Decimal

import pytest

from dbc_projects import STRICT, checked, compile_library

SCALES = [("0.1", "0"), ("0.25", "-40"), ("-2", "7"), ("0.3", "1.5"), ("1", "-128"), ("1e-2", "0")]


@dataclass
class Signal:
    name: str
    start: int
    size: int
    big: bool
    kind: str  # "+", "-", or "f" for a float
    scale: tuple = ("1", "0")
    selector: "Signal | None" = None
    cases: list = field(default_factory=list)
    selects: bool = False

    @property
    def ctype(self):
        if self.size > 64:
            return ctypes.c_uint8 * ((self.size + 7) // 8)
        if self.kind == "f":
            return ctypes.c_float if self.size == 32 else ctypes.c_double
        bits = next(bits for bits in (8, 16, 32, 64) if bits >= self.size)
        return getattr(ctypes, f"c_{'u' * (self.kind == '+')}int{bits}")

    @property
    def scaled(self):
        return self.scale != ("1", "0")

    def is_present(self, values):
        return self.selector is None or (self.selector.is_present(values) and any(
            first <= values[self.selector.name] <= last for first, last in self.cases))

    def random_raw(self, rng):
        if self.kind == "f":
            return rng.randint(-2**20, 2**20) / 4
        least = -2**(self.size - 1) if self.kind == "-" else 0
        most = least + 2**self.size - 1
        return rng.choice([least, most, rng.randint(least, most), rng.randint(least, most)])

    def physical(self, raw):
        if not self.scaled:
            return raw
        return (Decimal(raw) * Decimal(self.scale[0]) + Decimal(self.scale[1])).normalize()

    def store(self, fields, raw):
        if self.size > 64:
            raw = self.ctype(*(raw % 2**self.size).to_bytes((self.size + 7) // 8, "little"))
        setattr(fields, self.name, raw)

    def load(self, fields):
        raw = getattr(fields, self.name)
        if self.size <= 64:
            return raw
        raw = int.from_bytes(bytes(raw), "little")
        return raw - 2**self.size if self.kind == "-" and raw >> self.size - 1 else raw


def bits_of(start, size, big):
    return {((start ^ 7) + i) ^ 7 if big else start + i for i in range(size)}


def add_signals(rng, signals, free, length, selector=None, cases=(), depth=0):
    """Fills free bits. The pages of a multiplexer share the bits that are left."""
    def place(size, **keys):
        for _ in range(20):
            start, big = rng.randrange(8 * length), rng.random() < 0.5
            if bits_of(start, size, big) <= free:
                free.difference_update(bits_of(start, size, big))
                signals.append(Signal(f"s{len(signals)}", start, size, big, selector=selector,
                                      cases=list(cases), **keys))
                return signals[-1]
        return None

    inner = place(3, kind="+", selects=True) if depth < 2 and rng.random() < 0.4 else None
    for _ in range(rng.randint(1, 4)):
        size = rng.choice([1, rng.randint(2, 16), rng.randint(2, 64), 32, 64, rng.randint(65, 200)])
        scale = rng.choice(SCALES) if size <= 32 and rng.random() < 0.4 else ("1", "0")
        if size in (32, 64) and rng.random() < 0.5:
            place(size, kind="f")
        else:
            place(size, kind=rng.choice("+-"), scale=scale)
    if inner:
        before = len(signals)
        for pages in ([(0, 0)], [(1, 3)], [(4, 4), (6, 7)]):
            add_signals(rng, signals, set(free), length, inner, pages, depth + 1)
        inner.selects = len(signals) > before


def random_network(rng, count):
    messages = []
    for _ in range(count):
        length = rng.choice([1, 3, 8, 8, 8, 12, 16, 20, 24, 32, 48, 64])
        signals = []
        while not signals:
            add_signals(rng, signals, set(range(8 * length)), length)
        messages.append((length, signals))
    return messages


def dbc_of(messages):
    lines, tail = ["BU_: Sim Ecu"], []
    for number, (length, signals) in enumerate(messages):
        lines.append(f"BO_ {number + 1} m{number}: {length} Sim")
        for s in signals:
            role = (f"m{s.cases[0][0]}" if s.selector else "") + "M" * s.selects
            lines.append(f" SG_ {s.name} {role} : {s.start}|{s.size}@{int(not s.big)}"
                         f"{s.kind.replace('f', '-')} ({s.scale[0]},{s.scale[1]}) [0|0] \"\" Ecu")
            if s.kind == "f":
                tail.append(f"SIG_VALTYPE_ {number + 1} {s.name} : {s.size // 32};")
            if s.selector:
                cases = ", ".join(f"{first}-{last}" for first, last in s.cases)
                tail.append(f"SG_MUL_VAL_ {number + 1} {s.name} {s.selector.name} {cases};")
    return "\n".join(lines + tail) + "\n"


class Compiled:
    """The generated functions of a random network, through ctypes."""

    def __init__(self, liftbench, program, folder, messages):
        (folder / "net.dbc").write_text(dbc_of(messages))
        liftbench("generate", "--dbc", "net.dbc", "--node", "Ecu", "messages.h")
        names = re.findall(r"static inline \w+ (dbc_m\d\w+)\(", (folder / "messages.h").read_text())
        (folder / "all.c").write_text(
            '#include "messages.h"\ntypedef void (*Any)(void);\n'
            + "".join(f"const Any at_{name} = (Any){name};\n" for name in names))
        compile_library(program, folder / "all.so", folder / "all.c", "-fsanitize=undefined",
                        "-fsanitize-undefined-trap-on-error")
        self.library = ctypes.CDLL(str(folder / "all.so"))
        self.messages = messages

    def call(self, name, result, *arguments):
        address = ctypes.c_void_p.in_dll(self.library, f"at_dbc_{name}").value
        return ctypes.CFUNCTYPE(result, *map(type, arguments))(address)(*arguments)

    def new_fields(self, number):
        members = [(signal.name, signal.ctype) for signal in self.messages[number][1]]
        fields = type("Fields", (ctypes.Structure,), {"_fields_": members})()
        self.call(f"m{number}_init", None, ctypes.pointer(fields))
        return fields

    def pack(self, number, fields):
        data = ctypes.create_string_buffer(b"\xAA" * 65, 65)
        length = self.call(f"m{number}_pack", ctypes.c_size_t, ctypes.pointer(fields), data)
        assert data.raw[length:] == b"\xAA" * (65 - length)
        return data.raw[:length]

    def unpack(self, number, data):
        fields = self.new_fields(number)
        taken = self.call(f"m{number}_unpack", ctypes.c_bool, ctypes.pointer(fields),
                          ctypes.c_char_p(data), ctypes.c_size_t(len(data)))
        return fields if taken else None


@pytest.fixture(params=range(3))
def rng(request):
    return random.Random(request.param)


@pytest.fixture
def code(liftbench, program, tmp_path, rng):
    return Compiled(liftbench, program, tmp_path, random_network(rng, 40))


def test_it_packs_and_unpacks_what_the_bench_encodes(liftbench, tmp_path, rng, code):
    cases, steps = [], []
    for number, (_, signals) in enumerate(code.messages):
        for _ in range(4):
            values = {s.name: rng.randrange(8) if s.selects else s.random_raw(rng) for s in signals}
            present = [s for s in signals if s.is_present(values)]
            cases.append((number, [(s, values[s.name]) for s in present]))
            steps.append(f"  - send: m{number} " + " ".join(
                f"{s.name}={s.physical(values[s.name]):{'f' * s.scaled}}" for s in present))
            steps.append("  - wait: 2ms")
    (tmp_path / "case.yaml").write_text("steps:\n" + "\n".join(steps))
    liftbench("run", "case.yaml", "--dbc", "net.dbc", "--bitrate", "500k", "--data-bitrate", "2M",
              "--trace", "trace.log")
    frames = re.findall(r" (\w{3})#(?:#.)?(\w*)", (tmp_path / "trace.log").read_text())
    assert len(frames) == len(cases)
    for (number, values), (identifier, digits) in zip(cases, frames):
        assert int(identifier, 16) == number + 1
        fields, unpacked = code.new_fields(number), code.unpack(number, bytes.fromhex(digits))
        for signal, raw in values:
            assert signal.load(unpacked) == raw, signal
            if signal.scaled:
                raw = code.call(f"m{number}_{signal.name}_from_physical", signal.ctype,
                                ctypes.c_double(signal.physical(raw)))
            signal.store(fields, raw)
        assert code.pack(number, fields).hex().upper() == digits, values


def test_it_unpacks_any_bytes_as_sniff_decodes_them(sniff, tmp_path, rng, code):
    cases = [(number, rng.randbytes(length))
             for number, (length, _) in enumerate(code.messages) for _ in range(8)]
    (tmp_path / "any.log").write_text("".join(
        f"({i}.000000) can0 {number + 1:03X}#{'#0' * (len(data) > 8)}{data.hex()}\n"
        for i, (number, data) in enumerate(cases)))
    decoded = sniff("any.log", "--dbc", "net.dbc")
    assert len(decoded) == len(cases)
    for (number, data), frame in zip(cases, decoded):
        fields, untouched = code.unpack(number, data), code.new_fields(number)
        assert code.unpack(number, data[:-1]) is None
        for signal in code.messages[number][1]:
            raw, theirs = signal.load(fields), frame["signals"].get(signal.name, "absent")
            if theirs == "absent":
                assert raw == signal.load(untouched), signal
            elif signal.scaled:
                assert code.call(f"m{number}_{signal.name}_to_physical", ctypes.c_double,
                                 signal.ctype(raw)) == pytest.approx(theirs, rel=1e-12, abs=1e-9)
            elif theirs is None:
                assert raw != raw or abs(raw) == float("inf")
            else:
                assert raw == (float(theirs) if signal.kind == "f" else theirs), signal


AWKWARD = r'''
BU_: Ecu Sim
BO_ 1 int: 8 Ecu
 SG_ int : 0|4@1+ (1,0) [0|0] "*/ #error unit" Sim
 SG_ Int : 4|4@1- (1,0) [0|0] "" Sim
 SG_ class : 8|8@1+ (0.5,0) [0|0] "" Sim
 SG_ 4WD : 16|1@1+ (1,0) [0|0] "" Sim
 SG_ uint8_t : 17|1@1+ (1,0) [0|0] "" Sim
 SG_ errno : 18|1@1+ (1,0) [0|0] "" Sim
 SG_ Größe : 19|1@1+ (1,0) [0|0] "" Sim
 SG_ _ : 20|1@1+ (1,0) [0|0] "" Sim
 SG_ Single : 32|32@1- (2,1) [0|0] "" Sim
 SG_ Outside : 60|8@1+ (1,0) [0|0] "" Sim
BO_ 2 INT: 0 Ecu
BO_ 3 int_pack: 1 Sim
BO_ 4 sent: 8 Sim
 SG_ Big : 0|64@1- (3,0) [0|0] "" Ecu
BO_ 5 bits_get: 1 Sim
 SG_ x : 0|8@1+ (0,5) [0|0] "" Ecu
BO_ 6 Long: 100 Ecu
 SG_ Block : 0|800@1+ (1,0) [0|0] "" Sim
CM_ BO_ 1 "*/
#error comment /* ??/
@prefix@ *\";
CM_ SG_ 1 int "ends with *\
/ #error splice";
BA_DEF_ SG_ "GenSigStartValue" FLOAT 0 0;
BA_ "GenSigStartValue" SG_ 1 Int -3;
BA_ "GenSigStartValue" SG_ 1 Single 1.5;
VAL_ 1 int 0 "*/ #error label" 1 "a b" 2 "A-B" 3 "" 4 "id" 99 "too big";
VAL_ 1 Int -8 "least";
VAL_ 4 Big -9223372036854775808 "least";
SIG_VALTYPE_ 1 Single : 1;
'''.replace(r'*\";', r'*\ ";')

USES_AWKWARD = """
#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include "a.h"
#include "b.h"
int main(void) {
    struct dbc_int message;
    uint8_t data[DBC_INT_LENGTH];
    dbc_int_init(&message);
    assert(message.int_2 == -3 && dbc_int_single_to_physical(message.single) == 4);
    message.int_ = DBC_INT_INT_A_B_2;
    message.class_ = dbc_int_class_from_physical(1.25);
    message.n4wd = 3;
    fwrite(data, 1, dbc_int_pack(&message, data), stdout);
    assert(dbc_int_class_from_physical(1e9) == 255 && dbc_int_class_from_physical(-1) == 0);
    assert(dbc_sent_2_big_from_physical(-1e30) == DBC_SENT_2_BIG_LEAST);
    assert(dbc_sent_2_big_from_physical(1e30) == INT64_MAX);
    assert(DBC_INT_2_LENGTH == 0 && DBC_SENT_COUNT == 2 && OTHER_SENT_COUNT == 3);
    return 0;
}
"""


@pytest.mark.parametrize("compiler", [["gcc", "-xc", "-std=c99"], ["g++", "-xc++", "-std=gnu++20"]])
def test_awkward_names_and_text_compile_and_stay_text(liftbench, tmp_path, compiler):
    (tmp_path / "odd.dbc").write_text(AWKWARD)
    liftbench("generate", "--dbc", "odd.dbc", "--node", "Ecu", "a.h")
    liftbench("generate", "--dbc", "odd.dbc", "--node", "sim", "--prefix", "other", "b.h")
    (tmp_path / "use.c").write_text(USES_AWKWARD)
    checked(*compiler, *STRICT, "-pedantic", "use.c", "-o", "use", cwd=tmp_path)
    checked("sh", "-c", "./use > bytes", cwd=tmp_path)
    assert (tmp_path / "bytes").read_bytes() == b"\xD2\x03\x01\x00" + struct.pack("<f", 1.5)
    header = (tmp_path / "a.h").read_text()
    assert all(text in header for text in ["Größe", "@prefix@", "#error unit", "Outside is left"])


def test_it_replaces_only_a_header_of_its_own(liftbench, tmp_path):
    (tmp_path / "a.dbc").write_text("BU_: A\nBO_ 1 First: 1 A\n")
    header = tmp_path / "messages.h"
    generate = ["generate", "--dbc", "a.dbc", "--node", "A"]
    header.write_text("mine")
    assert "left alone" in liftbench(*generate, header, expect=2).stderr
    assert header.read_text() == "mine"
    header.write_text(liftbench(*generate).stdout)
    (tmp_path / "a.dbc").write_text("BU_: A\nBO_ 1 Second: 1 A\n")
    liftbench(*generate, header)
    assert "dbc_second_pack" in header.read_text()
    assert "cannot begin a name" in liftbench(*generate, "--prefix", "a b", expect=2).stderr

"""FMUs of our own, and the samples that a run has recorded of a plant."""

import json
import platform
import zipfile
from pathlib import Path

from dbc_projects import checked

ROOT = Path(__file__).resolve().parents[2]

# In the order of tests/probes/probe_fmu.c: the name, type, causality and start.
VARIABLES = [
    ("gain", "Real", "parameter", "2"), ("u", "Real", "input", "0"), ("x", "Real", "output", ""),
    ("n", "Integer", "input", "4"), ("twice", "Integer", "output", ""),
    ("b", "Boolean", "input", "false"), ("not_b", "Boolean", "output", ""),
    ("trouble", "Integer", "input", "0"), ("file.number", "Real", "output", ""),
    ("starts", "Integer", "local", ""),
]


def description(version):
    elements = []
    for reference, (name, kind, causality, start) in enumerate(VARIABLES):
        common = f'name="{name}" valueReference="{reference}" causality="{causality}"'
        start = f' start="{start}"' if start else ""
        start += ' min="0" max="100"' if name == "gain" else ""
        if version == 2:
            elements.append(f"<ScalarVariable {common}><{kind}{start}/></ScalarVariable>")
        else:
            kind = {"Real": "Float64", "Integer": "Int32"}.get(kind, kind)
            elements.append(f"<{kind} {common}{start}/>")
    token = "guid" if version == 2 else "instantiationToken"
    return (f'<fmiModelDescription fmiVersion="{version}.0" modelName="probe" {token}="{{probe}}">'
            '<CoSimulation modelIdentifier="probe"/>'
            f'<ModelVariables>{"".join(elements)}</ModelVariables></fmiModelDescription>')


def compiled(source, library, *flags):
    checked("gcc", "-O2", "-g", "-shared", "-fPIC", *flags, source, "-lm", "-o", library)
    return library.read_bytes()


def probe_files(version, folder):
    """The files of the probe, by their paths in its archive."""
    system = "linux64" if version == 2 else f"{platform.machine()}-linux"
    binary = compiled(ROOT / "tests/probes/probe_fmu.c", folder / "probe.so", f"-DFMI={version}")
    return {"modelDescription.xml": description(version), f"binaries/{system}/probe.so": binary,
            "resources/number.txt": "42.5\n"}


def write_fmu(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def write_cart(path):
    """The plant of examples/cruise-control."""
    source = ROOT / "examples/cruise-control/cart"
    return write_fmu(path, {
        "modelDescription.xml": (source / "modelDescription.xml").read_text(),
        "binaries/linux64/cart.so": compiled(source / "cart.c", path.with_suffix(".so"))})


def plant_samples(program, recording):
    """For each signal, the time and value of each change."""
    samples = {}
    for entry in map(json.loads, checked(program, "show", recording, "--json").splitlines()):
        if entry["type"] == "plant":
            samples.setdefault(entry["signal"], []).append((entry["time_s"], entry["value"]))
    return samples

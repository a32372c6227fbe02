"""Projects of `liftbench init --dbc`, built by the compiler alone, which is quick."""

import json
import re
import subprocess
from pathlib import Path

STRICT = ["-O0", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror",
          "-Wno-missing-field-initializers"]


def checked(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, text=True, errors="replace",
                          capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
    return done.stdout


def compile_library(program, library, *sources_and_flags):
    plain_c = not any(str(word).endswith(".cpp") for word in sources_and_flags)
    compiler = ["gcc", "-std=c99", "-pedantic"] if plain_c else ["g++", "-std=c++20"]
    Path(library).parent.mkdir(exist_ok=True)
    checked(*compiler, *STRICT, "-shared", "-fPIC", f"-I{Path(program).parents[1]}/include",
            *sources_and_flags, "-o", library)


def link_image(program, image, *sources_and_flags, chip="stm32f103"):
    """As `liftbench_add_firmware` does."""
    prefix = Path(program).parents[1]
    folder = prefix / "lib/liftbench" / chip
    core = (["-mcpu=cortex-m3"] if chip == "stm32f103"
            else ["-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard"])
    parts = [chip, "firmware", "firmware_edge", "can_db_catalogue", "can_db_core"]
    Path(image).parent.mkdir(exist_ok=True)
    checked("arm-none-eabi-gcc", *core, "-mthumb", "-Os", "-ffunction-sections",
            "-nostdlib", f"-I{prefix}/include", f"-L{folder}", "-Tapplication.ld",
            "-Wl,--gc-sections,--nmagic", *sources_and_flags,
            *(f"-lliftbench_{part}" for part in parts), "-lgcc", "-o", image)


def nodes_of(dbc):
    """The names of BU_, and of any other transmitters. `others` sends what has none."""
    text = Path(dbc).read_bytes().decode("latin-1")
    names = " ".join(re.findall(r"^[ \t]*BU_[ \t]*:(.*)$", text, re.MULTILINE)).split()
    for name, sender in re.findall(r"^\s*BO_ +\d+ +(\w+) *: *\d+ +(\w+)", text, re.MULTILINE):
        if name != "VECTOR__INDEPENDENT_SIG_MSG":
            names.append("others" if sender == "Vector__XXX" else sender)
    long_names = dict(re.findall(r'"SystemNodeLongSymbol" BU_ (\w+) "(\w+)"', text))
    return [long_names.get(name, name) for name in dict.fromkeys(names) if name != "Vector__XXX"]


def passing_project(program, project, dbc, node, *options, language="c", bench="virtual"):
    """Writes, builds and runs a project, and returns the result, which must be a pass."""
    checked(program, "init", project, "--dbc", dbc, "--node", node, "--language", language,
            *options)
    [source] = project.glob("src/node.*")
    bench_file = project / f"benches/{bench}.yaml"
    built = project / re.search(r"\.\./(build/.*)", bench_file.read_text())[1]
    if bench == "virtual":
        compile_library(program, built, source)
    else:
        has_g474 = "nucleo-g474re" in bench_file.read_text()
        link_image(program, built, source, chip="stm32g474" if has_g474 else "stm32f103")
    result = json.loads(checked(program, "run", project / "scenarios/contract.yaml", "--bench",
                                bench_file, "--json"))
    assert result["verdict"] == "pass"
    return result

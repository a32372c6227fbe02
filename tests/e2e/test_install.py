"""What `cmake --install` and the Debian package give. `tools/soak install` starts from git."""

import os
import re
import shutil
from pathlib import Path

import pytest

from projects import build, call

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def prefix(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", Path(program).parents[1], "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved prefix")


def test_a_moved_installation_runs_and_refers_to_nothing_else(prefix, tmp_path):
    for arguments in (["run"], ["run", "door-dwell", "--bench", "emulated"]):
        assert call(prefix / "bin/liftbench", *arguments, cwd=tmp_path).startswith("PASS")
    assert not [path for path in prefix.rglob("*") if path.is_symlink()
                and not path.resolve().is_relative_to(prefix)]
    assert not [path for path in prefix.rglob("*.cmake") if str(ROOT) in path.read_text()]
    assert "RUNPATH" not in call("readelf", "-d", *prefix.glob("bin/*"), *prefix.rglob("*.so*"))


def test_the_released_headers_are_there_and_need_no_others(prefix):
    headers = sorted(str(path.relative_to(prefix / "include"))
                     for path in prefix.glob("include/**/*.h*"))
    assert headers == Path(__file__).with_name("installed-headers.txt").read_text().split()
    call("g++", "-std=c++20", "-fsyntax-only", "-I.", "-xc++", os.devnull,
         *(f"--include={header}" for header in headers), cwd=prefix / "include")
    call("gcc", "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only",
         prefix / "include/liftbench/firmware/abi.h")


def test_find_package_gives_the_simulation_library(prefix, tmp_path):
    shutil.copy(ROOT / "examples/bottling.cpp", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.25)
        project(plant CXX)
        find_package(liftbench 0.1 REQUIRED)
        find_package(liftbench REQUIRED)
        add_executable(bottling bottling.cpp)
        target_link_libraries(bottling liftbench::sim)""")
    assert "jammed" in call(build(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}") / "bottling")


def test_a_board_build_sees_no_header_of_this_machine_beside_ours(prefix, tmp_path):
    usr = shutil.copytree(prefix, tmp_path / "usr", symlinks=True, copy_function=os.link)
    (usr / "include/stdint.h").write_text("#error this one is not for a board\n")
    (tmp_path / "door.c").write_text("#include <stdint.h>\n#include <liftbench/firmware/abi.h>\n")
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.25)
        project(door C)
        find_package(liftbench REQUIRED)
        add_library(door door.c)
        target_link_libraries(door liftbench::abi)""")
    package = usr / "lib/cmake/liftbench"
    built = build(tmp_path, "--toolchain", package / "arm-none-eabi.cmake",
                  f"-Dliftbench_DIR={package}")
    assert (built / "libdoor.a").exists()


def options_of(liftbench):
    commands = re.findall(r"^  ([a-z]+)  ", liftbench("--help").stdout, re.MULTILINE)
    assert len(commands) > 12
    return {command: re.findall(r"^  (?:-\w,)?(--[\w-]+)", liftbench(command, "--help").stdout,
                                re.MULTILINE) for command in commands}


def test_the_manual_page_has_every_command_and_option(liftbench, prefix):
    page = prefix / "share/man/man1/liftbench.1"
    assert call("groff", "-man", "-ww", "-z", page) == ""
    text = call("groff", "-man", "-Tascii", "-P-cbu", "-rLL=500n", page)
    assert liftbench("--version").stdout.strip() in text
    for command, options in options_of(liftbench).items():
        section = re.split(r"\n   liftbench |\nENV", text.split(f"\n   liftbench {command}")[1])[0]
        assert [option for option in options if option not in section] == ["--help"]


def test_bash_completes_commands_options_names_and_files(liftbench, prefix, tmp_path):
    script = prefix / "share/bash-completion/completions/liftbench"
    call("shellcheck", "--shell=bash", script)
    (tmp_path / "very own.yaml").touch()

    def complete(*words):
        return call("bash", "-c", """source "$0"; COMP_WORDS=(liftbench "$@"); COMP_CWORD=$#
                    _liftbench liftbench "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
                    printf '%s\\n' "${COMPREPLY[@]}" """, script, *words, cwd=tmp_path).splitlines()

    assert complete("r") == ["run", "report", "replay"]
    assert complete("run", "--bench", "v") == ["vcan", "virtual", "very own.yaml"]
    assert complete("run", "--building", "=", "o") == ["office"]
    assert complete("run", "--json", "door-dw") == ["door-dwell"]
    assert complete("init", "--controller", "dr") == ["drive"]
    for command, options in options_of(liftbench).items():
        assert sorted(complete(command, "--")) == sorted(options)


def test_the_debian_package_has_the_installation_and_names_what_it_needs(program, prefix, tmp_path):
    call("cpack", "--config", Path(program).parents[1] / "CPackConfig.cmake", "-B", tmp_path)
    [package] = tmp_path.glob("liftbench_*.deb")
    call("dpkg-deb", "--extract", package, tmp_path / "root")

    def names(folder):
        return {path.relative_to(folder) for path in folder.rglob("*")}
    assert names(tmp_path / "root/usr") == names(prefix)
    depends = call("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ["libprotobuf", "libyaml-cpp", "libunicorn", "iproute2"])
    assert "-dev" not in depends
    # Stripping must spare the images' symbols and the archives.
    call(tmp_path / "root/usr/bin/liftbench", "init", tmp_path / "mine", "--controller", "lantern")
    call("ctest", "-R", "^emulated$", cwd=build(tmp_path / "mine"))

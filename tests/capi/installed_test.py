"""The C library as its users get it: installed, moved, and found by pkg-config, CMake and rustc."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("BUILD", "build")).resolve()
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
PINNED = (ROOT / "tests/capi/abi.c").read_text()
HEADER = re.sub("//.*", "", (ROOT / "include/gpucrypt.h").read_text())
PROGRAM, *FRAGMENTS = re.findall(r"^```c\n(.*?)^```", (ROOT / "docs/c.md").read_text(), re.DOTALL | re.MULTILINE)


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, **options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("c")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def library(prefix):
    return next(prefix.rglob("libgpucrypt-c.so"))


@pytest.fixture
def run(library, tmp_path):
    """Runs a line of shell in a scratch folder, as if the library lay where the system looks."""
    paths = {"PKG_CONFIG_PATH": str(library.parent / "pkgconfig"), "LD_LIBRARY_PATH": str(library.parent)}
    return lambda line: output_of("bash", "-ec", line, cwd=tmp_path, env=os.environ | paths)


def test_the_names_and_the_soname_are_the_pinned_ones(library):
    def functions(text):
        return set(re.findall(r"\b(gpucrypt_\w+)\(", text))

    exported = set(output_of("nm", "-D", "--defined-only", "--format=just-symbols", library).split())
    assert functions(PINNED) == functions(HEADER)
    assert exported == {"GPUCRYPT_1.0", *(f"{name}@@GPUCRYPT_1.0" for name in functions(PINNED))}
    assert set(re.findall(r"\bGPUCRYPT_\w+", PINNED)) == set(re.findall(r"\bGPUCRYPT_\w+", HEADER)) - {"GPUCRYPT_H"}
    assert "soname: [libgpucrypt-c.so.1]" in output_of("readelf", "-d", library)


def test_the_header_stands_alone_in_c_and_in_cpp(prefix):
    for compiler, language, standard in [("cc", "c", "c99"), ("c++", "c++", "c++11")]:
        output_of(compiler, f"-std={standard}", *STRICT, "-fsyntax-only", "-x", language, prefix / "include/gpucrypt.h")


def test_the_manual_compiles_and_runs_by_its_own_command(run, tmp_path):
    assert len(FRAGMENTS) >= 4
    (tmp_path / "powers.c").write_text(PROGRAM + "".join(FRAGMENTS))
    (command,) = re.findall(r"^cc .*", (ROOT / "docs/c.md").read_text(), re.MULTILINE)
    assert run(f"{command} -std=c11 {' '.join(STRICT)}; ./a.out") == "240\n444\n445\n"
    assert "[libgpucrypt.so" not in run("readelf -d a.out"), "that name changes"


def test_a_cmake_project_in_c_alone_finds_it(prefix, tmp_path):
    (tmp_path / "powers.c").write_text(PROGRAM)
    settings = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DSOURCE={tmp_path}/powers.c"]
    output_of("cmake", "-S", ROOT / "tests/package/c_user", "-B", tmp_path, "-G", "Ninja", *settings)
    output_of("cmake", "--build", tmp_path)
    assert output_of(tmp_path / "c_user") == "240\n444\n445\n"


def test_the_rust_example_runs_by_its_own_command(run, tmp_path):
    source = Path(shutil.copy(ROOT / "examples/rust/powers.rs", tmp_path))
    (command,) = re.findall(r"^//! +(rustc .*)", source.read_text(), re.MULTILINE)
    composite = 2**127 - 3
    assert pow(2, composite - 1, composite) != 1
    assert run(command) == f"{2**127 - 1}: probably prime\n{composite}: composite\n0: the modulus is 0\n"


def test_valgrind_sees_no_branch_on_a_decrypted_length_but_a_planted_one(run):
    run(
        f"cc {ROOT}/tests/package/c_user/secrets.c $(pkg-config --cflags --libs gpucrypt-c); openssl genrsa -out key 512"
    )
    assert run("valgrind -q --error-exitcode=9 ./a.out <key") == "decrypted\n"
    assert run("valgrind -q --error-exitcode=9 ./a.out planted <key 2>log || echo $?") == "decrypted\n9\n"

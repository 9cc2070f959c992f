"""What is made from a temporary keeps it, or draws a warning. BUILD names the build folder, which has lifetime_kept."""

import base64
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
INCLUDE = HERE.parents[1] / "include"
KEPT = Path(os.environ.get("BUILD", "build")).resolve() / "bin/lifetime_kept"

DANGLING = """#include <gpucrypt/queue.hpp>
using namespace gpucrypt;
void use(ByteView);
Future future();
void test(const Engine& engine, const rsa::PrivateKey& key) {
  %s
  use(s);
}
"""
DANGLING_LINE = 6


def compile_only(compiler, *arguments, source=None):
    command = [compiler, "-std=c++20", "-fsyntax-only", *arguments]
    return subprocess.run(command, input=source, text=True, capture_output=True, check=True).stderr


def test_temporaries_are_kept(tmp_path):
    n = bytes(range(129, 194))
    jwk = {"kty": "RSA", "n": base64.urlsafe_b64encode(n).decode(), "e": "AQAB"}
    (tmp_path / "rsa").write_text(json.dumps(jwk))
    (tmp_path / "ntru").write_bytes(b"\x05" * 699)
    output = subprocess.check_output([KEPT, "rsa", "ntru"], cwd=tmp_path, text=True)
    assert dict(line.split() for line in output.splitlines()) == {
        "list": "01" * 64,
        "string": b"short".hex(),
        "array": "0102",
        "flat": "02" * 32,
        "range": "03" * 64,
        "copy": "04" * 64,
        "one": "05" * 64,
        "each": "07" * 64,
        "numbers": n.hex(),
        "bound": "010001",
        "handles": n.hex(),
        "encoded": "05" * 699,
        "item": f"{pow(3, 4, 101):02x}",
        "bytes": f"{pow(2, 5, 101):02x}",
        "allocations": "00",
        "control": "01",
    }


def test_the_sanitizer_sees_a_view_of_freed_memory():
    run = subprocess.run([KEPT], text=True, capture_output=True, check=False)
    assert "heap-use-after-free" in run.stderr


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize(
    "statement",
    ['ByteView s = rsa::sign(engine, key, rsa::Pss{}, {"a"})[0];', "ByteView s = future().get().bytes();"],
)
def test_a_dangling_view_is_warned_of(compiler, statement):
    # With no warning option, and from a system folder, as installed headers are.
    messages = compile_only(compiler, "-isystem", INCLUDE, "-x", "c++", "-", source=DANGLING % statement)
    assert re.search("warning: .*dangl", messages)
    assert f"<stdin>:{DANGLING_LINE}:" in messages


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_correct_uses_are_not(compiler):
    options = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-I", INCLUDE]
    assert compile_only(compiler, *options, HERE / "correct.cpp") == ""


@pytest.mark.parametrize(
    ("compiler", "options", "warns"),
    [("g++", [], True), ("g++", ["-DGPUCRYPT_NO_TEMPORARY_WARNING"], False), ("clang++", [], False)],
)
def test_a_programs_own_view_parameter_never_fails_a_build(compiler, options, warns):
    source = DANGLING % "use(future().get().bytes()); ByteView s;"
    messages = compile_only(compiler, "-Wall", "-Werror", *options, "-I", INCLUDE, "-x", "c++", "-", source=source)
    assert bool(messages) == warns

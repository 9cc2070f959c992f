"""Every C++ example in the manual compiles, and the README's runs. BUILD names the build folder."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("BUILD", "build")).resolve()
COMPILE = ["c++", "-std=c++20", "-Werror", f"-I{ROOT}/include"]

# What the examples use without declaring it.
SURROUNDINGS = """
#include <gpucrypt/gpucrypt.hpp>
#include <iostream>
#include <string>
#include <vector>
namespace rsa = gpucrypt::rsa;
extern gpucrypt::Engine engine;
extern std::vector<gpucrypt::Bytes> bases, exponents, moduli;
"""


def examples():
    """Each block, after a directive that makes the compiler's messages name its place."""
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text()
        for block in re.finditer(r"^```cpp\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
            line = text.count("\n", 0, block.start(1)) + 1
            yield f'#line {line} "{page}"\n{block[1]}'


def test_fragments_compile():
    fragments = [example for example in examples() if "int main(" not in example]
    assert len(fragments) >= 5
    source = SURROUNDINGS + "".join(re.findall(r"^#include .*\n", "".join(fragments), re.MULTILINE))
    for number, fragment in enumerate(fragments):
        defines_a_function = re.search(r"^[\w:<>]+ \w+\([^;=]*\) \{$", fragment, re.MULTILINE)
        scope = f"namespace example_{number}" if defines_a_function else f"void example_{number}()"
        source += f"{scope} {{\n{fragment}}}\n"
    subprocess.run([*COMPILE, "-fsyntax-only", "-x", "c++", "-"], input=source, text=True, check=True)


def test_programs_run(tmp_path):
    (program,) = (example for example in examples() if "int main(" in example)
    subprocess.run(
        [BUILD / "bin/gpucrypt", "rsa", "keygen", "--bits", "2048", "--out", "server.pem"], cwd=tmp_path, check=True
    )
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path], check=True)
    description = next(tmp_path.rglob("gpucrypt.pc"))
    libraries = subprocess.check_output(["pkg-config", "--libs", description], text=True).split()
    subprocess.run([*COMPILE, "-x", "c++", "-", *libraries], input=program, text=True, cwd=tmp_path, check=True)
    assert subprocess.check_output(["./a.out"], cwd=tmp_path, text=True) == "256 bytes\n256 bytes\n"

"""The manual's C++ examples compile, its whole programs run, and its links lead somewhere. BUILD names the build."""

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
namespace residues = gpucrypt::residues;
using gpucrypt::Bytes;
extern gpucrypt::Engine engine;
extern rsa::PrivateKey key;
extern residues::Modulus group;
extern std::vector<Bytes> bases, exponents, moduli, messages;
"""

# What the whole programs print, by page.
OUTPUTS = {
    "README.md": "256 bytes\n256 bytes\n",
    "paillier.md": "4\n16.25\n",
    "residues.md": "17\n59\nthe number has no inverse\n",
}


def examples():
    """Each block's page, and its text after a directive that makes the compiler's messages name its place."""
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text()
        for block in re.finditer(r"^```cpp\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
            line = text.count("\n", 0, block.start(1)) + 1
            yield page.name, f'#line {line} "{page}"\n{block[1]}'


def test_fragments_compile():
    fragments = [example for _, example in examples() if "int main(" not in example]
    assert len(fragments) >= 5
    source = SURROUNDINGS + "".join(re.findall(r"^#include .*\n", "".join(fragments), re.MULTILINE))
    for number, fragment in enumerate(fragments):
        defines_a_function = re.search(r"^[\w:<>]+ \w+\([^;=]*\) \{$", fragment, re.MULTILINE)
        scope = f"namespace example_{number}" if defines_a_function else f"void example_{number}()"
        source += f"{scope} {{\n{fragment}}}\n"
    subprocess.run([*COMPILE, "-fsyntax-only", "-x", "c++", "-"], input=source, text=True, check=True)


def test_programs_run(tmp_path):
    programs = [(page, example) for page, example in examples() if "int main(" in example]
    assert {page for page, _ in programs} >= set(OUTPUTS)
    subprocess.run(
        [BUILD / "bin/gpucrypt", "rsa", "keygen", "--bits", "2048", "--out", "server.pem"], cwd=tmp_path, check=True
    )
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path], check=True)
    description = next(tmp_path.rglob("gpucrypt.pc"))
    libraries = subprocess.check_output(["pkg-config", "--libs", description], text=True).split()
    for page, program in programs:
        command = [*COMPILE, "-x", "c++", "-", *libraries, *(["-lgmpxx", "-lgmp"] if "gmp.hpp" in program else [])]
        subprocess.run(command, input=program, text=True, cwd=tmp_path, check=True)
        output = subprocess.check_output(["./a.out"], cwd=tmp_path, text=True)
        assert output == OUTPUTS.get(page, output), page


def test_the_installed_manual_has_no_dead_link(tmp_path):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path], check=True)
    links = [
        (page, target)
        for page in tmp_path.rglob("*.md")
        for target in re.findall(r"\]\(([\w./-]+\.\w+)[#)]", page.read_text())
    ]
    assert len(links) > 100
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []

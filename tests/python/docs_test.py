"""The manual's Python examples run, and print what it says. As a program, this needs no pytest.

A `pycon` block is a doctest, and a `python` block is executed. A page's blocks share their names.
"""

import contextlib
import doctest
import re
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run_page(page):
    """Returns how many blocks it has."""
    text, names = page.read_text(), {"__name__": "example"}
    blocks = list(re.finditer(r"^```(pycon|python)\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
    for block in blocks:
        line = text.count("\n", 0, block.start(2))
        if block[1] == "python":
            exec(compile("\n" * line + block[2], page, "exec"), names)  # noqa: S102
        else:
            test = doctest.DocTestParser().get_doctest(block[2], names, page.name, str(page), line)
            outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False)
            assert outcome.attempted and not outcome.failed, page
            names = test.globs
    return len(blocks)


def run_pages(pages):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        assert sum(map(run_page, pages)) >= 8


def test_every_page():
    run_pages([ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])


if __name__ == "__main__":
    run_pages([ROOT / "README.md", ROOT / "docs/python.md"])  # these need no other package

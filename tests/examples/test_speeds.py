"""scripts/speeds finds its places in the page and its benchmarks in the build, and rewrites one processor alone."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("BUILD", "build")).resolve()
PAGE = (ROOT / "docs/performance.md").read_text()
sys.path.insert(0, str(ROOT / "scripts"))

from speed_tables import measuring, mlkem, one_core, page, primes, residues


def test_each_place_has_its_module_and_each_module_its_place():
    modules = [file.stem for file in (ROOT / "scripts/speed_tables").glob("[a-z]*.py")]
    with_tables = [name for name in modules if hasattr(importlib.import_module(f"speed_tables.{name}"), "tables")]
    assert sorted(page.places(PAGE)) == sorted(with_tables)
    assert PAGE.count("<!-- scripts/speeds:") == 2 * len(with_tables)


def test_a_processor_is_added_and_then_replaced_and_all_else_stays():
    for name in page.places(PAGE):
        added = page.with_tables(PAGE, name, "Z80", "first\n")
        assert added.replace("### Z80\n\nfirst\n\n", "") == PAGE != added
        both = page.with_tables(added, name, "Z8", "other\n")
        assert page.with_tables(both, name, "Z80", "second\n") == both.replace("Z80\n\nfirst", "Z80\n\nsecond")


def test_the_benchmarks_exist():
    cases = [*one_core.ON_THE_FASTEST_PATH, *one_core.ON_SLOWER_PATHS, *one_core.NTRU, (one_core.BLINDED, 1)]
    for program, names in {
        "ratio_bench": [one_core.benchmark(*case) for case in [*cases, *mlkem.CASES]],
        "residues_bench": residues.CALLS,
        "primes_bench": [f"{name}/{side}" for name in primes.OPERATIONS for side in ("cpu", "openssl")],
    }.items():
        listed = subprocess.check_output([BUILD / "bin" / program, "--benchmark_list_tests"], text=True).split()
        assert {f"{name}/real_time" for name in names} <= set(listed)


def test_figures_keep_their_significant_digits():
    assert [measuring.rounded(x) for x in (947_321, 9.996, 84.04, 0.01234)] == ["947,000", "10.0", "84.0", "0.0123"]

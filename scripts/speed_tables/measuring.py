"""Building and running benchmarks, and writing their figures."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATHS = ("avx512-ifma", "avx512", "avx2", "portable")

Counters = dict[str, float]


def output_of(*command: str | Path, settings: Mapping[str, str] | None = None) -> str:
    """`settings` are added to the environment. The script ends if the command fails."""
    done = subprocess.run(command, env={**os.environ, **(settings or {})}, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed, or found a wrong result. Its tables are unchanged.")
    return done.stdout.decode().strip()


def shell(commands: str) -> str:
    """The output of commands that may use scripts/common.sh."""
    return output_of("bash", "-ec", f'source "$0"\n{commands}', ROOT / "scripts/common.sh")


def built(program: str) -> str:
    """Builds it, and returns where it is."""
    return shell(f'build {program}\necho "$build_dir/bin/{program}"')


def version_of(package: str) -> str:
    return output_of("pkg-config", "--modversion", package)


@dataclass
class Run:
    context: dict[str, str]
    repetitions: dict[str, list[Counters]]
    """By benchmark: its rows in Google Benchmark's JSON."""

    def __getitem__(self, name: str) -> Counters:
        return self.repetitions[name][0]

    @property
    def path(self) -> str:
        return self.context["cpu_path"]


def measure(program: str, names: Iterable[str], settings: Mapping[str, str] | None = None, repetitions: int = 1) -> Run:
    """Runs the benchmarks of these names, one iteration at a time. Repetitions are shuffled, so noise hits all alike."""
    rows: dict[str, list[Counters]] = {name: [] for name in names}
    options = [
        f"--benchmark_filter=^({'|'.join(rows)})/real_time$",
        "--benchmark_min_time=0",
        "--benchmark_format=json",
    ]
    if repetitions > 1:
        options += [f"--benchmark_repetitions={repetitions}", "--benchmark_enable_random_interleaving"]
    report = json.loads(output_of(program, *options, settings=settings) or '{"benchmarks": []}')
    for row in report["benchmarks"]:
        if row["run_type"] == "iteration":
            rows[row["run_name"].removesuffix("/real_time")].append(row)
    if missing := [name for name, found in rows.items() if not found]:
        sys.exit(f"{program} has no benchmark {', '.join(missing)}")
    return Run(report["context"], rows)


def slower_paths(run: Run) -> tuple[str, ...]:
    """Those with vector instructions."""
    return PATHS[PATHS.index(run.path) + 1 : -1]


def on_every_path(program: str, names: list[str]) -> list[Run]:
    """The fastest path comes first."""
    fastest = measure(program, names, {"GPUCRYPT_CPU": PATHS[0]})
    return [fastest, *(measure(program, names, {"GPUCRYPT_CPU": path}) for path in slower_paths(fastest))]


def rounded(number: float, digits: int = 3) -> str:
    """To so many significant digits, with commas."""
    exponent = int(f"{number:.{digits - 1}e}".partition("e")[2])
    return f"{round(number, digits - 1 - exponent):,.{max(digits - 1 - exponent, 0)}f}"


def table(rows: list[list[str]], text_columns: int) -> str:
    rule = ["---" if column < text_columns else "---:" for column in range(len(rows[0]))]
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], rule, *rows[1:]])

"""Runs the benchmark programs and the tool."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

Json = dict[str, Any]


class ProgramError(Exception):
    pass


@dataclass(frozen=True)
class Sample:
    """One round of one benchmark. The times are those of one call, in milliseconds."""

    name: str
    calls: int
    wall_ms: float
    thread_ms: float
    kernel_ms: float | None = None
    steps: int | None = None
    modelled_cycles: int | None = None


class Programs(Protocol):
    def context(self) -> Mapping[str, str]:
        """cpu_path, threads, and gpu or gpu_problem."""

    def run_cases(self, names: Sequence[str], least_seconds: float) -> list[Sample]:
        """By papers_bench, in that order."""

    def run_unified_multiplier(self, rounds: int, least_seconds: float) -> list[Sample]: ...

    def tool(self, arguments: Sequence[str], text: str = "") -> str: ...


class Progress:
    """One line that changes on a terminal, and otherwise a line every ten seconds."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._done = 0
        self._start = self._last_shown = time.monotonic()

    def advance(self) -> None:
        self._done += 1
        line = f"  {self._done} of {self._total} runs, {time.monotonic() - self._start:.0f} s"
        if sys.stderr.isatty():
            print(f"\r{line}", end="\n" if self._done == self._total else "", file=sys.stderr, flush=True)
        elif time.monotonic() - self._last_shown >= 10:
            self._last_shown = time.monotonic()
            print(line, file=sys.stderr, flush=True)


def read_samples(report: Json) -> list[Sample]:
    """From Google Benchmark's JSON."""
    samples = []
    for run in report["benchmarks"]:
        name = run["name"].removesuffix("/real_time")
        if run.get("error_occurred"):
            raise ProgramError(f"{name}: {run['error_message']}")
        if run["run_type"] == "iteration":
            counts = [round(run[key]) if key in run else None for key in ("steps", "modelled_cycles")]
            samples.append(
                Sample(name, run["iterations"], run["real_time"], run["cpu_time"], run.get("kernel_ms"), *counts)
            )
    return samples


class BuiltPrograms:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def context(self) -> Mapping[str, str]:
        report = self._benchmark("papers_bench", ["power/512/3/binary-rtl/cpu/1"], 0)
        return {key: str(value) for key, value in report["context"].items()}

    def run_cases(self, names: Sequence[str], least_seconds: float) -> list[Sample]:
        return read_samples(self._benchmark("papers_bench", names, least_seconds, progress=Progress(len(names))))

    def run_unified_multiplier(self, rounds: int, least_seconds: float) -> list[Sample]:
        options = [
            "--benchmark_filter=^unified/",
            f"--benchmark_repetitions={rounds}",
            "--benchmark_enable_random_interleaving",
        ]
        return read_samples(self._benchmark("ntru_bench", [], least_seconds, options))

    def tool(self, arguments: Sequence[str], text: str = "") -> str:
        command = [str(self._folder / "gpucrypt"), *arguments]
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise ProgramError(f"gpucrypt {arguments[0]} failed: {done.stderr.strip()}")
        return done.stdout

    def _benchmark(
        self,
        program: str,
        names: Sequence[str],
        least_seconds: float,
        options: Sequence[str] = (),
        progress: Progress | None = None,
    ) -> Json:
        with tempfile.TemporaryDirectory() as scratch:
            cases, report = Path(scratch, "cases"), Path(scratch, "report.json")
            cases.write_text("\n".join(names))
            command = [
                str(self._folder / program),
                f"--benchmark_min_time={least_seconds}",
                f"--benchmark_out={report}",
                "--benchmark_color=false",
                *options,
            ]
            # Google Benchmark takes its options from variables too, and a filter there would drop cases.
            environment = {key: value for key, value in os.environ.items() if not key.startswith("BENCHMARK_")}
            environment["GPUCRYPT_BENCH_CASES"] = str(cases)
            complaints = []
            with subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            ) as process:
                for line in process.stdout or ():
                    if not re.match(r"\S+/real_time\S* +\d", line):
                        complaints.append(line)
                    elif progress:
                        progress.advance()
            if process.returncode != 0:
                raise ProgramError(f"{program} ended with status {process.returncode}:\n{''.join(complaints[-5:])}")
            parsed: Json = json.loads(report.read_text())
            return parsed

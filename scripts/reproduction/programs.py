"""Runs the benchmark program and the tool."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from .samples import Sample, read_samples

Json = dict[str, Any]


class ProgramError(Exception):
    pass


class Programs(Protocol):
    def context(self) -> Mapping[str, str]:
        """cpu_path, threads, and gpu or gpu_problem."""

    def run_cases(self, names: Sequence[str], least_seconds: float) -> list[Sample]:
        """By papers_bench, in that order."""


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


class BuiltPrograms:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def context(self) -> Mapping[str, str]:
        with tempfile.TemporaryDirectory() as scratch:
            report = Path(scratch, "report.json")
            self._benchmark(["power/512/3/binary-rtl/cpu/1"], ["--benchmark_min_time=0", f"--benchmark_out={report}"])
            return {key: str(value) for key, value in json.loads(report.read_text())["context"].items()}

    def run_cases(self, names: Sequence[str], least_seconds: float) -> list[Sample]:
        return self._benchmark(names, [f"--benchmark_min_time={least_seconds}"])

    def tool(self, arguments: Sequence[str], text: str = "") -> str:
        command = [str(self._folder / "gpucrypt"), *arguments]
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise ProgramError(f"gpucrypt {arguments[0]} failed: {done.stderr.strip()}")
        return done.stdout

    def _benchmark(self, names: Sequence[str], options: Sequence[str]) -> list[Sample]:
        with tempfile.TemporaryDirectory() as scratch:
            cases, times = Path(scratch, "cases"), Path(scratch, "times.csv")
            cases.write_text("\n".join(names))
            # Google Benchmark takes its options from variables too, and a filter there would drop cases.
            environment = {key: value for key, value in os.environ.items() if not key.startswith("BENCHMARK_")}
            environment |= {"GPUCRYPT_BENCH_CASES": str(cases), "GPUCRYPT_BENCH_TIMES": str(times)}
            command = [str(self._folder / "papers_bench"), *options]
            progress = Progress(len(names))
            complaints = []
            with subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            ) as process:
                for line in process.stdout or ():
                    if re.match(r"\S+/real_time\S* +\d", line):
                        progress.advance()
                    else:
                        complaints.append(line)
            if process.returncode != 0:
                raise ProgramError(f"papers_bench ended with status {process.returncode}:\n{''.join(complaints[-5:])}")
            return read_samples(times)

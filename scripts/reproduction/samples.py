"""Timed rounds, and the CSV files in which the benchmark program writes them and a report keeps them."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .cases import Case

COUNTS = ("steps", "modelled_cycles", "wrong_products")
# Times are divided by, and a virtual machine may book all of a short call as stolen, which leaves its thread with 0.
LEAST_MS = 1e-6


class InputError(Exception):
    """Stored figures that cannot be used."""


@dataclass(frozen=True)
class Sample:
    """One round of one case. The times are those of one call, in milliseconds."""

    case: Case
    items: int
    calls: int
    wall_ms: float
    thread_ms: float
    kernel_ms: float | None = None
    counts: Mapping[str, int] = field(default_factory=dict)

    @property
    def is_emulated(self) -> bool:
        """Whatever a device calls itself, the kernels of up to a hundred cards cannot outlast the call by more."""
        return self.kernel_ms is not None and self.kernel_ms > 200 * self.wall_ms


def read_samples(path: Path) -> list[Sample]:
    # A program that was stopped may have left a part of its last row.
    whole_rows = path.read_text(encoding="utf-8-sig").rpartition("\n")[0]
    reader = csv.DictReader(io.StringIO(whole_rows))
    samples = []
    for row in reader:
        try:
            sample = Sample(
                Case.named(row["case"]),
                round(float(row["items"])),
                int(row["calls"]),
                float(row["wall_ms"]),
                max(float(row["thread_ms"]), LEAST_MS),
                float(row["kernel_ms"]) if row["kernel_ms"] else None,
                {name: round(float(row[name])) for name in COUNTS if row[name]},
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}, line {reader.line_num}: not a row of times ({error})") from error
        if sample.case.engine.is_gpu and sample.kernel_ms is None:
            raise InputError(f"{sample.case.name} ran no kernel")
        samples.append(sample)
    return samples


def write_samples(path: Path, samples: Iterable[Sample]) -> None:
    rounds = Counter[Case]()
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("case", "round", "calls", "wall_ms", "thread_ms", "kernel_ms", "items", *COUNTS))
        for sample in sorted(samples, key=lambda sample: sample.case.name):
            rounds[sample.case] += 1
            times = (sample.wall_ms, sample.thread_ms, sample.kernel_ms)
            counts = (sample.items, *map(sample.counts.get, COUNTS))
            writer.writerow((sample.case.name, rounds[sample.case], sample.calls, *times, *counts))

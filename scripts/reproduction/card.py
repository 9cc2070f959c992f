"""The folder that scripts/gpu-check writes. docs/gpu-check.md describes its format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .samples import InputError, Sample, read_samples

FORMAT_VERSION = "1"
FACTS = ("commit", "date", "card", "driver", "processor", "emulated", "tuned")
TIMED_STEPS = ("rates", "sweeps", "papers")


@dataclass(frozen=True)
class CardRun:
    files: Sequence[Path]  # all that was read
    facts: Mapping[str, str]
    results: Mapping[str, str]  # by step
    samples: Mapping[str, Sequence[Sample]]  # by step

    @property
    def emulated(self) -> bool:
        timed_by_an_emulator = any(sample.is_emulated for each in self.samples.values() for sample in each)
        return self.facts["emulated"] != "no" or timed_by_an_emulator


def read_card_run(folder: Path) -> CardRun:
    path = folder / "run.txt"
    if not path.is_file():
        raise InputError(f"{folder} has no run.txt, so gpu-check did not write it")
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    facts = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    if (version := facts.get("format_version")) != FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}, and only {FORMAT_VERSION} can be read")
    if missing := [name for name in FACTS if name not in facts]:
        raise InputError(f"{path} lacks {', '.join(missing)}")
    results = {name.removeprefix("step "): value for name, value in facts.items() if name.startswith("step ")}
    times = {step: file for step in TIMED_STEPS if (file := folder / f"{step}.csv").exists()}
    samples = {step: read_samples(times[step]) if step in times else [] for step in TIMED_STEPS}
    return CardRun([path, *times.values()], facts, results, samples)

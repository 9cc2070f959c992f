"""One machine's timings of the papers' experiments."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass

from .card import CardRun
from .cases import schedule
from .figure import EMULATED, NO_GPU, OUT_OF_TIME
from .lab import Lab, Tool
from .machine import Machine, describe_machine
from .papers import PAPERS
from .programs import ProgramError, Programs
from .samples import Sample
from .scale import Scale


@dataclass(frozen=True)
class Run:
    command: str
    date: str
    seconds: int
    papers: Sequence[str]
    scale: Scale
    machine: Machine
    samples: Sequence[Sample]  # never an emulator's
    emulated_cases: int  # that ran and were right

    @property
    def gpu_is_emulated(self) -> bool:
        return self.machine.gpu_is_emulated or self.emulated_cases > 0

    @property
    def has_gpu(self) -> bool:
        return self.machine.gpu is not None and not self.gpu_is_emulated


def measure(programs: Programs, papers: Sequence[str], scale: Scale, command: str) -> Run:
    start = time.monotonic()
    machine = describe_machine(programs.context())
    # An emulator would need days for the papers' batches.
    use_gpu = machine.gpu is not None and (scale.fits_an_emulator or not machine.gpu_is_emulated)
    samples = []
    for number, paper in enumerate(papers, 1):
        print(f"Paper {number} of {len(papers)}: {paper}", file=sys.stderr, flush=True)
        cases = [
            case for case in schedule(PAPERS[paper].series(scale, machine.threads)) if use_gpu or not case.engine.is_gpu
        ]
        timed = programs.run_cases([case.name for case in cases], scale.least_seconds)
        if [sample.case for sample in timed] != cases:
            raise ProgramError("papers_bench did not run the cases that it was given")
        samples += timed

    emulated = machine.gpu_is_emulated or any(sample.is_emulated for sample in samples)
    dropped = {sample.case for sample in samples if emulated and sample.case.engine.is_gpu}
    kept = [sample for sample in samples if sample.case not in dropped]
    date = time.strftime("%Y-%m-%d", time.gmtime())
    return Run(command, date, round(time.monotonic() - start), papers, scale, machine, kept, len(dropped))


def open_lab(tool: Tool, run: Run, card: CardRun | None) -> Lab:
    """With the GPU's samples from `card`, if there is one."""
    if card is None:
        return Lab(tool, run.scale, run.machine.threads, run.samples, EMULATED if run.gpu_is_emulated else NO_GPU)
    samples = [sample for sample in run.samples if not sample.case.engine.is_gpu]
    samples += [] if card.emulated else card.samples["papers"]
    return Lab(tool, run.scale, run.machine.threads, samples, EMULATED if card.emulated else OUT_OF_TIME)

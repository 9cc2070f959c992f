"""Times and counts for the chapters, from samples that were just taken or that were stored."""

import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from .cases import Case, Engine
from .figure import NO_GPU, TOO_BUSY, Figure
from .programs import Json, ProgramError
from .samples import Sample
from .scale import Scale

BUSY_LOAD = 0.1

Tool = Callable[[Sequence[str], str], str]


def _family(case: Case) -> tuple[str, Engine, bool]:
    """Cases that are timed alike, and so share their controls."""
    return case.kind, case.engine, case.items == 1


class Lab:
    def __init__(
        self, tool: Tool, scale: Scale, threads: int, samples: Iterable[Sample], missing_gpu: Figure = NO_GPU
    ) -> None:
        """`missing_gpu` stands for each GPU case that has no samples."""
        self.tool = tool
        self.scale = scale
        self.threads = threads
        self._missing_gpu = missing_gpu
        self._samples: dict[Case, list[Sample]] = {}
        for sample in samples:
            self._samples.setdefault(sample.case, []).append(sample)

        self._loads = {kind: self._load(kind) for kind in {case.kind for case in self._samples}}
        self.noise: dict[tuple[str, Engine, bool], float] = {}
        differences = defaultdict(list)
        for control in self._samples:
            if control.control and (original := replace(control, control=0)) in self._samples:
                # The papers' GPU claims go by kernel time or by the whole call, so both count.
                for kernel_only in (False, True):
                    ratio = self.milliseconds(control, kernel_only) / self.milliseconds(original, kernel_only)
                    if not ratio.absence:
                        differences[_family(control)].append(max(ratio.median, 1 / ratio.median) - 1)
        self.noise = {family: max(each) for family, each in differences.items()}

    def samples(self, case: Case) -> list[Sample]:
        if case not in self._samples:
            raise ProgramError(f"the figures lack {case.name}; run scripts/reproduce again")
        return self._samples[case]

    def milliseconds(self, case: Case, kernel_only: bool = False) -> Figure:
        """For an item. One thread is timed by its own CPU time, and anything else by the wall clock."""
        if case.engine.is_gpu and case not in self._samples:
            return self._missing_gpu
        samples = self.samples(case)
        if not case.engine.is_gpu and not case.engine.is_sequential and self._loads[case.kind] >= BUSY_LOAD:
            return TOO_BUSY

        def clock(sample: Sample) -> float:
            if kernel_only and sample.kernel_ms is not None:
                return sample.kernel_ms
            return sample.thread_ms if case.engine.is_sequential else sample.wall_ms

        rounds = tuple(clock(sample) / sample.items for sample in samples)
        return Figure(rounds, noise=self.noise.get(_family(case), 0))

    def per_second(self, case: Case, kernel_only: bool = False) -> Figure:
        return 1000 / self.milliseconds(case, kernel_only)

    def _load(self, kind: str) -> float:
        """The share of their time that the sequential cases of a kind spent waiting for a core."""
        cases = [case for case in self._samples if case.kind == kind and case.engine.is_sequential]
        samples = [sample for case in cases for sample in self._samples[case]]
        wall_ms = sum(sample.calls * sample.wall_ms for sample in samples)
        return max(0, 1 - sum(sample.calls * sample.thread_ms for sample in samples) / wall_ms) if wall_ms else 0

    @property
    def highest_load(self) -> float:
        return max(self._loads.values())

    def count(self, case: Case, name: str) -> int:
        """The steps of the plan that was timed, say."""
        counts = self.samples(case)[0].counts
        if name not in counts:
            raise ProgramError(f"{case.name} counted no {name}")
        return counts[name]

    def plans(self, methods: Sequence[str], exponent: int) -> list[Json]:
        arguments = ["plan", "--json", "--brief", "--method", ",".join(methods), hex(exponent)]
        printed = json.loads(self.tool(arguments, ""))
        return printed if isinstance(printed, list) else [printed]

    def plans_for_random_exponents(self, methods: Sequence[str], bits: int) -> dict[str, list[Json]]:
        generator = random.Random(bits)
        exponents = [generator.getrandbits(bits) | 1 << (bits - 1) for _ in range(self.scale.random_exponents)]
        each = [self.plans(methods, exponent) for exponent in exponents]
        return {method: [plans[i] for plans in each] for i, method in enumerate(methods)}

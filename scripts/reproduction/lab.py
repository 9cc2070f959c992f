"""Times and counts for the chapters. It keeps every sample, and lets no emulated time out."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum

from .figure import EMULATED, NOT_MEASURED, TOO_BUSY, Figure
from .machine import describe_machine
from .programs import Json, ProgramError, Programs, Sample
from .scale import Scale

BUSY_LOAD = 0.1


class Engine(Enum):
    """As bench/papers_bench.cpp names them."""

    SCALAR = "reference"
    SCALAR_THREADS = "scalar-threads"
    SIMD = "cpu"
    SIMD_THREADS = "cpu-threads"
    GPU = "cuda"
    GPU_BLOCKS_OF_256 = "cuda-256"

    @property
    def is_gpu(self) -> bool:
        return self in (Engine.GPU, Engine.GPU_BLOCKS_OF_256)

    @property
    def is_sequential(self) -> bool:
        return self in (Engine.SCALAR, Engine.SIMD)


@dataclass(frozen=True)
class Case:
    work: str
    engine: Engine
    items: int

    @property
    def name(self) -> str:
        return f"{self.work}/{self.engine.value}/{self.items}"


def power(bits: int, exponent: str, method: str, engine: Engine, items: int) -> Case:
    return Case(f"power/{bits}/{exponent}/{method}", engine, items)


def in_rounds(cases: Iterable[Case], rounds: int) -> list[Case]:
    """Each round runs every case once, so that a slow spell of the machine hits neighbours alike."""
    return list(dict.fromkeys(cases)) * rounds


def _load(sequential: Sequence[Sample]) -> float:
    """The share of their time that these runs spent waiting for a core."""
    wall_ms = sum(sample.calls * sample.wall_ms for sample in sequential)
    return max(0, 1 - sum(sample.calls * sample.thread_ms for sample in sequential) / wall_ms) if wall_ms else 0


class Lab:
    def __init__(self, programs: Programs, scale: Scale) -> None:
        self.programs = programs
        self.scale = scale
        self.machine = describe_machine(programs.context())
        self.emulated = self.machine.gpu_is_emulated
        self.gpu_cases_run: set[str] = set()
        self.latest_load = self.highest_load = 0.0
        self._samples: dict[str, list[Sample]] = {}

    def run(self, schedule: Sequence[Case]) -> None:
        # An emulator would need days for the papers' batches.
        use_gpu = self.machine.gpu is not None and (self.scale.fits_an_emulator or not self.emulated)
        runnable = [case for case in schedule if use_gpu or not case.engine.is_gpu]
        samples = self.programs.run_cases([case.name for case in runnable], self.scale.least_seconds)
        if [sample.name for sample in samples] != [case.name for case in runnable]:
            raise ProgramError("papers_bench did not run the cases that it was given")
        self.latest_load = _load(
            [sample for case, sample in zip(runnable, samples, strict=True) if case.engine.is_sequential]
        )
        self.highest_load = max(self.highest_load, self.latest_load)
        for case, sample in zip(runnable, samples, strict=True):
            if not case.engine.is_gpu:
                continue
            if sample.kernel_ms is None:
                raise ProgramError(f"{case.name} ran no kernel")
            self.gpu_cases_run.add(case.name)
            # Whatever a device calls itself, its kernels cannot outlast the call.
            self.emulated |= sample.kernel_ms > 2 * sample.wall_ms
        self._keep(samples)

    def run_unified_multiplier(self) -> None:
        self._keep(self.programs.run_unified_multiplier(self.scale.orourke_rounds, self.scale.least_seconds))

    def _keep(self, samples: Iterable[Sample]) -> None:
        by_name = defaultdict(list)
        for sample in samples:
            by_name[sample.name].append(sample)
        self._samples.update(by_name)

    @property
    def samples(self) -> dict[str, list[Sample]]:
        """By name, without those of an emulator."""
        return {
            name: each for name, each in self._samples.items() if not (self.emulated and name in self.gpu_cases_run)
        }

    def milliseconds(self, case: Case, kernel_only: bool = False) -> Figure:
        """For an item. One thread is timed by its own CPU time, and anything else by the wall clock."""
        if case.engine.is_gpu and (self.emulated or not self.machine.gpu):
            return EMULATED if self.emulated else NOT_MEASURED

        def clock(sample: Sample) -> float:
            if kernel_only and sample.kernel_ms is not None:
                return sample.kernel_ms
            return sample.thread_ms if case.engine.is_sequential else sample.wall_ms

        return Figure(tuple(clock(sample) / case.items for sample in self._samples[case.name]))

    def per_second(self, case: Case, kernel_only: bool = False) -> Figure:
        return 1000 / self.milliseconds(case, kernel_only)

    def unless_busy(self, figure: Figure) -> Figure:
        """For a verdict that rests on all threads, which a busy machine cannot give."""
        return TOO_BUSY if self.latest_load >= BUSY_LOAD and not figure.absence else figure

    def steps(self, case: Case) -> int:
        """Of the plan that was timed."""
        steps = self._samples[case.name][0].steps
        if steps is None:
            raise ProgramError(f"{case.name} has no plan")
        return steps

    def plans(self, methods: Sequence[str], exponent: int) -> list[Json]:
        arguments = ["plan", "--json", "--brief", "--method", ",".join(methods), hex(exponent)]
        printed = json.loads(self.programs.tool(arguments))
        return printed if isinstance(printed, list) else [printed]

    def plans_for_random_exponents(self, methods: Sequence[str], bits: int) -> dict[str, list[Json]]:
        generator = random.Random(bits)
        exponents = [generator.getrandbits(bits) | 1 << (bits - 1) for _ in range(self.scale.random_exponents)]
        each = [self.plans(methods, exponent) for exponent in exponents]
        return {method: [plans[i] for plans in each] for i, method in enumerate(methods)}

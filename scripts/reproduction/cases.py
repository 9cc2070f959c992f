"""The cases that bench/papers_bench.cpp times, and the order in which they run."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum


class Engine(Enum):
    """As bench/papers_bench.cpp names them."""

    SCALAR = "reference"
    SCALAR_THREADS = "scalar-threads"
    SIMD = "cpu"
    SIMD_THREADS = "cpu-threads"
    GPU = "cuda"
    GPU_BLOCKS_OF_256 = "cuda-256"
    ALL_GPUS = "cuda-all"
    ALL_GPUS_UNTUNED = "cuda-all-untuned"

    @property
    def is_gpu(self) -> bool:
        return self.value.startswith("cuda")

    @property
    def is_sequential(self) -> bool:
        return self in (Engine.SCALAR, Engine.SIMD)


@dataclass(frozen=True)
class Case:
    work: str
    engine: Engine
    items: int
    grows: bool = False  # then `items` is the most, and the batch is the first that reaches the full rate
    control: int = 0  # if not 0, a second case for the same work, whose difference from the first is noise

    @staticmethod
    def named(name: str) -> "Case":
        name, _, control = name.partition("#")
        work, engine, items = name.rsplit("/", 2)
        return Case(work, Engine(engine), int(items.removeprefix("max")), items.startswith("max"), int(control or 0))

    @property
    def name(self) -> str:
        control = f"#{self.control}" if self.control else ""
        return f"{self.work}/{self.engine.value}/{'max' if self.grows else ''}{self.items}{control}"

    @property
    def kind(self) -> str:
        return self.work.partition("/")[0]

    def controls(self, count: int = 1) -> list["Case"]:
        return [replace(self, control=number + 1) for number in range(count)]


def power(bits: int, exponent: str, method: str, engine: Engine, items: int) -> Case:
    return Case(f"power/{bits}/{exponent}/{method}", engine, items)


@dataclass(frozen=True)
class Series:
    """Cases that each run once in a round. Those of a group are compared, so they run close together."""

    groups: Sequence[Sequence[Case]]
    rounds: int

    def round(self, number: int) -> list[Case]:
        """Each round has an order of its own, so that no case always follows the same one."""
        generator = random.Random(number)
        groups = [list(dict.fromkeys(group)) for group in self.groups]
        return [case for group in groups for case in generator.sample(group, len(group))]


def schedule(series: Sequence[Series]) -> list[Case]:
    """A round of every series before the next of any, so that a run which is cut short still has each case."""
    rounds = range(max(each.rounds for each in series))
    return [case for number in rounds for each in series if number < each.rounds for case in each.round(number)]

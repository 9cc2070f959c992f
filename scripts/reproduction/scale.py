"""How much a run does."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Scale:
    name: str
    fits_an_emulator: bool = False
    size_count: int | None = None  # of each paper's sizes, from the smallest; None is all
    least_seconds: float = 0.005  # a shorter call is repeated within its round
    random_exponents: int = 100  # for each mean count
    gpu_powers: int = 32_000
    gpu_ntru_best: int = 131_072  # what fills a large card
    wong_rounds: int = 20
    wong_cpu_powers: int = 64
    guner_rounds: int = 15
    younis_latency_rounds: int = 5
    younis_batch_rounds: int = 3
    younis_messages: int = 600
    younis_cpu_work: float | None = 100  # for a thread and a batch, in scalar 1024-bit powers; None is no limit
    orourke_rounds: int = 10

    def sizes(self, of_paper: tuple[int, ...]) -> tuple[int, ...]:
        return of_paper[: self.size_count]


DEFAULT = Scale("default")

FULL = replace(
    DEFAULT,
    name="full",
    least_seconds=0.02,
    random_exponents=1000,
    wong_cpu_powers=32_000,
    guner_rounds=50,
    younis_latency_rounds=10,
    younis_batch_rounds=10,
    younis_cpu_work=None,
)

TINY = Scale(
    "tiny",
    fits_an_emulator=True,
    size_count=1,
    least_seconds=0,
    random_exponents=3,
    gpu_powers=2,
    gpu_ntru_best=2,
    wong_rounds=1,
    wong_cpu_powers=8,
    guner_rounds=2,
    younis_latency_rounds=1,
    younis_batch_rounds=1,
    younis_messages=2,
    orourke_rounds=1,
)

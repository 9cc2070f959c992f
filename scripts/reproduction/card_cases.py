"""What scripts/gpu-check times. `python -m reproduction.card_cases DIR` writes the lists, for a card and an emulator."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .cases import Case, Engine, Series, schedule
from .papers import PAPERS
from .scale import DEFAULT, TINY, Scale


@dataclass(frozen=True)
class Sizes:
    scale: Scale
    rounds: int
    largest_batch: int
    batches: Sequence[int]
    main_operations: Sequence[str]  # these are also swept, and timed without tuning
    other_operations: Sequence[str]

    def rate(self, operation: str, engine: Engine) -> Case:
        # A KEM's item takes up to 4 KB of the host's memory, and a residue's inputs are slow to make.
        share = 4 if operation.startswith(("ntru", "mlkem")) else 16 if operation.startswith("residues") else 1
        share = 32 if operation.startswith("paillier") else share  # whose items take a millisecond of a core
        most = max(1, self.largest_batch // share)
        return Case(f"speed/{operation}", engine, most, grows=True)

    def rates(self) -> list[Case]:
        """Each case has all its rounds at once, since finding its batch takes as long as they do."""
        operations = (*self.main_operations, *self.other_operations)
        cases = [self.rate(each, engine) for each in operations for engine in (Engine.ALL_GPUS, Engine.SIMD_THREADS)]
        cases += [self.rate(each, Engine.ALL_GPUS_UNTUNED) for each in self.main_operations]
        return [case for case in cases for _ in range(self.rounds)]

    def sweeps(self) -> list[Case]:
        cases = [Case(f"speed/{each}", Engine.ALL_GPUS, n) for n in self.batches for each in self.main_operations]
        return [case for case in cases for _ in range(self.rounds)]

    def papers(self) -> list[Case]:
        # The number of threads sizes only the CPU's cases.
        series: list[Series] = [each for paper in PAPERS.values() for each in paper.series(self.scale, 1)]
        return [case for case in schedule(series) if case.engine.is_gpu]


CARD = Sizes(
    DEFAULT,
    rounds=3,
    largest_batch=1 << 20,
    batches=(1, 32, 256, 1024, 4096, 16_384, 65_536, 262_144),
    main_operations=("rsa2048-sign", "modexp1024", "ntruhrss701-decaps"),
    other_operations=(
        *("modexp2048", "rsa3072-sign", "rsa4096-sign", "rsa2048-sign-pss", "rsa2048-decrypt", "rsa2048-verify"),
        *("mlkem768-keygen", "mlkem768-encaps", "mlkem768-decaps"),
        *("ntruhrss701-encaps", "rsa1024-sign", "modexp4096"),
        *("residues-product", "residues-pow", "residues-fixed-base", "residues-multi-pow-vartime"),
        *("paillier2048-encrypt", "paillier2048-decrypt"),
    ),
)
EMULATOR = Sizes(
    TINY,
    rounds=1,
    largest_batch=2,
    batches=(1, 2),
    main_operations=("rsa1024-sign",),
    other_operations=("modexp512", "ntruhrss701-encaps", "residues-product"),
)


def write_lists(folder: Path) -> None:
    for device, sizes in (("card", CARD), ("emulator", EMULATOR)):
        for step, cases in (("rates", sizes.rates()), ("sweeps", sizes.sweeps()), ("papers", sizes.papers())):
            (folder / f"{device}-{step}").write_text("".join(case.name + "\n" for case in cases))


if __name__ == "__main__":
    write_lists(Path(sys.argv[1]))

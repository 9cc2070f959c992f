"""What ML-KEM and NTRU have in common."""

from collections.abc import Callable
from typing import NamedTuple

from ._native import Results
from ._outcomes import Outcome, Progress, columns_of, in_parts, rows_of


class ParamsInfo(NamedTuple):
    """A parameter set's lengths, in bytes."""

    public_key: int
    private_key: int
    ciphertext: int
    secret: int
    key_randomness: int
    encapsulation_randomness: int


class Encapsulations(NamedTuple):
    """For each item, what to send and what to keep."""

    ciphertexts: list[bytes]
    secrets: list[bytes]


def encapsulations(count: int, call: Callable[[slice], tuple[Results, Results]], progress: Progress) -> Encapsulations:
    """Of `count` items. `call` gives the ciphertexts and secrets of some of them."""

    def compute(part: slice) -> Outcome[tuple[bytes, ...]]:
        return rows_of(*(column.strings() for column in call(part)))

    return Encapsulations(*columns_of(in_parts(count, compute, progress), 2))

"""NTRU: the key encapsulation of round 3 of NIST's process, and the convolution behind it.

Each call takes one key for the batch, or a sequence with a key for each item. No branch or address depends on a private
key, on randomness, on a shared secret, or on whether a ciphertext is genuine.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._engine import engine_handle
from ._inputs import BytesLike, Keys, as_bytes, as_size, common_count, loaded, require, strings
from ._kem import Encapsulations, ParamsInfo, encapsulations
from ._native import Items, queue
from ._native import ntru as native
from ._outcomes import Outcome, Progress, in_parts, values_of
from ._queue import Request

__all__ = [
    "Encapsulations",
    "Params",
    "ParamsInfo",
    "PrivateKey",
    "PublicKey",
    "convolve",
    "convolve_ternary",
    "decapsulate",
    "decapsulate_request",
    "encapsulate",
    "encapsulate_from",
    "encapsulate_request",
    "info",
]

Params: TypeAlias = Literal["ntruhps2048509", "ntruhps2048677", "ntruhps4096821", "ntruhrss701"]


def _name(params: Params) -> str:
    require(params, str, "params")
    return params


def info(params: Params) -> ParamsInfo:
    """The lengths of a parameter set."""
    return ParamsInfo(*native.lengths(_name(params)))


class PublicKey:
    """From the specification's encoding. A wrong length raises ValueError."""

    def __init__(self, params: Params, encoded: BytesLike) -> None:
        self._params = params
        self._handle = native.PublicKey.parse(_name(params), as_bytes(encoded, "encoded"))

    @classmethod
    def load(cls, params: Params, path: str | os.PathLike[str]) -> PublicKey:
        """The same from a file."""
        return loaded(path, partial(cls, params))

    @property
    def params(self) -> Params:
        """Its parameter set."""
        return self._params

    def encoded(self) -> bytes:
        """The specification's encoding."""
        return self._handle.encoded()

    def __eq__(self, other: object) -> bool:
        return self.encoded() == other.encoded() if isinstance(other, PublicKey) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.encoded())

    def __reduce__(self) -> tuple[Any, ...]:
        return PublicKey, (self.params, self.encoded())

    def __repr__(self) -> str:
        return f"<ntru.PublicKey for {self.params}>"


class PrivateKey:
    """From the specification's encoding, which is checked. Its pickle holds that in the clear."""

    def __init__(self, params: Params, encoded: BytesLike) -> None:
        self._params = params
        self._handle = native.PrivateKey.parse(_name(params), as_bytes(encoded, "encoded"))

    @classmethod
    def load(cls, params: Params, path: str | os.PathLike[str]) -> PrivateKey:
        """The same from a file."""
        return loaded(path, partial(cls, params))

    @classmethod
    def generate(cls, params: Params) -> PrivateKey:
        """A new key."""
        return cls._holding(params, native.PrivateKey.generate(_name(params)))

    @classmethod
    def generate_from(cls, params: Params, randomness: BytesLike) -> PrivateKey:
        """The key that the specification makes of these bytes, which must be uniform and secret."""
        return cls._holding(params, native.PrivateKey.generate_from(_name(params), as_bytes(randomness, "randomness")))

    @classmethod
    def _holding(cls, params: Params, handle: native.PrivateKey) -> PrivateKey:
        key = cls.__new__(cls)
        key._params, key._handle = params, handle
        return key

    @property
    def params(self) -> Params:
        """Its parameter set."""
        return self._params

    @property
    def public_key(self) -> PublicKey:
        """Its public half."""
        return PublicKey(self.params, self._handle.public_key().encoded())

    def encoded(self) -> bytes:
        """The specification's encoding, which is secret."""
        return self._handle.encoded()

    def __reduce__(self) -> tuple[Any, ...]:
        return PrivateKey, (self.params, self.encoded())

    def __repr__(self) -> str:
        return f"<ntru.PrivateKey for {self.params}>"


def encapsulate(
    keys: PublicKey | Iterable[PublicKey], count: int | None = None, *, progress: Progress = None
) -> Encapsulations:
    """New secrets, each with its ciphertext: `count` for one key, or else one for each key."""
    each = Keys(keys, PublicKey)
    count = common_count(keys=each, secrets=range(len(each) if count is None else as_size(count, "count")))
    return encapsulations(
        count, lambda part: native.encapsulate(engine_handle(), each[part], part.stop - part.start), progress
    )


def encapsulate_from(
    keys: PublicKey | Iterable[PublicKey], randomness: Iterable[BytesLike], *, progress: Progress = None
) -> Encapsulations:
    """The same with the caller's randomness, as for test vectors. It must be uniform, secret and never used again."""
    each, given = Keys(keys, PublicKey), strings(randomness, "randomness")
    count = common_count(keys=each, randomness=given)
    return encapsulations(
        count, lambda part: native.encapsulate_from(engine_handle(), each[part], given[part]), progress
    )


def decapsulate(
    keys: PrivateKey | Iterable[PrivateKey], ciphertexts: Iterable[BytesLike], *, progress: Progress = None
) -> list[bytes]:
    """The secret of each ciphertext. One that is not genuine gives an unrelated secret, and only a wrong length fails."""
    each, given = Keys(keys, PrivateKey), strings(ciphertexts, "ciphertexts")

    def compute(part: slice) -> Outcome[bytes]:
        return native.decapsulate(engine_handle(), each[part], given[part]).strings()

    return in_parts(common_count(keys=each, ciphertexts=given), compute, progress)


def encapsulate_request(key: PublicKey) -> Request[tuple[bytes, bytes]]:
    """One item of encapsulate(), for a Queue. Each submission gives a new (ciphertext, secret)."""
    require(key, PublicKey, "the key")
    return Request(native.encapsulate_request(key._handle), lambda result: (result.value(), result.secret()))


def decapsulate_request(key: PrivateKey, ciphertext: BytesLike) -> Request[bytes]:
    """One item of decapsulate(), for a Queue."""
    require(key, PrivateKey, "the key")
    return Request(native.decapsulate_request(key._handle, as_bytes(ciphertext, "ciphertext")), queue.Result.secret)


def _polynomials(values: ArrayLike, name: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be an array of integers, not of {array.dtype}")
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must be one polynomial, or have one in each row")
    return array


def _rows(array: NDArray[Any], dtype: str) -> Items:
    return strings(np.atleast_2d(array.astype(dtype, order="C")).view(np.uint8), "polynomials")


def _convolve(a: NDArray[Any], h: NDArray[Any], q: int, ternary: bool) -> NDArray[np.uint16]:
    if a.shape[-1] != h.shape[-1]:
        raise ValueError(f"the polynomials have {a.shape[-1]} and {h.shape[-1]} coefficients")
    operands = _rows(a, "i1" if ternary else "<u2"), _rows(h, "<u2")
    products = values_of(native.convolve(engine_handle(), a.shape[-1], as_size(q, "q"), *operands, ternary).strings())
    return np.frombuffer(b"".join(products), "<u2").astype(np.uint16).reshape(a.shape)


def convolve(a: ArrayLike, h: ArrayLike, q: int) -> NDArray[np.uint16]:
    """a * h in Z_q[x]/(x**n - 1) for each row of `a`. `h` is one polynomial, or has one for each row.

    Polynomials start with their constant term. n is at most 1,024, and q a power of two up to 65,536.
    """
    return _convolve(_polynomials(a, "a"), _polynomials(h, "h"), q, ternary=False)


def convolve_ternary(r: ArrayLike, h: ArrayLike, q: int) -> NDArray[np.uint16]:
    """The same, faster, where each coefficient of `r` is -1, 0 or 1."""
    trits = _polynomials(r, "r")
    # Any other value becomes 2, which fails its row. As a byte it could have passed for a trit.
    return _convolve(np.where((trits < -1) | (trits > 1), 2, trits), _polynomials(h, "h"), q, ternary=True)

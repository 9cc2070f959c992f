"""ML-KEM (FIPS 203): key encapsulation that is meant to resist quantum computers.

Each call takes one key for the batch, or a sequence with a key for each item. No branch or address depends on a private
key, on randomness, on a shared secret, or on whether a ciphertext is genuine.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import partial
from typing import Any, Literal, TypeAlias, cast

from ._engine import engine_handle
from ._inputs import BytesLike, Keys, as_bytes, as_size, common_count, loaded, require, strings
from ._kem import Encapsulations, ParamsInfo, encapsulations
from ._native import mlkem as native
from ._native import queue
from ._outcomes import Outcome, Progress, in_parts
from ._queue import Request

__all__ = [
    "Encapsulations",
    "Params",
    "ParamsInfo",
    "PrivateKey",
    "PublicKey",
    "decapsulate",
    "decapsulate_request",
    "encapsulate",
    "encapsulate_encoded",
    "encapsulate_encoded_from",
    "encapsulate_encoded_request",
    "encapsulate_from",
    "encapsulate_request",
    "generate_keys",
    "generate_keys_from",
    "generate_request",
    "info",
]

Params: TypeAlias = Literal["ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"]


def _name(params: Params) -> str:
    require(params, str, "params")
    return params


def _to_parse(contents: BytesLike | str, params: Params | None) -> tuple[bytes, str | None]:
    given = contents.encode() if isinstance(contents, str) else as_bytes(contents, "contents")
    return given, None if params is None else _name(params)


def info(params: Params) -> ParamsInfo:
    """The lengths of a parameter set."""
    return ParamsInfo(*native.lengths(_name(params)))


class PublicKey:
    """From the standard's encoding. One that fails the standard's checks raises ValueError."""

    def __init__(self, params: Params, encoded: BytesLike) -> None:
        self._handle = native.PublicKey.from_encoded(_name(params), as_bytes(encoded, "encoded"))

    @classmethod
    def parse(cls, contents: BytesLike | str, params: Params | None = None) -> PublicKey:
        """From SubjectPublicKeyInfo, a certificate, the standard's encoding, or a private key that is no raw seed."""
        return cls._holding(native.PublicKey.parse(*_to_parse(contents, params)))

    @classmethod
    def load(cls, path: str | os.PathLike[str], params: Params | None = None) -> PublicKey:
        """The same from a file."""
        return loaded(path, partial(cls.parse, params=params))

    @classmethod
    def _holding(cls, handle: native.PublicKey) -> PublicKey:
        key = cls.__new__(cls)
        key._handle = handle
        return key

    @property
    def params(self) -> Params:
        """Its parameter set."""
        return cast(Params, self._handle.params())

    def encoded(self) -> bytes:
        """The standard's encoding."""
        return self._handle.encoded()

    def pem(self) -> str:
        """A "PUBLIC KEY" block (SubjectPublicKeyInfo)."""
        return self._handle.pem().decode()

    def __eq__(self, other: object) -> bool:
        return self.encoded() == other.encoded() if isinstance(other, PublicKey) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.encoded())

    def __reduce__(self) -> tuple[Any, ...]:
        return PublicKey, (self.params, self.encoded())

    def __repr__(self) -> str:
        return f"<mlkem.PublicKey for {self.params}>"


class PrivateKey:
    """From the standard's encoding, which is checked, or from a seed of 64 bytes. Its pickle holds one in the clear."""

    def __init__(self, params: Params, encoded: BytesLike) -> None:
        self._handle = native.PrivateKey.from_encoded(_name(params), as_bytes(encoded, "encoded"))

    @classmethod
    def parse(cls, contents: BytesLike | str, params: Params | None = None) -> PrivateKey:
        """From PKCS#8 as PEM or DER, or from raw bytes. A raw seed needs `params`; a key of another set is refused."""
        return cls._holding(native.PrivateKey.parse(*_to_parse(contents, params)))

    @classmethod
    def load(cls, path: str | os.PathLike[str], params: Params | None = None) -> PrivateKey:
        """The same from a file."""
        return loaded(path, partial(cls.parse, params=params))

    @classmethod
    def generate(cls, params: Params) -> PrivateKey:
        """A new key. For many, generate_keys() is faster."""
        return cls._holding(native.PrivateKey.generate(_name(params)))

    @classmethod
    def generate_from(cls, params: Params, seed: BytesLike) -> PrivateKey:
        """The key that the standard makes of these 64 bytes, which must be uniform and secret."""
        return cls._holding(native.PrivateKey.generate_from(_name(params), as_bytes(seed, "seed")))

    @classmethod
    def _holding(cls, handle: native.PrivateKey) -> PrivateKey:
        key = cls.__new__(cls)
        key._handle = handle
        return key

    @property
    def params(self) -> Params:
        """Its parameter set."""
        return cast(Params, self._handle.params())

    @property
    def public_key(self) -> PublicKey:
        """Its public half."""
        return PublicKey._holding(self._handle.public_key())

    def encoded(self) -> bytes:
        """The standard's encoding, also called the expanded form. It is secret."""
        return self._handle.encoded()

    def seed(self) -> bytes | None:
        """It is secret. A key that came in the expanded form alone has none."""
        return self._handle.seed() or None

    def pem(self) -> str:
        """A "PRIVATE KEY" block (PKCS#8) with the seed, or with the expanded form if there is none. It is secret."""
        return self._handle.pem().decode()

    def __reduce__(self) -> tuple[Any, ...]:
        return PrivateKey, (self.params, self.seed() or self.encoded())

    def __repr__(self) -> str:
        return f"<mlkem.PrivateKey for {self.params}>"


def generate_keys(params: Params, count: int, *, progress: Progress = None) -> list[PrivateKey]:
    """So many new keys."""

    def compute(part: slice) -> Outcome[PrivateKey]:
        made = native.generate_keys(engine_handle(), _name(params), part.stop - part.start)
        return list(map(PrivateKey._holding, made)), {}

    return in_parts(as_size(count, "count"), compute, progress)


def generate_keys_from(params: Params, seeds: Iterable[BytesLike]) -> list[PrivateKey]:
    """The key of each seed, as for PrivateKey.generate_from()."""
    made = native.generate_keys_from(engine_handle(), _name(params), strings(seeds, "seeds"))
    return list(map(PrivateKey._holding, made))


def encapsulate(
    keys: PublicKey | Iterable[PublicKey], count: int | None = None, *, progress: Progress = None
) -> Encapsulations:
    """New secrets, each with its ciphertext: `count` for one key, or else one for each key."""
    each = Keys(keys, PublicKey)
    count = common_count(keys=each, secrets=range(len(each) if count is None else as_size(count, "count")))
    return encapsulations(
        count, lambda part: native.encapsulate(engine_handle(), each[part], part.stop - part.start), progress
    )


def encapsulate_encoded(params: Params, keys: Iterable[BytesLike], *, progress: Progress = None) -> Encapsulations:
    """The same for keys that are used once, in the standard's encoding. One that fails its checks fails its item."""
    name, each = _name(params), strings(keys, "keys")
    return encapsulations(
        len(each), lambda part: native.encapsulate_encoded(engine_handle(), name, each[part]), progress
    )


def encapsulate_from(
    keys: PublicKey | Iterable[PublicKey], randomness: Iterable[BytesLike], *, progress: Progress = None
) -> Encapsulations:
    """encapsulate() with the caller's 32 bytes for each item. They must be uniform, secret and never used again."""
    each, given = Keys(keys, PublicKey), strings(randomness, "randomness")
    count = common_count(keys=each, randomness=given)
    return encapsulations(
        count, lambda part: native.encapsulate_from(engine_handle(), each[part], given[part]), progress
    )


def encapsulate_encoded_from(
    params: Params, keys: Iterable[BytesLike], randomness: Iterable[BytesLike], *, progress: Progress = None
) -> Encapsulations:
    """encapsulate_encoded() with the caller's randomness, as for encapsulate_from()."""
    name, each, given = _name(params), strings(keys, "keys"), strings(randomness, "randomness")
    count = common_count(keys=each, randomness=given)
    return encapsulations(
        count, lambda part: native.encapsulate_encoded_from(engine_handle(), name, each[part], given[part]), progress
    )


def decapsulate(
    keys: PrivateKey | Iterable[PrivateKey], ciphertexts: Iterable[BytesLike], *, progress: Progress = None
) -> list[bytes]:
    """The secret of each ciphertext. One that is not genuine gives an unrelated secret, and only a wrong length fails."""
    each, given = Keys(keys, PrivateKey), strings(ciphertexts, "ciphertexts")

    def compute(part: slice) -> Outcome[bytes]:
        return native.decapsulate(engine_handle(), each[part], given[part]).strings()

    return in_parts(common_count(keys=each, ciphertexts=given), compute, progress)


def generate_request(params: Params) -> Request[tuple[bytes, bytes]]:
    """One item of generate_keys(), for a Queue. Each submission gives a new (encoded public key, seed)."""
    return Request(native.generate_request(_name(params)), lambda result: (result.value(), result.secret()))


def encapsulate_request(key: PublicKey) -> Request[tuple[bytes, bytes]]:
    """One item of encapsulate(), for a Queue. Each submission gives a new (ciphertext, secret)."""
    require(key, PublicKey, "the key")
    return Request(native.encapsulate_request(key._handle), lambda result: (result.value(), result.secret()))


def encapsulate_encoded_request(params: Params, key: BytesLike) -> Request[tuple[bytes, bytes]]:
    """The same for one item of encapsulate_encoded()."""
    request = native.encapsulate_encoded_request(_name(params), as_bytes(key, "key"))
    return Request(request, lambda result: (result.value(), result.secret()))


def decapsulate_request(key: PrivateKey, ciphertext: BytesLike) -> Request[bytes]:
    """One item of decapsulate(), for a Queue."""
    require(key, PrivateKey, "the key")
    return Request(native.decapsulate_request(key._handle, as_bytes(ciphertext, "ciphertext")), queue.Result.secret)

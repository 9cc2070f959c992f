"""Paillier's keys."""

from __future__ import annotations

import base64
import functools
import json
from typing import Any, SupportsIndex

from numpy.typing import ArrayLike

from .._engine import engine_handle
from .._inputs import BytesLike, Integer, Integers, as_bytes, as_size, integers, one_integer, require
from .._native import paillier as native
from .._outcomes import Progress, in_parts, reporting
from ._arrays import EncryptedArray, Scale
from ._base import PackedArray
from ._plain import Bound, as_encoding, as_plain, decrypted

_KEY_TYPE = "DAJ"  # in pheutil's files, which are modelled on JSON Web Keys


def _to_base64url(number: int) -> str:
    return base64.urlsafe_b64encode(number.to_bytes((number.bit_length() + 7) // 8, "big")).rstrip(b"=").decode()


def _number_in(fields: object, name: str) -> int:
    if not isinstance(fields, dict) or fields.get("kty") != _KEY_TYPE:
        raise ValueError(f'this is no key of python-paillier, whose "kty" is "{_KEY_TYPE}"')
    text = fields.get(name)
    if type(text) is not str:
        raise ValueError(f'the key has no "{name}", so it is not a {"public" if name == "n" else "private"} one')
    return int.from_bytes(base64.b64decode(text + "=" * (-len(text) % 4), b"-_", validate=True), "big")


def parse_json(text: str | bytes) -> Any:
    return json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)


class _Key:
    _handle: Any

    def encrypt(
        self,
        values: ArrayLike,
        *,
        scale: Scale = None,
        bound: Bound = None,
        short_randomness: bool = True,
        progress: Progress = None,
    ) -> EncryptedArray:
        """Encrypts a number, or an array of integers or floats. A private key does so faster than its public one.

        Args:
            scale: how many bits to keep after the binary point. The default is 0 for integers and 128 for floats.
            bound: the largest magnitude that a value may have. It is public, and by default 2**64.
            short_randomness: whether to use that, if the key allows it.

        Raises:
            OverflowError: for a value past the bound.
            ValueError: for NaN.
        """
        key = self._handle.for_encryption()
        with reporting(progress) as report:
            arguments = as_plain(values), *as_encoding(scale, bound), bool(short_randomness), report
            return EncryptedArray._of(key.encrypt(engine_handle(), *arguments))

    def encrypt_packed(
        self,
        values: ArrayLike,
        *,
        additions: SupportsIndex,
        scale: Scale = None,
        bound: Bound = None,
        short_randomness: bool = True,
        progress: Progress = None,
    ) -> PackedArray:
        """As encrypt(), with the last axis side by side in a few ciphertexts, and room to sum `additions` + 1 values.

        The smaller the bound and the scale, the more values share a ciphertext.
        """
        key = self._handle.for_encryption()
        with reporting(progress) as report:
            arguments = as_size(additions, "additions"), *as_encoding(scale, bound), bool(short_randomness), report
            return PackedArray._of(key.encrypt_packed(engine_handle(), as_plain(values), *arguments))

    def raw_encrypt(self, plaintexts: Integers, *, progress: Progress = None) -> list[int]:
        """Textbook Paillier with g = n + 1, on integers from 0 to n - 1. One that is larger raises ItemError."""
        key, given = self._handle.for_encryption(), integers(plaintexts, "plaintexts")
        return in_parts(len(given), lambda part: key.raw_encrypt(engine_handle(), given[part]).integers(), progress)

    def to_bytes(self) -> bytes:
        """The binary form. A private key's is not encrypted."""
        return bytes(self._handle.serialize())


class PublicKey(_Key):
    """A modulus n of 1024 to 4096 bits. Two keys are equal if their n is."""

    def __init__(self, n: Integer) -> None:
        self._handle = native.PublicKey.of_n(one_integer(n, "n"))

    @staticmethod
    def _of(handle: native.PublicKey) -> PublicKey:
        key = object.__new__(PublicKey)
        key._handle = handle
        return key

    @classmethod
    def from_bytes(cls, data: BytesLike) -> PublicKey:
        """What to_bytes() gave. Raises ValueError if it is damaged."""
        return _parse_public_key(as_bytes(data, "data"))

    @classmethod
    def from_phe(cls, key: Any) -> PublicKey:
        """From python-paillier's PaillierPublicKey."""
        if not hasattr(key, "n"):
            raise TypeError(f"the key must be a phe.PaillierPublicKey, not {type(key).__name__}")
        return cls(key.n)

    @classmethod
    def from_json(cls, text: str | bytes) -> PublicKey:
        """From a key file of python-paillier's tool, pheutil."""
        fields = parse_json(text)
        return cls(_number_in(fields.get("pub", fields) if isinstance(fields, dict) else fields, "n"))

    @property
    def n(self) -> int:
        """The modulus."""
        return int(self._handle.n())

    @property
    def bits(self) -> int:
        """The length of n."""
        return self.n.bit_length()

    @property
    def has_short_randomness(self) -> bool:
        """Whether it allows the faster encryption, as keys do that were generated here."""
        return bool(self._handle.has_short_randomness())

    def to_phe(self) -> Any:
        """As python-paillier's PaillierPublicKey."""
        import phe

        return phe.PaillierPublicKey(self.n)

    def _json_fields(self) -> dict[str, object]:
        return {"kty": _KEY_TYPE, "alg": "PAI-GN1", "key_ops": ["encrypt"], "n": _to_base64url(self.n)}

    def to_json(self) -> str:
        """A key file for pheutil. It has no short randomness."""
        return json.dumps(self._json_fields())

    def __eq__(self, other: object) -> bool:
        return self.n == other.n if isinstance(other, PublicKey) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.n)

    def __reduce__(self) -> tuple[Any, ...]:
        return PublicKey.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<paillier.PublicKey of {self.bits} bits, n = {f'{self.n:#x}'[:10]}...>"


# A worker that is sent one key with each task then makes its table once.
@functools.lru_cache(maxsize=2)
def _parse_public_key(data: bytes) -> PublicKey:
    return PublicKey._of(native.PublicKey.parse(data))


class PrivateKey(_Key):
    """Two primes. Get one from generate() or from_primes(). Its pickle is not encrypted."""

    def __init__(self, *arguments: object) -> None:
        raise TypeError("get a private key from PrivateKey.generate() or PrivateKey.from_primes()")

    @staticmethod
    def _of(handle: native.PrivateKey) -> PrivateKey:
        key = object.__new__(PrivateKey)
        key._handle = handle
        return key

    @classmethod
    def generate(cls, bits: SupportsIndex = 2048, *, short_randomness: bool = True) -> PrivateKey:
        """A new key of an even number of bits, from 1024 to 4096."""
        return cls._of(native.PrivateKey.generate(engine_handle(), as_size(bits, "bits"), bool(short_randomness)))

    @classmethod
    def from_primes(cls, p: Integer, q: Integer) -> PrivateKey:
        """A key without short randomness. Raises ValueError unless p and q are different primes that suit."""
        return cls._of(native.PrivateKey.from_primes(engine_handle(), one_integer(p, "p"), one_integer(q, "q")))

    @classmethod
    def from_bytes(cls, data: BytesLike) -> PrivateKey:
        """What to_bytes() gave, with the checks of from_primes()."""
        return cls._of(native.PrivateKey.parse(engine_handle(), as_bytes(data, "data")))

    @classmethod
    def from_phe(cls, key: Any) -> PrivateKey:
        """From python-paillier's PaillierPrivateKey."""
        if not hasattr(key, "p"):
            raise TypeError(f"the key must be a phe.PaillierPrivateKey, not {type(key).__name__}")
        return cls.from_primes(key.p, key.q)

    @classmethod
    def from_json(cls, text: str | bytes) -> PrivateKey:
        """From a private key file of python-paillier's tool, pheutil."""
        fields = parse_json(text)
        key = cls.from_primes(_number_in(fields, "p"), _number_in(fields, "q"))
        if "pub" in fields and _number_in(fields["pub"], "n") != key.public_key.n:
            raise ValueError("the key's n is not the product of its primes")
        return key

    @functools.cached_property
    def public_key(self) -> PublicKey:
        """What others encrypt with."""
        return PublicKey._of(self._handle.public_key())

    @property
    def p(self) -> int:
        """One prime."""
        return int(self._handle.p())

    @property
    def q(self) -> int:
        """The other prime."""
        return int(self._handle.q())

    def decrypt(self, array: EncryptedArray | PackedArray, *, progress: Progress = None) -> Any:
        """An ndarray, or a scalar for a single number. With a scale of 0 it is exact, and otherwise of float64.

        Integers are of the first of int64, uint64 and object that holds them all.

        Raises:
            OverflowError: for a value outside the array's bound, which it does not show.
            ValueError: if the array has another key.
        """
        require(array, (EncryptedArray, PackedArray), "the array")
        with reporting(progress) as report:
            return decrypted(*array._here.decrypt(engine_handle(), self._handle, report))

    def raw_decrypt(self, ciphertexts: Integers, *, progress: Progress = None) -> list[int]:
        """Integers from 0 to n - 1. A ciphertext that is not below n**2, or shares a factor with n, raises ItemError."""
        key, given = self._handle, integers(ciphertexts, "ciphertexts")
        return in_parts(len(given), lambda part: key.raw_decrypt(engine_handle(), given[part]).integers(), progress)

    def to_phe(self) -> Any:
        """As python-paillier's PaillierPrivateKey."""
        import phe

        return phe.PaillierPrivateKey(self.public_key.to_phe(), self.p, self.q)

    def to_json(self) -> str:
        """A private key file for pheutil. It is not encrypted, and has no short randomness."""
        primes = {"p": _to_base64url(self.p), "q": _to_base64url(self.q)}
        return json.dumps({"kty": _KEY_TYPE, "key_ops": ["decrypt"], **primes, "pub": self.public_key._json_fields()})

    def __reduce__(self) -> tuple[Any, ...]:
        return PrivateKey.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<paillier.PrivateKey of {self.public_key.bits} bits>"

"""RSA keys: from a file, from memory, from their numbers, or new."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias

from ._engine import engine_handle
from ._inputs import BytesLike, Integer, as_bytes, as_int, as_size, integers, loaded, one_integer, require
from ._native import rsa as native
from ._outcomes import Outcome, Progress, in_parts

Text: TypeAlias = str | BytesLike


def _encoded(text: Text, name: str) -> bytes:
    return text.encode() if isinstance(text, str) else as_bytes(text, name)


def _options(password: Text | None, kid: str | None) -> tuple[bytes | None, str | None]:
    if kid is not None:
        require(kid, str, "kid")
    return None if password is None else _encoded(password, "password"), kid


class PublicKey:
    """An RSA public key, from load(), parse() or from_numbers(). They raise a ValueError that names what is wrong."""

    __module__ = "gpucrypt.rsa"

    def __init__(self, handle: native.PublicKey) -> None:
        if not isinstance(handle, native.PublicKey):
            raise TypeError("an RSA key comes from load(), parse() or from_numbers()")
        self._handle = handle

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, password: Text | None = None, kid: str | None = None) -> PublicKey:
        """Reads a public key, a certificate, or whatever PrivateKey.load() does."""
        return loaded(path, partial(cls.parse, password=password, kid=kid))

    @classmethod
    def parse(cls, contents: Text, *, password: Text | None = None, kid: str | None = None) -> PublicKey:
        """The same, from what such a file holds."""
        return cls(native.PublicKey.parse(_encoded(contents, "contents"), *_options(password, kid)))

    @classmethod
    def from_numbers(cls, n: Integer, e: Integer) -> PublicKey:
        """From its modulus and exponent."""
        return cls(native.PublicKey.from_numbers(one_integer(n, "n"), one_integer(e, "e")))

    @property
    def n(self) -> int:
        """The modulus."""
        return self._handle.n()

    @property
    def e(self) -> int:
        """The exponent."""
        return self._handle.e()

    @property
    def bits(self) -> int:
        """The length of the modulus."""
        return self._handle.bits()

    def pem(self) -> str:
        """A "PUBLIC KEY" block."""
        return self._handle.pem()

    def jwk(self) -> str:
        """A JSON Web Key, with the thumbprint as its "kid"."""
        return self._handle.jwk()

    def thumbprint(self) -> str:
        """The SHA-256 thumbprint of RFC 7638, in base64url."""
        return self._handle.thumbprint()

    def __eq__(self, other: object) -> bool:
        return self.pem() == other.pem() if isinstance(other, PublicKey) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.n)

    def __reduce__(self) -> tuple[Any, ...]:
        return PublicKey.parse, (self.pem(),)

    def __repr__(self) -> str:
        return f"<rsa.PublicKey of {self.bits} bits, {self.thumbprint()}>"


class PrivateKey:
    """An RSA private key, from load(), parse(), from_numbers() or generate().

    It keeps what it was made from, with any password, and that is what its pickle holds.
    """

    __module__ = "gpucrypt.rsa"

    def __init__(self, handle: native.PrivateKey, source: Callable[[], PrivateKey] | None = None) -> None:
        if not isinstance(handle, native.PrivateKey):
            raise TypeError("an RSA key comes from load(), parse(), from_numbers() or generate()")
        self._handle = handle
        self._source = source

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, password: Text | None = None, kid: str | None = None) -> PrivateKey:
        """Reads PKCS#1 or PKCS#8 as PEM or DER, PKCS#12, a JWK or a JWK set, of which `kid` chooses a key."""
        return loaded(path, partial(cls.parse, password=password, kid=kid))

    @classmethod
    def parse(cls, contents: Text, *, password: Text | None = None, kid: str | None = None) -> PrivateKey:
        """The same, from what such a file holds."""
        contents = _encoded(contents, "contents")
        password, kid = _options(password, kid)
        source = partial(cls.parse, contents, password=password, kid=kid)
        return cls(native.PrivateKey.parse(contents, password, kid), source)

    @classmethod
    def from_numbers(
        cls,
        n: Integer,
        e: Integer,
        d: Integer,
        p: Integer | None = None,
        q: Integer | None = None,
        *,
        other_primes: Iterable[Integer] = (),
    ) -> PrivateKey:
        """Checks that the numbers agree. A key without its primes is several times slower."""
        given = {"n": n, "e": e, "d": d, "p": p, "q": q}
        named = {name: as_int(number, name) for name, number in given.items() if number is not None}
        others = integers(other_primes, "other_primes").to_integers()
        numbers: list[Integer] = [named.get(name, b"") for name in ("n", "e", "d", "p", "q", "dp", "dq", "qi")]
        handle = native.PrivateKey.from_numbers(integers([*numbers, *others], "numbers"))
        return cls(handle, partial(cls.from_numbers, **named, other_primes=others))

    @classmethod
    def generate(cls, bits: int = 2048) -> PrivateKey:
        """A new key. For one to store, see generate_private_pems()."""
        return generate_private_keys(bits, 1)[0]

    @property
    def public_key(self) -> PublicKey:
        """Its public half."""
        return PublicKey(self._handle.public_key())

    def __reduce__(self) -> tuple[Any, ...]:
        return self._source, ()

    def __repr__(self) -> str:
        return f"<rsa.PrivateKey of {self.public_key.bits} bits, {self.public_key.thumbprint()}>"


def generate_private_pems(
    bits: int, count: int, *, password: Text | None = None, progress: Progress = None
) -> list[bytes]:
    """`count` new keys with e = 65537, each as PKCS#8 PEM. With a password they come encrypted."""
    bits = as_size(bits, "bits")
    secret, _ = _options(password, None)

    def generate(part: slice) -> Outcome[bytes]:
        return native.generate_private_pems(engine_handle(), bits, part.stop - part.start, secret), {}

    return in_parts(as_size(count, "count"), generate, progress)


def generate_private_keys(bits: int, count: int, *, progress: Progress = None) -> list[PrivateKey]:
    """The same, ready for use."""
    return [PrivateKey.parse(pem) for pem in generate_private_pems(bits, count, progress=progress)]

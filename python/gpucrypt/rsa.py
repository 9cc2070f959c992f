"""Batches of RSA operations (RFC 8017).

Each call takes one key for the batch, or a sequence with a key for each item. An item that fails raises ItemError,
which holds the others' results. No branch or address depends on a private key or a plaintext, and each private result
is checked before it leaves. `blinding` also guards against side channels such as power and frequency.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from ._engine import engine_handle
from ._inputs import BytesLike, Keys, as_bytes, as_size, common_count, require, strings
from ._native import queue
from ._native import rsa as native
from ._outcomes import Outcome, Progress, in_parts
from ._queue import Request
from ._rsa_keys import PrivateKey, PublicKey, generate_private_keys, generate_private_pems

__all__ = [
    "Oaep",
    "Pkcs1Encryption",
    "Pkcs1Signature",
    "PrivateKey",
    "Pss",
    "PublicKey",
    "Raw",
    "decrypt",
    "decrypt_request",
    "encrypt",
    "encrypt_request",
    "generate_private_keys",
    "generate_private_pems",
    "sign",
    "sign_digest_request",
    "sign_digests",
    "sign_raw",
    "sign_raw_request",
    "sign_request",
    "verify",
    "verify_digest_request",
    "verify_digests",
    "verify_request",
]


@dataclass(frozen=True)
class Pss:
    """RSASSA-PSS. A hash is named as in "sha256" or "sha3-384", and `mgf1_hash` is by default the same as `hash`.

    Without `salt_length`, signing takes the digest's length or as much of it as fits, and verifying takes any.
    """

    hash: str = "sha256"
    mgf1_hash: str | None = None
    salt_length: int | None = None


@dataclass(frozen=True)
class Pkcs1Signature:
    """RSASSA-PKCS1-v1_5."""

    hash: str = "sha256"


@dataclass(frozen=True)
class Oaep:
    """RSAES-OAEP. Hashes are as for Pss."""

    hash: str = "sha256"
    mgf1_hash: str | None = None
    label: bytes = b""


@dataclass(frozen=True)
class Pkcs1Encryption:
    """RSAES-PKCS1-v1_5 with implicit rejection: bad padding does not fail, but gives bytes that look random."""


@dataclass(frozen=True)
class Raw:
    """No padding. A message is exactly as long as the modulus, and below it."""


SignatureScheme: TypeAlias = Pss | Pkcs1Signature
EncryptionScheme: TypeAlias = Oaep | Pkcs1Encryption | Raw
PublicKeys: TypeAlias = PublicKey | Iterable[PublicKey]
PrivateKeys: TypeAlias = PrivateKey | Iterable[PrivateKey]


def _hashes(scheme: Pss | Pkcs1Signature | Oaep) -> tuple[str, str]:
    names = scheme.hash, getattr(scheme, "mgf1_hash", None) or scheme.hash
    for name in names:
        require(name, str, "the name of a hash")
    return names


def _for_signing(scheme: SignatureScheme) -> native.SignatureScheme:
    require(scheme, (Pss, Pkcs1Signature), "scheme")
    if isinstance(scheme, Pkcs1Signature):
        return native.SignatureScheme.pkcs1(_hashes(scheme)[0])
    salt_length = None if scheme.salt_length is None else as_size(scheme.salt_length, "salt_length")
    return native.SignatureScheme.pss(*_hashes(scheme), salt_length)


def _for_encrypting(scheme: EncryptionScheme) -> native.EncryptionScheme:
    require(scheme, (Oaep, Pkcs1Encryption, Raw), "scheme")
    if isinstance(scheme, Oaep):
        return native.EncryptionScheme.oaep(*_hashes(scheme), as_bytes(scheme.label, "label"))
    return native.EncryptionScheme.raw() if isinstance(scheme, Raw) else native.EncryptionScheme.pkcs1()


def _sign(
    keys: PrivateKeys, scheme: SignatureScheme, inputs: Iterable[BytesLike], name: str, blind: bool, progress: Progress
) -> list[bytes]:
    each, padding, given = Keys(keys, PrivateKey), _for_signing(scheme), strings(inputs, name)

    def compute(part: slice) -> Outcome[bytes]:
        return native.sign(engine_handle(), each[part], padding, given[part], name == "digests", bool(blind)).strings()

    return in_parts(common_count(keys=each, **{name: given}), compute, progress)


def sign(
    keys: PrivateKeys,
    scheme: SignatureScheme,
    messages: Iterable[BytesLike],
    *,
    blinding: bool = False,
    progress: Progress = None,
) -> list[bytes]:
    """Hashes and signs each message."""
    return _sign(keys, scheme, messages, "messages", blinding, progress)


def sign_digests(
    keys: PrivateKeys,
    scheme: SignatureScheme,
    digests: Iterable[BytesLike],
    *,
    blinding: bool = False,
    progress: Progress = None,
) -> list[bytes]:
    """Signs messages that are already hashed with the scheme's hash."""
    return _sign(keys, scheme, digests, "digests", blinding, progress)


def sign_raw(
    keys: PrivateKeys, blocks: Iterable[BytesLike], *, blinding: bool = False, progress: Progress = None
) -> list[bytes]:
    """block**d mod n, with no hash and no padding. Whoever chooses the blocks can sign and decrypt anything."""
    each, given = Keys(keys, PrivateKey), strings(blocks, "blocks")

    def compute(part: slice) -> Outcome[bytes]:
        return native.sign_raw(engine_handle(), each[part], given[part], bool(blinding)).strings()

    return in_parts(common_count(keys=each, blocks=given), compute, progress)


def _verify(
    keys: PublicKeys,
    scheme: SignatureScheme,
    inputs: Iterable[BytesLike],
    name: str,
    signatures: Iterable[BytesLike],
    progress: Progress,
) -> list[bool]:
    each, padding = Keys(keys, PublicKey), _for_signing(scheme)
    given, claimed = strings(inputs, name), strings(signatures, "signatures")

    def compute(part: slice) -> Outcome[bool]:
        verdicts = native.verify(engine_handle(), each[part], padding, given[part], claimed[part], name == "digests")
        return verdicts.signature_verdicts()

    return in_parts(common_count(keys=each, **{name: given}, signatures=claimed), compute, progress)


def verify(
    keys: PublicKeys,
    scheme: SignatureScheme,
    messages: Iterable[BytesLike],
    signatures: Iterable[BytesLike],
    *,
    progress: Progress = None,
) -> list[bool]:
    """Whether each signature is valid. Test its items, as by all(): the list itself is true even if they are false."""
    return _verify(keys, scheme, messages, "messages", signatures, progress)


def verify_digests(
    keys: PublicKeys,
    scheme: SignatureScheme,
    digests: Iterable[BytesLike],
    signatures: Iterable[BytesLike],
    *,
    progress: Progress = None,
) -> list[bool]:
    """As verify(), for messages that are already hashed."""
    return _verify(keys, scheme, digests, "digests", signatures, progress)


def encrypt(
    keys: PublicKeys, scheme: EncryptionScheme, messages: Iterable[BytesLike], *, progress: Progress = None
) -> list[bytes]:
    """The ciphertext of each message. One that does not fit fails."""
    each, padding, given = Keys(keys, PublicKey), _for_encrypting(scheme), strings(messages, "messages")

    def compute(part: slice) -> Outcome[bytes]:
        return native.encrypt(engine_handle(), each[part], padding, given[part]).strings()

    return in_parts(common_count(keys=each, messages=given), compute, progress)


def decrypt(
    keys: PrivateKeys,
    scheme: EncryptionScheme,
    ciphertexts: Iterable[BytesLike],
    *,
    blinding: bool = False,
    progress: Progress = None,
) -> list[bytes]:
    """The message of each ciphertext. Under Oaep, whatever is wrong with the padding gives the same failure."""
    each, padding, given = Keys(keys, PrivateKey), _for_encrypting(scheme), strings(ciphertexts, "ciphertexts")

    def compute(part: slice) -> Outcome[bytes]:
        return native.decrypt(engine_handle(), each[part], padding, given[part], bool(blinding)).strings()

    return in_parts(common_count(keys=each, ciphertexts=given), compute, progress)


def _private(key: PrivateKey) -> native.PrivateKey:
    require(key, PrivateKey, "the key")
    return key._handle


def _public(key: PublicKey) -> native.PublicKey:
    require(key, PublicKey, "the key")
    return key._handle


def _for_bytes(request: queue.Request) -> Request[bytes]:
    return Request(request, queue.Result.value)


def _for_verdict(request: queue.Request) -> Request[bool]:
    return Request(request, lambda result: not result.is_bad_signature(), is_verdict=True)


def sign_request(
    key: PrivateKey, scheme: SignatureScheme, message: BytesLike, *, blinding: bool = False
) -> Request[bytes]:
    """One item of sign(), for a Queue."""
    given = as_bytes(message, "message")
    return _for_bytes(native.sign_request(_private(key), _for_signing(scheme), given, False, bool(blinding)))


def sign_digest_request(
    key: PrivateKey, scheme: SignatureScheme, digest: BytesLike, *, blinding: bool = False
) -> Request[bytes]:
    """One item of sign_digests(), for a Queue."""
    given = as_bytes(digest, "digest")
    return _for_bytes(native.sign_request(_private(key), _for_signing(scheme), given, True, bool(blinding)))


def sign_raw_request(key: PrivateKey, block: BytesLike, *, blinding: bool = False) -> Request[bytes]:
    """One item of sign_raw(), for a Queue."""
    return _for_bytes(native.sign_raw_request(_private(key), as_bytes(block, "block"), bool(blinding)))


def verify_request(key: PublicKey, scheme: SignatureScheme, message: BytesLike, signature: BytesLike) -> Request[bool]:
    """One item of verify(), for a Queue."""
    given = as_bytes(message, "message"), as_bytes(signature, "signature")
    return _for_verdict(native.verify_request(_public(key), _for_signing(scheme), *given, False))


def verify_digest_request(
    key: PublicKey, scheme: SignatureScheme, digest: BytesLike, signature: BytesLike
) -> Request[bool]:
    """One item of verify_digests(), for a Queue."""
    given = as_bytes(digest, "digest"), as_bytes(signature, "signature")
    return _for_verdict(native.verify_request(_public(key), _for_signing(scheme), *given, True))


def encrypt_request(key: PublicKey, scheme: EncryptionScheme, message: BytesLike) -> Request[bytes]:
    """One item of encrypt(), for a Queue."""
    return _for_bytes(native.encrypt_request(_public(key), _for_encrypting(scheme), as_bytes(message, "message")))


def decrypt_request(
    key: PrivateKey, scheme: EncryptionScheme, ciphertext: BytesLike, *, blinding: bool = False
) -> Request[bytes]:
    """One item of decrypt(), for a Queue."""
    given = as_bytes(ciphertext, "ciphertext")
    return _for_bytes(native.decrypt_request(_private(key), _for_encrypting(scheme), given, bool(blinding)))

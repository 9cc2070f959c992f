"""Batches of blind RSA signatures (RFC 9474).

A client calls blind(), the signer sign(), the client finalize(), and anyone verify(). The signer sees neither the
messages nor their signatures. Keys are those of gpucrypt.rsa, and a key must serve one variant and nothing else.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from ._engine import engine_handle
from ._inputs import BytesLike, Keys, common_count, named, strings
from ._native import blind_rsa as native
from ._outcomes import Outcome, Progress, columns_of, in_parts, rows_of
from .rsa import PrivateKey, PrivateKeys, PublicKey, PublicKeys, _public

__all__ = [
    "Blindings",
    "Variant",
    "blind",
    "finalize",
    "prefix_bytes",
    "privacy_pass_key",
    "privacy_pass_key_id",
    "sign",
    "verify",
]

#: "pss" has a salt of 48 bytes, and "psszero" none. "randomized" puts a random prefix before each message.
Variant: TypeAlias = Literal[
    "sha384_pss_randomized", "sha384_psszero_randomized", "sha384_pss_deterministic", "sha384_psszero_deterministic"
]


class Blindings(NamedTuple):
    """For each item: what the signer gets, what the signature will be valid for, and a secret for finalize()."""

    blinded_messages: list[bytes]
    prepared_messages: list[bytes]
    inverses: list[bytes]


def _variant(variant: Variant) -> native.Variant:
    chosen: native.Variant = named(native.Variant, variant, "variant")
    return chosen


def prefix_bytes(variant: Variant) -> int:
    """How many bytes precede the message in a prepared message."""
    return native.prefix_bytes(_variant(variant))


def blind(keys: PublicKeys, variant: Variant, messages: Iterable[BytesLike], *, progress: Progress = None) -> Blindings:
    """Prepares and blinds each message."""
    each, chosen, given = Keys(keys, PublicKey), _variant(variant), strings(messages, "messages")

    def compute(part: slice) -> Outcome[tuple[bytes, ...]]:
        return rows_of(*(one.strings() for one in native.blind(engine_handle(), each[part], chosen, given[part])))

    return Blindings(*columns_of(in_parts(common_count(keys=each, messages=given), compute, progress), 3))


def sign(
    keys: PrivateKeys,
    variant: Variant,
    blinded_messages: Iterable[BytesLike],
    *,
    blinding: bool = False,
    progress: Progress = None,
) -> list[bytes]:
    """The blind signature of each. One that is not as long as the modulus, or not below it, fails."""
    each, chosen, given = Keys(keys, PrivateKey), _variant(variant), strings(blinded_messages, "blinded_messages")

    def compute(part: slice) -> Outcome[bytes]:
        return native.sign(engine_handle(), each[part], chosen, given[part], bool(blinding)).strings()

    return in_parts(common_count(keys=each, blinded_messages=given), compute, progress)


def finalize(
    keys: PublicKeys,
    variant: Variant,
    prepared_messages: Iterable[BytesLike],
    blind_signatures: Iterable[BytesLike],
    inverses: Iterable[BytesLike],
    *,
    progress: Progress = None,
) -> list[bytes]:
    """Turns each blind signature into an RSASSA-PSS signature of its prepared message. One that is not valid fails."""
    each, chosen = Keys(keys, PublicKey), _variant(variant)
    prepared = strings(prepared_messages, "prepared_messages")
    signed, kept = strings(blind_signatures, "blind_signatures"), strings(inverses, "inverses")

    def compute(part: slice) -> Outcome[bytes]:
        return native.finalize(engine_handle(), each[part], chosen, prepared[part], signed[part], kept[part]).strings()

    count = common_count(keys=each, prepared_messages=prepared, blind_signatures=signed, inverses=kept)
    return in_parts(count, compute, progress)


def verify(
    keys: PublicKeys,
    variant: Variant,
    prepared_messages: Iterable[BytesLike],
    signatures: Iterable[BytesLike],
    *,
    progress: Progress = None,
) -> list[bool]:
    """Whether each signature is valid. Test its items, as by all(): the list itself is true even if they are false."""
    each, chosen = Keys(keys, PublicKey), _variant(variant)
    prepared, claimed = strings(prepared_messages, "prepared_messages"), strings(signatures, "signatures")

    def compute(part: slice) -> Outcome[bool]:
        return native.verify(engine_handle(), each[part], chosen, prepared[part], claimed[part]).signature_verdicts()

    return in_parts(common_count(keys=each, prepared_messages=prepared, signatures=claimed), compute, progress)


def privacy_pass_key(key: PublicKey) -> bytes:
    """The key as a Privacy Pass issuer publishes it (RFC 9578, section 6.5)."""
    return native.privacy_pass_key(_public(key))


def privacy_pass_key_id(key: PublicKey) -> bytes:
    """Its token_key_id."""
    return native.privacy_pass_key_id(_public(key))

"""Arrays from other programs' ciphertexts. They have no bound of their own, so each function takes one."""

from typing import Any

import numpy as np

from .._engine import engine_handle
from .._inputs import integers, require
from .._native import paillier as native
from ._arrays import PHE_DIGIT_BITS, EncryptedArray, Scale
from ._keys import PublicKey, parse_json
from ._plain import Bound, as_encoding, name_item

_LARGEST_EXPONENT = 4096


def _load(
    key: PublicKey, shape: tuple[int, ...], ciphertexts: list[Any], exponents: list[Any], scale: Scale, bound: Bound
) -> EncryptedArray:
    require(key, PublicKey, "public_key")
    for index, exponent in enumerate(exponents):
        if not isinstance(exponent, (int, np.integer)) or abs(int(exponent)) > _LARGEST_EXPONENT:
            raise ValueError(f"{name_item(shape, index)} cannot have the exponent {exponent!r}")
    scales = [-PHE_DIGIT_BITS * int(exponent) for exponent in exponents]
    numbers = integers(ciphertexts, "ciphertexts")
    return EncryptedArray._of(
        native.EncryptedArray.from_ciphertexts(
            engine_handle(), key._handle, numbers, shape, *as_encoding(scale, bound), scales
        )
    )


def from_ciphertexts(
    public_key: PublicKey, ciphertexts: Any, *, scale: Scale = 0, bound: Bound = None
) -> EncryptedArray:
    """From integers in any shape, such as raw_encrypt() gives. Each holds its value times 2**scale, modulo n.

    Raises ValueError, naming the item, for one that is not below n**2 or shares a factor with n.
    """
    array = np.asarray(ciphertexts, dtype=object)
    return _load(public_key, array.shape, list(array.flat), [], scale, bound)


def from_phe(numbers: Any, *, scale: Scale = None, bound: Bound = None) -> EncryptedArray:
    """From python-paillier's EncryptedNumber, or from lists or an array of them.

    Args:
        scale: by default 0 if all are integers, and otherwise 128 or as much more as one of them has.
        bound: what decryption will hold their values to, by default 2**64. It cannot be checked sooner.
    """
    array = np.asarray(numbers, dtype=object)
    each = list(array.flat)
    if not each:
        raise ValueError("there are no numbers, and so no key")
    for index, number in enumerate(each):
        if not hasattr(number, "ciphertext") or not hasattr(number, "exponent"):
            raise TypeError(
                f"{name_item(array.shape, index)} must be a phe.EncryptedNumber, not {type(number).__name__}"
            )
        if number.public_key.n != each[0].public_key.n:
            raise ValueError(f"{name_item(array.shape, index)} is encrypted under another key than the first")
    ciphertexts = [number.ciphertext(be_secure=False) for number in each]  # they are re-randomised when they leave
    exponents = [number.exponent for number in each]
    return _load(PublicKey.from_phe(each[0].public_key), array.shape, ciphertexts, exponents, scale, bound)


def _decimal(value: object, name: str) -> int:
    if type(value) is int or (isinstance(value, str) and value.isdecimal()):
        return int(value)
    raise ValueError(f"{name} is not a whole number in decimal digits")


def from_json(
    text: str | bytes, *, public_key: PublicKey | None = None, scale: Scale = None, bound: Bound = None
) -> EncryptedArray:
    """From python-paillier's JSON, as to_json() writes it. `scale` and `bound` are as for from_phe().

    A single number names no key, and needs `public_key`. A list names its own, which must then be the same.
    """
    match parse_json(text):
        case {"public_key": {"n": n}, "values": list(values)}:
            own = PublicKey(_decimal(n, "n"))
            if public_key is not None and public_key != own:
                raise ValueError("the numbers are encrypted under another key")
            public_key = public_key or own
        case {"v": ciphertext, "e": exponent}:
            values = [ciphertext, exponent]
        case _:
            raise ValueError('the JSON must have "public_key" and "values", or "v" and "e"')
    if public_key is None:
        raise ValueError("a single number's JSON names no key, so pass public_key")
    pairs = np.array(values, dtype=object)
    if pairs.size == 0:
        pairs = pairs.reshape(*pairs.shape, 2)
    if pairs.shape[-1] != 2:
        raise ValueError('each of the "values" must be a ciphertext and an exponent')
    shape = pairs.shape[:-1]
    ciphertexts = [_decimal(value, name_item(shape, index)) for index, value in enumerate(pairs[..., 0].flat)]
    return _load(public_key, shape, ciphertexts, list(pairs[..., 1].flat), scale, bound)

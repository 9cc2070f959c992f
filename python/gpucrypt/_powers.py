"""Modular powers, as Python's pow() defines them."""

from ._engine import engine_handle
from ._inputs import Integer, Integers, common_count, integers, one_integer, require
from ._native import Items, modexp
from ._outcomes import Outcome, Progress, in_parts
from ._queue import Request


def _are_plain(bases: Items, exponents: Items, moduli: Items) -> bool:
    too_long = 8 * bases.longest_bytes > modexp.MAX_BITS
    return not (too_long or bases.has_negative or exponents.has_negative or moduli.has_negative)


def _plain_base(base: int, exponent: int, modulus: int) -> int:
    """What gives the same power with the exponent's magnitude. Raises ValueError if nothing does."""
    if modulus == 0:
        return 0  # the library refuses the item
    return pow(base, -1, abs(modulus)) if exponent < 0 else base % abs(modulus)


def _signed_like(modulus: int, power: int) -> int:
    return power + modulus if modulus < 0 and power else power


def _powers(bases: Items, exponents: Items, moduli: Items, method: str) -> Outcome[int]:
    if _are_plain(bases, exponents, moduli):
        return modexp.power(engine_handle(), bases, exponents, moduli, method).integers()

    count = common_count(bases=bases, exponents=exponents, moduli=moduli)
    b, e, m = (one.to_integers() * (count if one.shared else 1) for one in (bases, exponents, moduli))
    no_inverse = {}
    for index in range(count):
        try:
            b[index] = _plain_base(b[index], e[index], m[index])
        except ValueError:
            b[index], no_inverse[index] = 0, ValueError("the base is not invertible for the given modulus")
    # The library sees only the magnitudes of the exponents and moduli.
    powers, failures = modexp.power(engine_handle(), integers(b, "bases"), exponents, moduli, method).integers()
    failures.update(no_inverse)
    values = [None if index in failures else _signed_like(m[index], power) for index, power in enumerate(powers)]
    return values, dict(sorted(failures.items()))  # type: ignore[return-value]


def powmod(
    bases: Integers, exponents: Integers, moduli: Integers, *, method: str = "fixed-window", progress: Progress = None
) -> list[int]:
    """pow(base, exponent, modulus) for each item. Each argument is one integer for all items, or one for each.

    Signs are as for pow(), so a negative exponent takes the inverse. Exponents and moduli have at most 16,384 bits.

    Secrets: time follows only the numbers' lengths, if the modulus is odd, no number is negative, and `method` is the
    default. Pass a secret as bytes to hide its true length.

    Raises:
        ItemError: for a modulus of 0, a number that is too long, or a base that has no inverse and needs one.
    """
    require(method, str, "method")
    b = integers(bases, "bases", signed=True)
    e = integers(exponents, "exponents", signed=True)
    m = integers(moduli, "moduli", signed=True)
    count = common_count(bases=b, exponents=e, moduli=m)
    return in_parts(count, lambda part: _powers(b[part], e[part], m[part], method), progress)


def powmod_request(base: Integer, exponent: Integer, modulus: Integer) -> Request[int]:
    """One item of powmod(), for a Queue. A base that has no inverse and needs one raises ValueError here."""
    b = one_integer(base, "base", signed=True)
    e = one_integer(exponent, "exponent", signed=True)
    m = one_integer(modulus, "modulus", signed=True)
    signed_modulus = m.to_integers()[0]
    if not _are_plain(b, e, m):
        b = one_integer(_plain_base(b.to_integers()[0], e.to_integers()[0], signed_modulus), "base")
    return Request(
        modexp.power_request(b, e, m),
        lambda result: _signed_like(signed_modulus, int.from_bytes(result.value(), "big")),
    )

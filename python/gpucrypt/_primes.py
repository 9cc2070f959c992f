"""Random primes, and a test of given numbers."""

from ._engine import engine_handle
from ._inputs import Integers, as_size, integers
from ._native import primes as native
from ._outcomes import Outcome, Progress, in_parts


def primes(
    bits: int,
    count: int,
    safe: bool = False,
    *,
    three_mod_four: bool = False,
    top_two_bits: bool = False,
    progress: Progress = None,
) -> list[int]:
    """`count` independent random primes of exactly `bits` bits, which is from 16 to 16,384.

    Args:
        safe: whether (p - 1) / 2 is prime too.
        three_mod_four: whether p % 4 is 3.
        top_two_bits: whether the second-highest bit is set too, so that a product of two has twice the bits.
    """
    bits = as_size(bits, "bits")
    form = bool(safe), bool(three_mod_four), bool(top_two_bits)

    def generate(part: slice) -> Outcome[int]:
        return native.generate(engine_handle(), bits, part.stop - part.start, *form).integers()

    return in_parts(as_size(count, "count"), generate, progress)


def is_prime(numbers: Integers, *, safe: bool = False, progress: Progress = None) -> list[bool]:
    """Whether each number is a prime or, with `safe`, a safe one. It takes a sequence, since a list is always true.

    Even a number that an adversary chose passes wrongly with a chance of at most 2**-128.

    Raises:
        ItemError: for a number of more than 16,384 bits.
    """
    given = integers(numbers, "numbers", signed=True)
    if given.shared:
        raise TypeError("numbers must be a sequence of integers; put a single one in a list")
    if given.has_negative:
        given = integers([max(number, 0) for number in given.to_integers()], "numbers")
    return in_parts(
        len(given), lambda part: native.check(engine_handle(), given[part], bool(safe)).prime_verdicts(), progress
    )

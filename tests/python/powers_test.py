"""powmod() and primes, against Python's pow() and gmpy2."""

import itertools
import pickle

import gmpy2
import numpy as np
import pytest

import gpucrypt as gc


def test_mixed_sizes(backend, rng):
    moduli = [rng.getrandbits(bits) | 1 for bits in (8, 64, 65, 521, 1024) for _ in range(3)]
    bases = [rng.getrandbits(1100) for _ in moduli]
    exponents = [rng.getrandbits(16) for _ in moduli]
    assert gc.powmod(bases, exponents, moduli) == list(map(pow, bases, exponents, moduli))


def expected_power(*operands):
    try:
        return pow(*operands)
    except ValueError:
        return None


@pytest.mark.parametrize("progress", [None, lambda done, total: None])
def test_every_sign_and_edge_is_as_for_pow(progress):
    cases = list(itertools.product([0, 1, -1, 2, -6, 7, 2**70], [0, 1, -1, 5, -4], [0, 1, -1, 2, 9, -9, 14, -(2**65)]))
    expected = [expected_power(*case) for case in cases]
    with pytest.raises(gc.ItemError, match="item 0: the modulus is 0") as caught:
        gc.powmod(*zip(*cases, strict=True), progress=progress)
    assert caught.value.results == expected
    assert list(caught.value.failures) == [index for index, power in enumerate(expected) if power is None]


def test_any_argument_may_be_shared():
    assert gc.powmod(2, 10, 1001) == gc.powmod(2, 10, 1001, progress=lambda *_: None) == [23]
    assert gc.powmod(2, range(4), -5) == [-4, -3, -1, -2]
    assert gc.powmod(3, -1, (m for m in (7, 10))) == [5, 7]
    assert gc.powmod([], 3, 7) == gc.powmod([], -3, 7) == []
    assert gc.powmod(1 << 20000, 3, 1009, method="cmm-sdr") == [pow(2, 60000, 1009)]
    with pytest.raises(ValueError, match="2 bases, 1 exponents"):
        gc.powmod([2, 3], [5], 7)


KINDS = [gmpy2.mpz, np.int8, np.uint64, np.array, lambda n: bytes([0, n]), lambda n: bytearray([n])]


@pytest.mark.parametrize("kind", KINDS)
def test_kinds_of_integer(kind):
    assert gc.powmod(kind(5), kind(3), kind(101)) == [24]
    (power,) = gc.powmod([kind(5)], [kind(3)], [kind(101)])
    assert power == 24 and type(power) is int


@pytest.mark.parametrize("dtype", ["i1", ">u2", "i8", object])
def test_arrays(dtype):
    assert gc.powmod(np.arange(10).astype(dtype)[::3], 2, 1009) == [0, 9, 36, 81]


@pytest.mark.parametrize(
    ("bases", "message"),
    [
        (2.0, "bases must be an integer, not float"),
        ("12", "bases must be an integer, not str"),
        (None, "bases must be an integer, not NoneType"),
        ([1, 2, gmpy2.mpfr(3)], r"bases\[2\] must be an integer, not .*mpfr"),
        (np.ones(2), r"bases\[0\] must be an integer, not float"),
        (np.ones((2, 2), int), r"bases\[0\] must be an integer, not list"),
    ],
)
def test_what_is_no_integer_is_named(bases, message):
    with pytest.raises(TypeError, match=message):
        gc.powmod(bases, 3, 7)


def test_an_item_error_keeps_the_other_results_and_pickles():
    with pytest.raises(ValueError, match=r"item 1: .*16384.* \(and 1 more of 4 failed\)") as caught:
        gc.powmod(2, [3, 1 << 16384, 4, 5], [7, 7, 0, 7])
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.index, error.results, str(error)) == (1, [1, None, None, 4], str(caught.value))
    assert str(error.failures[2]) == "the modulus is 0"


def test_a_failure_in_a_later_part_keeps_its_index():
    moduli = [7] * 2**18 + [0, 5]
    with pytest.raises(gc.ItemError, match="item 262144: ") as caught:
        gc.powmod(2, 3, moduli)
    assert caught.value.results == [1] * 2**18 + [None, 3]


def test_primes_have_their_form():
    found = gc.primes(130, 20, three_mod_four=True, top_two_bits=True)
    assert len(set(found)) == 20
    assert all(gmpy2.is_prime(p) and p >> 128 == 3 and p % 4 == 3 for p in found)
    assert all(gmpy2.is_prime(p) and gmpy2.is_prime(p // 2) for p in gc.primes(64, 3, safe=True))
    assert gc.primes(64, 0) == []
    for bits, count, error in [
        (15, 1, ValueError),
        (64, -1, ValueError),
        (64.0, 1, TypeError),
    ]:
        with pytest.raises(error):
            gc.primes(bits, count)


def test_is_prime():
    numbers = [*range(-8, 60), 561, 2**127 - 1, 2**127 + 1]
    assert gc.is_prime(numbers) == [n > 0 and bool(gmpy2.is_prime(n)) for n in numbers]
    assert gc.is_prime([23, 29], safe=True) == [True, False]
    with pytest.raises(TypeError, match="in a list"):
        gc.is_prime(4)
    with pytest.raises(gc.ItemError, match="item 1") as caught:
        gc.is_prime([4, 1 << 16384, 5])
    assert caught.value.results == [False, None, True]

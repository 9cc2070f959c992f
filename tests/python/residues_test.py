"""Residues, against Python's integers."""

import math
import pickle

import numpy as np
import pytest

import gpucrypt as gc

P = 2**255 - 19


@pytest.fixture
def values(rng):
    return [rng.randrange(1, P) for _ in range(6)]


def test_arithmetic(backend, values):
    group = gc.Modulus(P)
    x, y = group.residues(values), group.residues(values[::-1])
    assert (x * y + x - 3).tolist() == [(a * b + a - 3) % P for a, b in zip(values, values[::-1], strict=True)]
    assert x.pow(range(6), bits=8).tolist() == [pow(a, e, P) for e, a in enumerate(values)]
    assert x.prod() == math.prod(values) % P
    assert x.prod_by(np.array([0, 2, 0, 2, 2, 0]), 3).tolist() == [
        math.prod(values[i] for i in members) % P for members in ([0, 2, 5], [], [1, 3, 4])
    ]
    assert pickle.loads(pickle.dumps(x * 1)).tolist() == values


def test_inverses_and_powers(values, rng):
    group = gc.Modulus(P)
    x = group.residues(values)
    exponents = [rng.getrandbits(256) for _ in values]
    powers = [pow(a, e, P) for a, e in zip(values, exponents, strict=True)]
    assert x.inverse().tolist() == [pow(a, -1, P) for a in values]
    assert x.pow(exponents).tolist() == x.pow(exponents, progress=lambda *_: None).tolist() == powers
    assert x.multi_pow(exponents, bits=256) == x.multi_pow_vartime(exponents) == math.prod(powers) % P
    assert x.multi_pow(3) == x.pow([3], progress=lambda *_: None).prod() == math.prod(values) ** 3 % P
    table = group.fixed_base(-5, bits=256)
    expected = [pow(-5, e, P) for e in exponents]
    assert table.pow(exponents).tolist() == group.residues(-5).pow(exponents, progress=lambda *_: None).tolist()
    assert pickle.loads(pickle.dumps(table)).pow(exponents, progress=lambda *_: None).tolist() == expected


def test_plain_operands_on_either_side():
    x = gc.Modulus(11).residues([-1, 2, 2**300])
    assert list(x) == [10, 2, 1]
    assert (5 - x).tolist() == [6, 3, 4]
    assert (np.array([1, -2, 3]) * x).tolist() == [10, 7, 3]
    assert (-x + x) == x * 0 != x


def test_indexing_and_axes():
    array = np.arange(1, 7)
    x = gc.Modulus(1009).residues(array)
    for index in (0, -1, np.int64(-6), slice(None, None, -2), slice(9, 9), [5, -2, 5], [], array % 2 == 0):
        assert np.array_equal(x[index] if isinstance(x[index], int) else x[index].tolist(), array[index])
    for index in (6, -7, [6]):
        with pytest.raises(IndexError):
            x[index]
    for axis in (0, -1):
        assert x.prod_along((2, 3), axis).tolist() == array.reshape(2, 3).prod(axis).tolist()
    assert x[:0].prod() == x[:0].multi_pow([]) == 1


def test_failed_items_are_named_and_the_others_kept():
    x = gc.Modulus(15).residues([2, 3, 4])
    with pytest.raises(gc.ItemError, match="item 1: the number has no inverse") as caught:
        x.inverse()
    assert caught.value.results == [8, None, 4]
    for progress in (None, lambda *_: None):
        with pytest.raises(gc.ItemError, match="item 2") as caught:
            x.pow([1, 2, 256], bits=8, progress=progress)
        assert caught.value.results == [2, 9, None]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: gc.Modulus(10), "odd"),
        (lambda x: gc.Modulus(-7), "the modulus is negative"),
        (lambda x: x * gc.Modulus(17).residues(1), "different moduli"),
        (lambda x: x * [1, 2], "3 and 2 items"),
        (lambda x: x.pow([1, -1, 1]), r"exponents\[1\] is negative"),
        (lambda x: x.pow([1, 1]), "3 residues, 2 exponents"),
        (lambda x: x.multi_pow([1] * 6), "3 residues, 6 exponents"),
        (lambda x: x.multi_pow([1, 1, 8], bits=3), r"exponents\[2\] has more than 3 bits"),
        (lambda x: x.prod_by([0, -1, 0], 2), r"bins\[1\] is negative"),
        (lambda x: x.prod_by([0, 2, 0], 2), "no bin 2"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call(gc.Modulus(15).residues([2, 3, 4]))


def test_a_modulus_computes_on_the_current_engine():
    group = gc.Modulus(P)
    outside = group.residues([2])
    with gc.Engine("reference") as engine:
        assert (group.residues([3]) * outside).tolist() == [6]
    assert engine.counters().reference_items > 0
    assert str(P) not in repr(group) + repr(outside)


def test_a_power_by_its_operator_compares_with_a_list():
    squares = gc.Modulus(101).residues([2, 30]) ** 2
    assert squares == [4, 900 % 101]
    assert squares != [4, 0]

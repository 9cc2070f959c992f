"""Encrypted arrays against NumPy's plain ones, and against exact fractions."""

import copy
import multiprocessing
import pickle
from fractions import Fraction

import gmpy2
import numpy as np
import pandas as pd
import pytest

import gpucrypt as gc
from gpucrypt import paillier

INTEGER_TYPES = [np.bool_, np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64]
FLOAT_TYPES = [np.float16, np.float32, np.float64, np.longdouble]


@pytest.fixture(scope="module")
def sk():
    return paillier.PrivateKey.generate(1024)


@pytest.fixture
def pk(sk):
    return sk.public_key


@pytest.fixture
def rng():
    return np.random.default_rng(1999)


def assert_same(actual, expected):
    assert np.shape(actual) == np.shape(expected)
    assert np.asarray(actual).tolist() == np.asarray(expected).tolist()


@pytest.mark.parametrize("dtype", INTEGER_TYPES)
def test_integers_come_back_exact(sk, pk, dtype):
    values = np.array([0, 1] if dtype is np.bool_ else [np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
    low, high = map(int, values)
    c = pk.encrypt(values)
    assert (c.scale, c.bound) == (0, 2**64)
    assert sk.decrypt(c).tolist() == [low, high]
    assert sk.decrypt(c * values - values[1]).tolist() == [low * low - high, high * high - high]
    assert sk.decrypt(values[1] * pk.encrypt(values[0])) == low * high


@pytest.mark.parametrize("dtype", FLOAT_TYPES)
def test_floats_come_back_as_doubles(sk, pk, dtype):
    values = np.array([0.1, -2500, 6e-8, 0], dtype)
    assert_same(sk.decrypt(pk.encrypt(values)), values.astype(np.float64))
    assert sk.decrypt(values[0] * pk.encrypt(values[1])) == float(values[0]) * -2500


def test_pythons_numbers_lose_nothing(sk, pk):
    for values in [-1, 2**63], [2**64, -(2**64)], [gmpy2.mpz(2) ** 64, True], [np.uint64(2**60 + 1), -1], [], [[]]:
        assert_same(sk.decrypt(pk.encrypt(values)), np.array(values, dtype=object))
    assert sk.decrypt(pk.encrypt(-(10**100), bound=10**100) * 10**50 + 10**149) == -9 * 10**149
    assert sk.decrypt(pk.encrypt([Fraction(1, 4), 2**60])).tolist() == [0.25, 2.0**60]
    assert pk.encrypt([np.uint64(3), -1]).scale == 0
    big_endian = np.arange(6, dtype=">i4").reshape(2, 3).T
    assert_same(sk.decrypt(pk.encrypt(big_endian)), big_endian)


OPERATIONS = [
    "x + y",
    "x - y[0]",
    "y[:, :1] - x",
    "x[:, :1, :1] + y",
    "-x + p",
    "p - x",
    "x[0, 0] * p",
    "p * x[..., :1]",
    "x.sum()",
    "x.sum(axis=-2)",
    "np.sum(x, axis=(0, 2), keepdims=True)",
    "np.bincount([2, 0, 2], y[:, 0], minlength=4)",
    "x.cumsum()",
    "np.cumsum(x, axis=1)",
    "x.cumsum(-1)",
    "x @ p.T",
    "x @ p[0]",
    "p @ y.T",
    "p[0] @ y[1]",
    "np.dot(y, p[0])",
    "p.T @ x",
    "p[:, 0] @ x",
    "y.T @ np.stack([p, -p])",
    "y[:, 0] @ np.stack([p, -p])",
    "x @ np.stack([p.T, -p.T])",
    "np.stack([p.T, -p.T]) @ x",
    "x[:, :, :0] @ p[:, :0].T",
    "x[-1]",
    "x[::-1, 1:, ::2]",
    "x[[1, 0, 1], :, [4, 0, -1]]",
    "x[None, ..., 2]",
    "y[p > 0]",
    "x[0, 0, 0][()]",
    "x[:0].sum(0)",
    "x.reshape(-1, 6).T",
    "x.transpose(1, -1, 0)",
    "np.transpose(x, (2, 0, 1))",
    "np.broadcast_to(y[:, None], (2, 3, 2, 5))",
    "np.concatenate([x[0], y, y[:0]], axis=0)",
    "np.concatenate([y, y[:, :2]], -1)",
    "np.concatenate([y, x], None)",
    "np.stack([y, x[1]], axis=1)",
    "sum(x)",
    "np.subtract(p, np.negative(y))",
]


@pytest.mark.parametrize("expression", OPERATIONS)
def test_operations_agree_with_numpy(sk, pk, rng, expression):
    x, y, p = (rng.integers(-1000, 1000, shape) for shape in [(2, 3, 5), (3, 5), (3, 5)])
    encrypted = eval(expression, {"np": np, "x": pk.encrypt(x), "y": pk.encrypt(y), "p": p})
    assert_same(sk.decrypt(encrypted), eval(expression, {"np": np, "x": x, "y": y, "p": p}))


def test_floats_agree_with_numpy(sk, pk, rng):
    x, weights, bins = rng.normal(size=(7, 3)), rng.normal(size=(7, 7)), rng.integers(4, size=7)
    c = pk.encrypt(x)
    for expression in ["(w @ x - 0.5 * x + 1).sum(axis=0)", "x.mean(0) / [3, -1e9, 1e-9]", "np.mean(x) * 1e-200 / 7"]:
        actual = sk.decrypt(eval(expression, {"np": np, "x": c, "w": weights}))
        np.testing.assert_allclose(actual, eval(expression, {"np": np, "x": x, "w": weights}), rtol=1e-13)
    np.testing.assert_allclose(sk.decrypt(c * [1e-15, 1, 1e15]), x * [1e-15, 1, 1e15], rtol=2**-40)
    np.testing.assert_allclose(sk.decrypt(c[:, 0].bincount(bins, 6)), np.bincount(bins, x[:, 0], 6), atol=1e-15)
    mixed = paillier.concatenate([pk.encrypt([3]), pk.encrypt([0.75], scale=2), c[0] * 0.5])
    assert_same(sk.decrypt(mixed), [3, 0.75, *(x[0] / 2)])


def test_pandas_objects_are_plain_operands(sk, pk):
    table = pd.DataFrame({"age": [30, 40, 50], "pay": [1.5, 2.5, 4.0]})
    c = pk.encrypt(value for value in [1, -2, 3])
    assert_same(sk.decrypt(table.age * c + table.pay), [31.5, -77.5, 154])
    assert_same(sk.decrypt(table - pk.encrypt(table)), np.zeros((3, 2)))
    assert_same(sk.decrypt(paillier.matmul(table.T, c)), [100, 8.5])
    with pytest.raises(TypeError, match="not a DataFrame"):
        gc.powmod(table, 1, 7)


def test_no_factor_is_lost_beside_a_larger_one(sk, pk):
    assert sk.decrypt(pk.encrypt([10**50, 1], bound=10**50) / [10**50, 1]) == pytest.approx([1, 1], rel=2**-52)
    assert sk.decrypt(pk.encrypt([1e18, 1]) * [1e-40, 1]) == pytest.approx([1e-22, 1], rel=2**-40, abs=0)


def test_a_quotient_that_is_a_double_is_exact(sk, pk):
    divisors = np.arange(-49, 200, 2)
    assert_same(sk.decrypt(pk.encrypt(3 * divisors) / divisors), np.full(len(divisors), 3.0))
    assert sk.decrypt(pk.encrypt(np.ones(49, int)).mean()) == 1


def test_a_bound_can_be_raised_and_passed_back(sk, pk):
    c = pk.encrypt([1, 2, 3], bound=3)
    assert [c[:count].sum().with_bound(9).bound for count in (1, 3)] == [9, 9]
    for value in 2**60 + 1, 2**53 + 1, 5:
        half = pk.encrypt(value, bound=value).multiply(0.5, scale=1, bound=0.5)
        assert sk.decrypt(paillier.from_json(half.to_json(), public_key=pk, bound=half.bound)) == value / 2


def test_each_back_end_adds_and_multiplies(sk, pk, backend):
    with gc.Engine("cpu"):
        c = pk.encrypt([[1, -2], [3, 4]])
    computed = (c @ [2, -1] - 3 * c).sum(0)
    with gc.Engine("cpu"):
        assert sk.decrypt(computed).tolist() == [-4, -2]


def test_a_product_that_could_overflow_raises_first(sk, pk):
    c, exact = pk.encrypt(0.7), Fraction(0.7)
    for _ in range(13):
        c, exact = c * 0.9, exact * Fraction(0.9)
        assert sk.decrypt(c) == float(exact)
    with pytest.raises(OverflowError, match="could overflow"):
        c * 0.9


@pytest.mark.parametrize(
    ("expression", "error", "words"),
    [
        ("pk.encrypt([[0, 1], [np.nan, 3]])", ValueError, r"item \(1, 0\) is NaN"),
        ("pk.encrypt([1, np.inf])", OverflowError, "item 1 is past the bound"),
        ("pk.encrypt(2**64 + 1)", OverflowError, "past the bound"),
        ("pk.encrypt([1, None])", TypeError, "item 1 must be an integer or a float, not NoneType"),
        ("pk.encrypt('12')", TypeError, "integers or floats"),
        ("pk.encrypt(1j)", TypeError, "complex128"),
        ("pk.encrypt(np.ma.array([1, 2], mask=[0, 1]))", ValueError, "mask"),
        ("pk.encrypt(1, scale=-1)", ValueError, "scale is negative"),
        ("pk.encrypt(1, bound='3')", TypeError, "bound must be a number"),
        ("pk.encrypt([c])", TypeError, "cannot stand for plain numbers"),
        ("c.multiply([1, 3], bound=2)", OverflowError, "item 1 is past the bound"),
        ("c * c", TypeError, "cannot multiply"),
        ("c[c != 2]", TypeError, "cannot be compared"),
        ("2 in c", TypeError, "cannot be compared"),
        ("pk.encrypt_packed([1], additions=1) / 2", TypeError, "only for additions"),
        ("c @ c", TypeError, "one encrypted side"),
        ("c @ [1, 2, 3]", ValueError, "no matrix product"),
        ("c / [1, 0]", ZeroDivisionError, "item 1"),
        ("c / 10**310", OverflowError, "too large to divide by"),
        ("c.with_bound(5)", ValueError, "not lowered"),
        ("np.ones(2) / c", TypeError, "NotImplemented"),
        ("c + [1, 2, 3]", ValueError, "broadcast"),
        ("c[2]", IndexError, "out of bounds"),
        ("c.sum(1)", np.exceptions.AxisError, "out of bounds"),
        ("c.bincount([0, -1])", ValueError, r"bins\[1\] is negative"),
        ("c.bincount([0.5, 1])", TypeError, "bins must be integers"),
        ("c + other.encrypt(1)", ValueError, "different keys"),
        ("sk.decrypt(other.encrypt(1))", ValueError, "another key"),
        ("sk.decrypt([c])", TypeError, "EncryptedArray"),
        ("sk.raw_decrypt([1, 0])", gc.ItemError, "item 1: the ciphertext shares a factor with n"),
        ("pk.raw_encrypt([1, pk.n])", gc.ItemError, "item 1: the plain number is not below n"),
        ("paillier.from_ciphertexts(pk, [[1, pk.n**2]])", ValueError, r"item \(0, 1\): .* not below n\^2"),
        (
            "sk.decrypt(paillier.from_ciphertexts(pk, pk.raw_encrypt([12345]), bound=9))",
            OverflowError,
            "^item 0 [^1]*$",
        ),
        ("paillier.PrivateKey.from_primes(sk.p, sk.q + 1)", ValueError, "q is not prime"),
        ("paillier.EncryptedArray.from_bytes(c.to_bytes()[:-1])", ValueError, "cut short"),
    ],
)
def test_bad_input_is_named(sk, pk, expression, error, words):
    names = {"np": np, "paillier": paillier, "sk": sk, "pk": pk, "c": pk.encrypt([1, 2])}
    with pytest.raises(error, match=words):
        eval(expression, {**names, "other": paillier.PublicKey(2**1279 - 1)})


def test_packed_arrays_agree_with_numpy(sk, pk, rng):
    x, bins = rng.integers(-50, 51, (6, 250)), [2, 0, 2, 2, 0, 0]
    c = pk.encrypt_packed(x, bound=50, additions=5)
    assert c.values_per_ciphertext == 96
    for expression in ["x.sum(0)", "x.cumsum(0)", "x[1] - x[-1]", "-x[1:3]", "x[[4, 4]]", "x[[]]", "sum(x)"]:
        assert_same(sk.decrypt(pickle.loads(pickle.dumps(eval(expression, {"x": c})))), eval(expression, {"x": x}))
    assert_same(sk.decrypt(c.bincount(bins)), [x[np.equal(bins, i)].sum(0) for i in range(3)])
    assert sk.decrypt(np.sum(c, axis=0))[0] == x[:, 0].sum()
    assert c.nbytes == len(c.to_bytes())
    with pytest.raises(OverflowError, match="more additions"):
        c.sum(0) + c[0]


def test_a_pickle_is_rerandomized_once(sk, pk):
    nine = pk.encrypt([9])
    assert pickle.loads(pickle.dumps(nine)).ciphertexts() == nine.ciphertexts(rerandomize=False)
    zero = nine * 0
    assert copy.deepcopy(zero).ciphertexts(rerandomize=False) == [1]
    stored = pickle.dumps(zero)
    [ciphertext] = pickle.loads(stored).ciphertexts(rerandomize=False)
    assert ciphertext != 1
    assert sk.raw_decrypt([ciphertext]) == [0]
    assert pickle.dumps(zero) == stored
    assert b"._" not in stored[:80], "it names a private module"


def work(sk, c):
    return sk.public_key.encrypt([0] * 4), sk.public_key.raw_encrypt([0] * 4), c * 2, sk.decrypt(c)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_share_no_randomness(sk, method):
    c = sk.public_key.encrypt([1.5, 2])
    with multiprocessing.get_context(method).Pool(2) as pool:
        answers = [*pool.starmap(work, [(sk, c)] * 4, chunksize=1), work(sk, c)]
    ciphertexts = [one for zeros, raw, double, _ in answers for one in zeros.ciphertexts() + raw + double.ciphertexts()]
    assert len(set(ciphertexts)) == 50
    for zeros, _, double, plain in answers:
        assert zeros.public_key.has_short_randomness
        assert sk.decrypt(double).tolist() == (2 * plain).tolist() == [3, 4]


def test_the_current_engine_computes_and_reports(sk, pk):
    c, reports = pk.encrypt([1, 2]), []
    with gc.Engine("cpu", threads=1) as engine:
        c * 3
        assert engine.counters().cpu_items > 0
        pk.encrypt(np.zeros(1100), progress=lambda *report: reports.append(report))
    assert reports == [(1024, 1100), (1100, 1100)]

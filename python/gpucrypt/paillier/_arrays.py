"""Encrypted arrays, which broadcast, reduce and index as NumPy's do."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._inputs import require
from .._native import paillier as native
from .._outcomes import Progress, reporting, values_of
from ._base import ArrayBase
from ._plain import Bound, as_array, as_axis, as_encoding, as_plain, as_positions

Axes: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None
Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Scale: TypeAlias = SupportsIndex | None

PHE_DIGIT_BITS = 4  # python-paillier's exponents are to the base 16


class EncryptedArray(ArrayBase):
    """Numbers under a Paillier key, from its encrypt(). It never changes.

    It has +, -, and with plain numbers *, / and @. Each works out its result's scale and bound, and raises OverflowError
    if the key could not hold them. The methods of the same names take a `scale` and a `bound` for the plain operand.
    Without those, **the result shows the sizes of a factor's largest and smallest numbers** to within 8 bits.
    """

    _native_type = native.EncryptedArray

    def _with_plain(self, name: str, plain: object, scale: Scale, bound: Bound, progress: Progress) -> EncryptedArray:
        if isinstance(plain, ArrayBase):
            raise TypeError(f"Paillier's scheme cannot {name} by encrypted numbers: this takes plain ones")
        with reporting(progress) as report:
            return self._of(getattr(self._here, name)(as_plain(plain), *as_encoding(scale, bound), report))

    def add(self, terms: ArrayLike, *, scale: Scale = None, bound: Bound = None) -> EncryptedArray:
        """self + terms, which are plain."""
        return self._with_plain("add", terms, scale, bound, None)

    def subtract(self, terms: ArrayLike, *, scale: Scale = None, bound: Bound = None) -> EncryptedArray:
        """self - terms, which are plain."""
        return self._with_plain("subtract", terms, scale, bound, None)

    def multiply(
        self, factors: ArrayLike, *, scale: Scale = None, bound: Bound = None, progress: Progress = None
    ) -> EncryptedArray:
        """self * factors. With both `scale` and `bound`, neither the result nor the time shows anything of them."""
        return self._with_plain("multiply", factors, scale, bound, progress)

    def divide(
        self, divisors: ArrayLike, *, scale: Scale = None, bound: Bound = None, progress: Progress = None
    ) -> EncryptedArray:
        """The product with the divisors' reciprocals, which `scale` and `bound` describe."""
        return self._with_plain("divide", divisors, scale, bound, progress)

    def __add__(self, other: EncryptedArray | ArrayLike) -> EncryptedArray:
        return self._of(self._here.plus(other._here)) if isinstance(other, EncryptedArray) else self.add(other)

    def __sub__(self, other: EncryptedArray | ArrayLike) -> EncryptedArray:
        return self._of(self._here.minus(other._here)) if isinstance(other, EncryptedArray) else self.subtract(other)

    def __radd__(self, other: ArrayLike) -> EncryptedArray:
        return self.add(other)

    def __rsub__(self, other: ArrayLike) -> EncryptedArray:
        return (-self).add(other)

    def __mul__(self, other: ArrayLike) -> EncryptedArray:
        return self.multiply(other)

    def __rmul__(self, other: ArrayLike) -> EncryptedArray:
        return self.multiply(other)

    def __truediv__(self, other: ArrayLike) -> EncryptedArray:
        return self.divide(other)

    def __matmul__(self, other: ArrayLike) -> EncryptedArray:
        return matmul(self, other)

    def __rmatmul__(self, other: ArrayLike) -> EncryptedArray:
        return matmul(other, self)

    def _axes(self, axis: Axes) -> list[int]:
        given = range(self.ndim) if axis is None else axis if isinstance(axis, tuple) else (axis,)
        axes = sorted(as_axis(one, self.ndim) for one in given)
        if len(set(axes)) < len(axes):
            raise ValueError(f"an axis is repeated in {axis}")
        return axes

    def sum(self, axis: Axes = None, *, keepdims: bool = False) -> EncryptedArray:
        """Along one axis or several, or of all items."""
        axes = self._axes(axis)
        total = self
        for one in reversed(axes):
            total = self._of(total._here.sum(one))
        return total.reshape([1 if i in axes else length for i, length in enumerate(self.shape)]) if keepdims else total

    def mean(self, axis: Axes = None, *, keepdims: bool = False) -> EncryptedArray:
        """The sum, divided by the number of its terms."""
        terms = math.prod(self.shape[one] for one in self._axes(axis))
        if terms == 0:
            raise ValueError("there is no mean of no items")
        return self.sum(axis, keepdims=keepdims) / terms

    def cumsum(self, axis: SupportsIndex | None = None) -> EncryptedArray:
        """The running sums along an axis, or of all items in their order."""
        return self.ravel().cumsum(0) if axis is None else self._of(self._here.cumsum(as_axis(axis, self.ndim)))

    def _stand_in(self) -> Any:
        """An array of this shape that takes no memory, on which NumPy can try an operation."""
        return np.broadcast_to(np.int8(0), self.shape)

    def reshape(self, *shape: Shape) -> EncryptedArray:
        """One length may be -1."""
        return self._of(self._handle.reshape(self._stand_in().reshape(*shape).shape))

    def ravel(self) -> EncryptedArray:
        """With one axis."""
        return self.reshape(self.size)

    def transpose(self, *axes: Shape | None) -> EncryptedArray:
        """With its axes in this order, or else reversed."""
        self._stand_in().transpose(*axes)
        order: Any = axes[0] if len(axes) == 1 and not isinstance(axes[0], (int, np.integer)) else axes
        return self._of(self._here.transpose([] if order is None else [as_axis(one, self.ndim) for one in order]))

    @property
    def T(self) -> EncryptedArray:
        """With its axes reversed."""
        return self.transpose()

    def broadcast_to(self, shape: Shape) -> EncryptedArray:
        """Repeated to fill this shape. Unlike NumPy's, it is a copy."""
        lengths: Any = shape
        return self._of(self._here.broadcast_to(np.broadcast_to(self._stand_in(), lengths).shape))

    def __getitem__(self, index: Any) -> EncryptedArray:
        """By any of NumPy's indices. Time shows them."""
        if self.shape and isinstance(index, slice):
            return self._rows(index)
        if self.shape and isinstance(index, (int, np.integer)) and not isinstance(index, bool):
            return self._rows(index).reshape(self.shape[1:])
        # Each axis's share of an item's position, as a view that takes no more memory than the axis.
        positions = np.zeros(np.shape(self._stand_in()[index]), np.intp)
        for axis, grid in enumerate(np.indices(self.shape, sparse=True)):
            positions += np.broadcast_to(grid * math.prod(self.shape[axis + 1 :]), self.shape)[index]
        return self._of(self.ravel()._here.take(positions.ravel().tolist(), 0).reshape(positions.shape))

    def with_bound(self, bound: Bound) -> EncryptedArray:
        """The same ciphertexts with a bound that is no smaller, and so need not show how many terms went into them."""
        return self._of(self._handle.with_bound(as_encoding(None, bound)[1]))

    def ciphertexts(self, *, rerandomize: bool = True) -> list[int]:
        """In one list, with the last index running fastest. `rerandomize` is as for to_bytes()."""
        return values_of(self._here.ciphertexts(bool(rerandomize)).integers())

    def _in_phe_terms(self, rerandomize: bool) -> tuple[list[int], int]:
        """The ciphertexts, and their exponent. They are shifted only after they have become public."""
        padding = -self.scale % PHE_DIGIT_BITS
        ciphertexts = self.ciphertexts(rerandomize=rerandomize)
        if padding:
            n = self.public_key.n
            if self._handle.scaled_bound() << padding >= n // 3:
                raise OverflowError("the array could overflow at python-paillier's next scale")
            ciphertexts = [pow(ciphertext, 1 << padding, n * n) for ciphertext in ciphertexts]
        return ciphertexts, -(self.scale + padding) // PHE_DIGIT_BITS

    def to_phe(self, *, rerandomize: bool = True) -> Any:
        """python-paillier's EncryptedNumber for each item, in lists that are nested as tolist() would nest them."""
        import phe

        key = self.public_key.to_phe()
        ciphertexts, exponent = self._in_phe_terms(rerandomize)
        numbers = [phe.EncryptedNumber(key, ciphertext, exponent) for ciphertext in ciphertexts]
        return np.array(numbers, dtype=object).reshape(self.shape).tolist()

    def to_json(self, *, rerandomize: bool = True) -> str:
        """In python-paillier's form for a list, or for a single number in that of its tool. It has no bound."""
        ciphertexts, exponent = self._in_phe_terms(rerandomize)
        if not self.shape:
            return json.dumps({"v": str(ciphertexts[0]), "e": exponent})
        pairs = np.array([(str(ciphertext), exponent) for ciphertext in ciphertexts], dtype=object)
        return json.dumps({"public_key": {"n": self.public_key.n}, "values": pairs.reshape(*self.shape, 2).tolist()})

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        if method != "__call__" or options or ufunc not in _OPERATORS:
            return NotImplemented
        name = _OPERATORS[ufunc]
        if isinstance(operands[0], EncryptedArray):
            return getattr(operands[0], f"__{name}__")(*operands[1:])
        return getattr(self, f"__r{name}__", lambda _: NotImplemented)(operands[0])

    def __array_function__(self, function: object, types: object, arguments: Any, options: Any) -> Any:
        return _FUNCTIONS[function](*arguments, **options) if function in _FUNCTIONS else NotImplemented


def matmul(
    left: EncryptedArray | ArrayLike, right: EncryptedArray | ArrayLike, *, scale: Scale = None, bound: Bound = None
) -> EncryptedArray:
    """left @ right, of which one is encrypted. `scale` and `bound` are for the other, as in multiply()."""
    if isinstance(left, EncryptedArray) == isinstance(right, EncryptedArray):
        raise TypeError("a matrix product needs one encrypted side and one plain side")
    a: Any = left if isinstance(left, EncryptedArray) else as_array(left)
    b: Any = right if isinstance(right, EncryptedArray) else as_array(right)
    if b.ndim <= 2 or a.ndim == 0:
        encrypted, name, plain = (a, "matmul", b) if isinstance(a, EncryptedArray) else (b, "rmatmul", a)
        return encrypted._with_plain(name, plain, scale, bound, None)
    if a.shape[-1] != b.shape[-2]:
        raise ValueError(f"the shapes {a.shape} and {b.shape} have no matrix product")
    if a.ndim <= 2:  # (a b) is the transpose of b' a'
        product = matmul(_swap_last_axes(b), a.T, scale=scale, bound=bound)
        return _swap_last_axes(product) if a.ndim == 2 else product
    a, b = a.reshape(*a.shape, 1), b.reshape(*b.shape[:-2], 1, *b.shape[-2:])
    terms: EncryptedArray
    terms = (
        a.multiply(b, scale=scale, bound=bound)
        if isinstance(a, EncryptedArray)
        else b.multiply(a, scale=scale, bound=bound)
    )
    return terms.sum(-2)


def _swap_last_axes(array: Any) -> EncryptedArray:
    return array.transpose(*range(array.ndim - 2), -1, -2)  # type: ignore[no-any-return]


def _checked(arrays: Iterable[EncryptedArray]) -> list[EncryptedArray]:
    each = list(arrays)
    if not each:
        raise ValueError("there are no arrays to join")
    for index, array in enumerate(each):
        require(array, EncryptedArray, f"arrays[{index}]")
    return each


def concatenate(arrays: Iterable[EncryptedArray], axis: SupportsIndex | None = 0) -> EncryptedArray:
    """Joins them along an axis that they have, or with None all their items. The scale and bound are the largest."""
    each = _checked(arrays)
    if axis is None:
        return concatenate([array.ravel() for array in each])
    handles = [array._here for array in each]
    return EncryptedArray._of(native.EncryptedArray.concatenate(handles, as_axis(axis, each[0].ndim)))


def stack(arrays: Iterable[EncryptedArray], axis: SupportsIndex = 0) -> EncryptedArray:
    """Joins arrays of one shape along a new axis."""
    each = _checked(arrays)
    shape = each[0].shape
    for index, array in enumerate(each):
        if array.shape != shape:
            raise ValueError(f"arrays[{index}] has the shape {array.shape}, and the first has {shape}")
    new = as_axis(axis, len(shape) + 1)
    return concatenate([array.reshape(*shape[:new], 1, *shape[new:]) for array in each], new)


def _dot(a: Any, b: Any) -> Any:
    if np.ndim(a) == 0 or np.ndim(b) == 0:
        return a * b
    return matmul(a, b) if np.ndim(b) <= 2 else NotImplemented


def _bincount(bins: ArrayLike, weights: EncryptedArray, minlength: int = 0) -> EncryptedArray:
    return weights.bincount(bins, max(minlength, int(as_positions(bins, "bins").max(initial=-1)) + 1))


_OPERATORS: dict[object, str] = {
    np.add: "add",
    np.subtract: "sub",
    np.multiply: "mul",
    np.divide: "truediv",
    np.matmul: "matmul",
    np.negative: "neg",
    np.positive: "pos",
}
_FUNCTIONS: dict[object, Callable[..., Any]] = {
    np.sum: EncryptedArray.sum,
    np.mean: EncryptedArray.mean,
    np.cumsum: EncryptedArray.cumsum,
    np.reshape: lambda array, shape: array.reshape(shape),
    np.ravel: EncryptedArray.ravel,
    np.transpose: lambda array, axes=None: array.transpose(axes),
    np.broadcast_to: EncryptedArray.broadcast_to,
    np.concatenate: concatenate,
    np.stack: stack,
    np.bincount: _bincount,
    np.dot: _dot,
    np.shape: lambda array: array.shape,
    np.ndim: lambda array: array.ndim,
}

"""What encrypted and packed arrays have in common, and the packed ones, which have little else."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .._engine import engine_handle
from .._inputs import BytesLike, as_bytes, as_size
from .._native import paillier as native
from .._outcomes import Progress, reporting
from ._plain import as_axis, as_positions

if TYPE_CHECKING:
    from ._keys import PublicKey

Array = TypeVar("Array", bound="ArrayBase")


class ArrayBase:
    _native_type: ClassVar[Any]
    _handle: Any
    __pandas_priority__ = 5000  # above a DataFrame's, so that pandas leaves its operators to ours

    def __init__(self, *arguments: object) -> None:
        raise TypeError("get one from a key's encrypt() or encrypt_packed(), or from from_bytes()")

    @classmethod
    def _of(cls, handle: object) -> Self:
        array = object.__new__(cls)
        array._handle = handle
        return array

    @property
    def _here(self) -> Any:
        """The handle, on the current engine."""
        return self._handle.on(engine_handle())

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return tuple(self._handle.shape())

    @property
    def ndim(self) -> int:
        """How many axes it has."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """How many values it holds."""
        return math.prod(self.shape)

    @property
    def public_key(self) -> PublicKey:
        """The key that it is encrypted under."""
        from ._keys import PublicKey

        return PublicKey._of(self._handle.key())

    @property
    def scale(self) -> int:
        """How many bits each value has after the binary point. It is 0 for integers."""
        return int(self._handle.scale())

    @property
    def bound(self) -> int | Fraction:
        """No value's magnitude is above this."""
        bound = Fraction(self._handle.scaled_bound(), 1 << self.scale)
        return bound.numerator if bound.denominator == 1 else bound

    @property
    def nbytes(self) -> int:
        """The length of to_bytes(), which is about the memory that it takes."""
        return int(self._handle.serialized_size())

    def __sizeof__(self) -> int:
        """Dask schedules by this."""
        return object.__sizeof__(self) + self.nbytes

    def to_bytes(self, *, rerandomize: bool = True) -> bytes:
        """The binary form, with the public key. An array that was computed or indexed is first re-randomised, once.

        Without that, its ciphertexts show how they were computed.
        """
        return bytes(self._here.serialize(bool(rerandomize)))

    @classmethod
    def from_bytes(cls, data: BytesLike) -> Self:
        """Raises ValueError if the data is damaged, or holds a number that is no ciphertext."""
        return cls._of(cls._native_type.parse(engine_handle(), as_bytes(data, "data")))

    def rerandomized(self, *, progress: Progress = None) -> Self:
        """The same values in ciphertexts that nobody can link to these. It takes a textbook encryption for each."""
        with reporting(progress) as report:
            return self._of(self._here.rerandomized(report))

    def bincount(self, bins: ArrayLike, count: SupportsIndex | None = None) -> Self:
        """`count` sums along the first axis, where position i goes into number bins[i]. Time shows the bins.

        By default there are as many sums as the largest bin needs.
        """
        given = as_positions(bins, "bins")
        if (negative := np.flatnonzero(given < 0)).size:
            raise ValueError(f"bins[{negative[0]}] is negative")
        length = int(given.max(initial=-1)) + 1 if count is None else as_size(count, "count")
        return self._of(self._here.bincount(given.tolist(), length))

    def _rows(self, index: SupportsIndex | slice) -> Self:
        """A slice of the first axis, or one position of it as a slice."""
        rows = range(len(self))
        if isinstance(index, slice):
            return self._of(self._here.take(list(rows[index]), 0))
        if not -len(rows) <= operator.index(index) < len(rows):
            raise IndexError(f"index {index} is out of bounds for axis 0 with size {len(rows)}")
        return self._of(self._here.take([rows[index]], 0))

    def __getitem__(self, index: Any) -> Self:
        raise NotImplementedError

    def __neg__(self) -> Self:
        return self._of(self._here.negated())

    def __pos__(self) -> Self:
        return self

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a single encrypted number has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Self]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> NoReturn:
        raise TypeError("an encrypted array is neither true nor false until it is decrypted")

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("encrypted numbers cannot be compared until they are decrypted")

    __hash__ = object.__hash__

    def __array__(self, *arguments: object, **options: object) -> NoReturn:
        raise TypeError(
            "an encrypted array cannot stand for plain numbers. For a matrix product use paillier.matmul(), and to "
            "join several use paillier.stack()."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        bits = math.log2(self._handle.scaled_bound()) - self.scale
        return f"<{type(self).__name__} of shape {self.shape}, scale {self.scale} and bound 2**{bits:.4g}>"


class PackedArray(ArrayBase):
    """An encrypted array whose last axis lies side by side in a few ciphertexts, from encrypt_packed().

    It adds to and subtracts from others that were packed alike, and sums and indexes along its other axes. More additions
    than it was packed for raise OverflowError.
    """

    _native_type = native.PackedArray
    __array_ufunc__ = None

    @property
    def values_per_ciphertext(self) -> int:
        """How many values of the last axis share a ciphertext, at most."""
        return int(self._handle.values_per_ciphertext())

    def sum(self, axis: SupportsIndex) -> PackedArray:
        """Along any axis but the last."""
        return self._of(self._here.sum(as_axis(axis, self.ndim)))

    def cumsum(self, axis: SupportsIndex) -> PackedArray:
        """The running sums along any axis but the last."""
        return self._of(self._here.cumsum(as_axis(axis, self.ndim)))

    def __getitem__(self, index: SupportsIndex | slice | ArrayLike) -> PackedArray:
        """Along the first axis: a position, a slice, positions or a mask."""
        if isinstance(index, tuple):
            raise IndexError("a packed array is indexed along its first axis only")
        if isinstance(index, slice):
            return self._rows(index)
        if isinstance(index, (int, np.integer)) and not isinstance(index, bool):
            return self._rows(index).sum(0)
        rows: Any = np.arange(len(self))
        return self._of(self._here.take(as_positions(rows[index], "an index").tolist(), 0))

    def __array_function__(self, function: object, types: object, arguments: Any, options: Any) -> Any:
        methods: dict[object, Any] = {np.sum: PackedArray.sum, np.cumsum: PackedArray.cumsum}
        return methods[function](*arguments, **options) if function in methods else NotImplemented

    def __add__(self, other: PackedArray) -> PackedArray:
        return self._of(self._here.plus(other._handle)) if isinstance(other, PackedArray) else NotImplemented

    def __sub__(self, other: PackedArray) -> PackedArray:
        return self._of(self._here.minus(other._handle)) if isinstance(other, PackedArray) else NotImplemented

    def __mul__(self, other: object) -> NoReturn:
        raise TypeError("a packed array has room only for additions: decrypt its sum, and then multiply or divide")

    __rmul__ = __truediv__ = __mul__

    def __radd__(self, other: int) -> PackedArray:
        """For sum(), which starts with 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

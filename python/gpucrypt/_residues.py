"""Vectors of numbers modulo one odd modulus, which stay where they are computed."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from ._engine import PerEngine
from ._inputs import Integer, Integers, as_int, as_size, integers, one_integer
from ._native import Items
from ._native import residues as native
from ._outcomes import Progress, in_parts, values_of


def _bits_of(exponents: Items, bits: int | None) -> int:
    return 8 * max(exponents.longest_bytes, 1) if bits is None else as_size(bits, "bits")


def _sizes(values: Iterable[SupportsIndex], name: str) -> list[int]:
    return [as_size(value, f"{name}[{index}]") for index, value in enumerate(values)]


class Modulus:
    """The integers modulo an odd number of up to 8,192 bits, which may be secret."""

    def __init__(self, value: Integer) -> None:
        self._value = as_int(value, "the modulus")
        number = one_integer(self._value, "the modulus")
        self._handle = PerEngine(lambda engine: native.Modulus(engine, number))
        self._handle()

    @property
    def value(self) -> int:
        """The modulus itself."""
        return self._value

    def residues(self, values: Integers) -> Residues:
        """The remainders of integers of any length and sign. They stay with the current engine."""
        return Residues(self, self._handle().residues(self._unsigned(values, "values")))

    def fixed_base(self, base: Integer, bits: int) -> FixedBase:
        """A table that makes powers of `base` several times faster, for exponents of up to `bits` bits."""
        return FixedBase(self, base, bits)

    def _unsigned(self, values: Integers, name: str) -> Items:
        given = integers(values, name, signed=True)
        return integers([value % self._value for value in given.to_integers()], name) if given.has_negative else given

    def _powers(self, count: int, compute: Callable[[slice], native.Residues], progress: Progress) -> Residues:
        if not progress:
            return Residues(self, compute(slice(None)))
        return self.residues(in_parts(count, lambda part: compute(part).values().integers(), progress))

    def __eq__(self, other: object) -> bool:
        return self._value == other._value if isinstance(other, Modulus) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._value)

    def __reduce__(self) -> tuple[Any, ...]:
        return Modulus, (self._value,)

    def __repr__(self) -> str:
        return f"<Modulus of {self._value.bit_length()} bits>"


class FixedBase:
    """A table of one number's powers, from Modulus.fixed_base(). It pickles as the number, and is then made again."""

    def __init__(self, modulus: Modulus, base: Integer, bits: int) -> None:
        self._arguments = modulus, as_int(base, "base", signed=True) % modulus.value, as_size(bits, "bits")
        number, length = one_integer(self._arguments[1], "base"), self._arguments[2]
        self._handle = PerEngine(lambda _: modulus._handle().fixed_base(number, length))
        self._handle()

    def pow(self, exponents: Integers, *, progress: Progress = None) -> Residues:
        """The base to the power of each exponent, which may be secret. One that is too long raises ItemError."""
        given = integers(exponents, "exponents")
        return self._arguments[0]._powers(len(given), lambda part: self._handle().pow(given[part]), progress)

    def __reduce__(self) -> tuple[Any, ...]:
        return FixedBase, self._arguments


class Residues:
    """A vector from Modulus.residues(). It never changes.

    `*`, `+` and `-` work item by item, with other residues or with integers. A single item goes with all. Indexing is
    as for a NumPy array. The values and exponents may be secret, but for multi_pow_vartime()'s exponents.
    """

    __array_ufunc__ = None  # so that NumPy leaves `array * residues` to us

    def __init__(self, modulus: Modulus, handle: native.Residues) -> None:
        if not handle.all_ok():
            values_of(handle.values().integers())
        self._modulus = modulus
        self._handle = handle

    @property
    def modulus(self) -> Modulus:
        """What they are remainders of."""
        return self._modulus

    def tolist(self) -> list[int]:
        """The values, each below the modulus."""
        return values_of(self._handle.values().integers())

    def inverse(self) -> Residues:
        """The inverse of each item. One that shares a factor with the modulus raises ItemError."""
        return Residues(self._modulus, self._handle.inverse())

    def pow(self, exponents: Integers, bits: int | None = None, *, progress: Progress = None) -> Residues:
        """Item i to the power exponents[i], which is not negative. Either side may be a single one.

        Time follows `bits`, and a longer exponent raises ItemError. Without `bits`, the longest exponent decides.
        """
        given = integers(exponents, "exponents")
        length = _bits_of(given, bits)
        if len(given) == 1:
            given = one_integer(given.first_bytes(), "exponents")
        elif len(self) not in (1, len(given)):
            raise ValueError(f"the lengths differ: {len(self)} residues, {len(given)} exponents")

        def compute(part: slice) -> native.Residues:
            bases = self if len(self) == 1 or part == slice(None) else self[part]
            return bases._handle.pow(given[part], length)

        return self._modulus._powers(len(self) if given.shared else len(given), compute, progress)

    def prod(self) -> int:
        """The product of all items. Here and below, an empty product is 1."""
        return self.prod_along([len(self)], 0).tolist()[0]

    def prod_along(self, shape: Sequence[int], axis: int) -> Residues:
        """The products along one axis, with the items taken as an array of this shape."""
        axis = as_size(axis + len(shape) if -len(shape) <= axis < 0 else axis, "axis")
        return Residues(self._modulus, self._handle.prod_along(_sizes(shape, "shape"), axis))

    def prod_by(self, bins: Iterable[SupportsIndex], count: int) -> Residues:
        """`count` products: item i goes into number bins[i]."""
        return Residues(self._modulus, self._handle.prod_by(_sizes(bins, "bins"), as_size(count, "count")))

    def multi_pow(self, exponents: Integers, bits: int | None = None) -> int:
        """The product of all items, each to the power exponents[i]. `bits` is as for pow()."""
        given = self._one_for_each(exponents)
        length = _bits_of(given, bits)
        if 8 * given.longest_bytes > length:
            for index, exponent in enumerate(given.to_integers()):
                if exponent >> length:
                    raise ValueError(f"exponents[{index}] has more than {length} bits")
        return Residues(self._modulus, self._handle.multi_pow(given, length)).tolist()[0]

    def multi_pow_vartime(self, exponents: Integers) -> int:
        """The same by a method that is faster for many items. **Its time and addresses show the exponents.**"""
        return Residues(self._modulus, self._handle.multi_pow_vartime(self._one_for_each(exponents))).tolist()[0]

    def _one_for_each(self, exponents: Integers) -> Items:
        given = integers(exponents, "exponents")
        if given.shared:
            return integers([given.first_bytes()] * len(self), "exponents")
        if len(given) != len(self):
            raise ValueError(f"the lengths differ: {len(self)} residues, {len(given)} exponents")
        return given

    def _other(self, other: Residues | Integers) -> native.Residues:
        if not isinstance(other, Residues):
            return self._modulus._handle().residues(self._modulus._unsigned(other, "the operand"))
        if other._modulus != self._modulus:
            raise ValueError("the operands have different moduli")
        return other._handle

    def __mul__(self, other: Residues | Integers) -> Residues:
        return Residues(self._modulus, self._handle.multiply(self._other(other)))

    def __add__(self, other: Residues | Integers) -> Residues:
        return Residues(self._modulus, self._handle.add(self._other(other)))

    def __sub__(self, other: Residues | Integers) -> Residues:
        return Residues(self._modulus, self._handle.subtract(self._other(other)))

    __rmul__ = __mul__
    __radd__ = __add__

    def __rsub__(self, other: Integers) -> Residues:
        return -self + other

    def __pow__(self, exponents: Integers) -> Residues:
        return self.pow(exponents)

    def __neg__(self) -> Residues:
        return self * -1

    def __len__(self) -> int:
        return len(self._handle)

    def __iter__(self) -> Iterator[int]:
        return iter(self.tolist())

    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> Residues: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, index: SupportsIndex) -> int: ...
    def __getitem__(self, index: Any) -> Residues | int:
        if isinstance(index, slice):
            positions = list(range(len(self))[index])
        elif np.ndim(index) == 1:
            positions = np.arange(len(self))[index].tolist()
        elif -len(self) <= (position := operator.index(index)) < len(self):
            return self[position : position + 1 or None].tolist()[0]
        else:
            raise IndexError(f"there is no item {position} among {len(self)}")
        return Residues(self._modulus, self._handle.gather(positions))

    def __eq__(self, other: object) -> bool:
        """Whether all values are equal, to a list's or with the same modulus. Its time shows where they differ."""
        if isinstance(other, list):
            return self.tolist() == other
        if not isinstance(other, Residues):
            return NotImplemented
        return self._modulus == other._modulus and self.tolist() == other.tolist()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._modulus.residues, (self.tolist(),)

    def __repr__(self) -> str:
        return f"<{len(self)} Residues of {self._modulus.value.bit_length()} bits>"

"""Plain arrays, on their way to the extension and back."""

import math
import numbers
import operator
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._inputs import as_size, strings
from .._native.paillier import Plain

Bound: TypeAlias = float | SupportsIndex | np.floating[Any] | Fraction | None


def name_item(shape: tuple[int, ...], index: int) -> str:
    return f"item {tuple(map(int, np.unravel_index(index, shape))) if len(shape) > 1 else index}"


def _is_integer(value: object) -> bool:
    return isinstance(value, (numbers.Integral, np.bool_))


def as_array(values: object) -> NDArray[Any]:
    """An array of NumPy's integers or floats, or of Python's integers."""
    if isinstance(values, Iterator):
        values = list(values)
    if np.ma.is_masked(values):
        raise ValueError("an encrypted array has no mask, so fill the masked items first")
    array = np.asarray(values)
    if array.dtype.kind == "f" and not hasattr(values, "dtype") and array.size:
        array = np.asarray(values, dtype=object)  # NumPy makes floats of [-1, 2**63], so ask each item
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind != "O":
        raise TypeError(f"the numbers must be integers or floats, not {array.dtype.type.__name__.rstrip('_')}")
    if all(map(_is_integer, array.flat)):
        return array
    for index, value in enumerate(array.flat):
        if not isinstance(value, (float, numbers.Real, np.bool_, Decimal)):
            raise TypeError(
                f"{name_item(array.shape, index)} must be an integer or a float, not {type(value).__name__}"
            )
    return array.astype(np.float64)


def as_plain(values: object) -> Plain:
    array = as_array(values)
    if array.dtype.kind == "O":
        signed = [value.to_bytes(value.bit_length() // 8 + 1, "big", signed=True) for value in map(int, array.flat)]
        return Plain.of_signed_bytes(strings(signed, "values"), array.shape)
    if array.dtype.kind == "f":
        with np.errstate(over="ignore"):  # a longdouble that is too large is refused as an infinity
            return Plain.of_float64(array.astype(np.float64).ravel(), array.shape)
    if array.dtype.kind == "u":
        return Plain.of_uint64(array.astype(np.uint64).ravel(), array.shape)
    return Plain.of_int64(array.astype(np.int64).ravel(), array.shape)


def as_encoding(scale: SupportsIndex | None, bound: Bound) -> tuple[int | None, Plain | None]:
    if scale is not None:
        scale = as_size(scale, "scale", 2**31)
    if bound is not None and not isinstance(bound, (numbers.Real, Decimal)):
        raise TypeError(f"bound must be a number, not {type(bound).__name__}")
    if isinstance(bound, (Fraction, Decimal)):  # an array's own bound must hold it
        bound = (
            math.ceil(bound) if bound > 2**53 else math.nextafter(bound, math.inf if float(bound) < bound else bound)
        )
    return scale, None if bound is None else as_plain(bound)


def as_positions(values: object, name: str) -> NDArray[np.intp]:
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "biu":
        raise TypeError(f"{name} must be integers, not {array.dtype.name}; for labels, pass their codes")
    if array.ndim != 1:
        raise ValueError(f"{name} must have one axis, not {array.ndim}")
    return array.astype(np.intp)


def as_axis(axis: SupportsIndex, ndim: int) -> int:
    index = operator.index(axis)
    if not -ndim <= index < ndim:
        raise np.exceptions.AxisError(index, ndim)
    return index % ndim


def _integers(data: bytearray, count: int) -> NDArray[Any]:
    """In the first of int64, uint64 and object that holds them all."""
    limbs = np.frombuffer(data, ">i8").reshape(count, -1 if count else 1)
    high, low = limbs[:, :-1], limbs[:, -1:]
    if (high == low >> 63).all():
        return low.astype(np.int64)
    if not high.any():
        return low.astype(np.uint64)
    return np.array([int.from_bytes(row.tobytes(), "big", signed=True) for row in limbs], dtype=object)


def decrypted(shape: list[int], scale: int, data: bytearray) -> Any:
    values = np.frombuffer(data, np.float64) if scale else _integers(data, int(np.prod(shape)))
    return values.reshape(shape)[()]

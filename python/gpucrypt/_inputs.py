"""Arguments as the extension takes them. Each function names its argument in what it raises."""

import operator
import os
import sys
from collections.abc import Callable, Iterable, Sized
from pathlib import Path
from typing import Any, Generic, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._native import Items

BytesLike: TypeAlias = bytes | bytearray | memoryview | NDArray[np.uint8]
#: An int, a gmpy2.mpz, a NumPy integer, or big-endian bytes.
Integer: TypeAlias = SupportsIndex | bytes | bytearray | memoryview
Integers: TypeAlias = Integer | Iterable[Integer]

Key = TypeVar("Key")
_LONGEST_FILE = 1 << 24
_BYTES = (bytes, bytearray, memoryview)


def _type_name(value: object) -> str:
    return type(value).__name__


def _is_single(value: object) -> bool:
    if isinstance(value, (*_BYTES, str)) or not isinstance(value, Iterable):
        return True
    return getattr(value, "ndim", None) == 0


def _listed(values: Any, name: str) -> list[Any]:
    if hasattr(values, "columns"):  # iterating over a table gives the names of its columns
        raise TypeError(f"{name} must be a sequence, such as one column, not a {_type_name(values)}")
    return list(values)


def integers(values: Integers, name: str, *, signed: bool = False, width: int = 0) -> Items:
    """One integer, which all items share, or one for each. Each gets at least `width` bytes."""
    given: Any = values
    if _is_single(values):
        return Items.integers([values], name, True, signed, width)
    each = given.tolist() if isinstance(given, np.ndarray) else _listed(given, name)
    return Items.integers(each, name, False, signed, width)


def one_integer(value: Integer, name: str, *, signed: bool = False) -> Items:
    return Items.integers([value], name, True, signed, 0)


def as_int(value: Integer, name: str, *, signed: bool = False) -> int:
    return one_integer(value, name, signed=signed).to_integers()[0]


def as_size(value: SupportsIndex, name: str, most: int = sys.maxsize) -> int:
    """A count or a length."""
    try:
        size = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {_type_name(value)}") from None
    if size < 0:
        raise ValueError(f"{name} is negative")
    if size > most:
        raise OverflowError(f"{name} is too large")
    return size


def strings(values: Iterable[BytesLike], name: str) -> Items:
    """A byte string for each item. The rows of an array of uint8 will do."""
    if _is_single(values):
        raise TypeError(
            f"{name} must be a sequence of byte strings, not {_type_name(values)}; put a single one in a list"
        )
    return Items.strings(_listed(values, name), name, False)


def as_bytes(value: BytesLike, name: str) -> bytes:
    return value if type(value) is bytes else Items.strings([value], name, True).first_bytes()


def require(value: object, kind: type | tuple[type, ...], name: str) -> None:
    if not isinstance(value, kind):
        kinds = kind if isinstance(kind, tuple) else (kind,)
        wanted = " or ".join(f"{one.__module__}.{one.__name__}".removeprefix("builtins.") for one in kinds)
        is_ours = type(value).__module__.startswith("gpucrypt.")
        raise TypeError(
            f"{name} must be {wanted}, not {type(value).__module__ + '.' if is_ours else ''}{_type_name(value)}"
        )


class Keys(Generic[Key]):
    """One key that all items share, or one for each. A slice of it is what keys_of() takes in the extension."""

    def __init__(self, keys: Key | Iterable[Key], kind: type[Key]) -> None:
        given: Any = keys
        self.shared = _is_single(keys)
        each = [given] if self.shared else list(given)
        for index, key in enumerate(each):
            require(key, kind, "the key" if self.shared else f"keys[{index}]")
        self._handles = [key._handle for key in each]

    def __len__(self) -> int:
        return len(self._handles)

    def __getitem__(self, part: slice) -> object:
        return self._handles[0] if self.shared else self._handles[part]


def common_count(**operands: Items | Keys[Any] | range) -> int:
    """How many items a call has. It is 1 if all its operands are shared."""
    counted: dict[str, Sized] = {name: one for name, one in operands.items() if not getattr(one, "shared", False)}
    counts = {len(one) for one in counted.values()} or {1}
    if len(counts) > 1:
        raise ValueError("the lengths differ: " + ", ".join(f"{len(one)} {name}" for name, one in counted.items()))
    return counts.pop()


def named(choices: Any, choice: object, name: str) -> Any:
    """The member of one of the extension's enums."""
    if not isinstance(choice, str) or choice not in choices.__members__:
        raise ValueError(f"{name} must be one of {', '.join(choices.__members__)}; not {choice!r}")
    return choices[choice]


def loaded(path: str | os.PathLike[str], parse: Callable[[bytes], Key]) -> Key:
    """The key in a file, which errors name."""
    text = os.fsdecode(path)
    if "-----BEGIN" in text or '"kty"' in text:  # an error would put the key in a log
        raise ValueError("a key's text was given in place of its file's name: use parse()")
    with Path(path).open("rb") as file:
        contents = file.read(_LONGEST_FILE + 1)
    try:
        if len(contents) > _LONGEST_FILE:
            raise ValueError("the file is too long for a key")
        return parse(contents)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None

"""What a batch call gives: its values, its items' failures, and its progress."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

Value = TypeVar("Value")
#: Each item's value, which is None if it failed, and the exception of each that did.
Outcome: TypeAlias = tuple[list[Value], dict[int, Any]]
#: True for a line on standard error, or a function of (done, total).
Progress: TypeAlias = bool | Callable[[int, int], object] | None

_SECONDS_BETWEEN_REPORTS = 0.25
# The library's own largest slice. Ctrl-C has to wait while the memory for a part's results is taken, and wiped.
_LARGEST_PART = 1 << 18


class ItemError(ValueError):
    """Some items of a batch failed. The others were computed, and are in `results`.

    Attributes:
        index: the first item that failed.
        failures: for the index of each such item a ValueError, or a DeviceError if its input was not to blame.
        results: each item's result, with None for those that failed.
    """

    def __init__(self, failures: dict[int, Exception], results: list[Any]) -> None:
        self.index = min(failures)
        self.failures = failures
        self.results = results
        others = f" (and {len(failures) - 1} more of {len(results)} failed)" if len(failures) > 1 else ""
        super().__init__(f"item {self.index}: {failures[self.index]}{others}")

    def __reduce__(self) -> tuple[Any, ...]:
        return ItemError, (self.failures, self.results), self.__dict__


def values_of(outcome: Outcome[Value]) -> list[Value]:
    values, failures = outcome
    if failures:
        raise ItemError(failures, values)
    return values


def rows_of(*columns: Outcome[Value]) -> Outcome[tuple[Value, ...]]:
    """For a call that gives each item several values, and fails it in all or none."""
    rows: list[Any] = list(zip(*(values for values, _ in columns), strict=True))
    failures = columns[0][1]
    for index in failures:
        rows[index] = None
    return rows, failures


def columns_of(rows: list[tuple[Value, ...]], count: int) -> list[list[Value]]:
    return [[row[column] for row in rows] for column in range(count)]


class _ProgressLine:
    def __init__(self) -> None:
        self._start = time.monotonic()
        self._shown_at: float | None = None

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        if done < total and self._shown_at is not None and now - self._shown_at < _SECONDS_BETWEEN_REPORTS:
            return
        self._shown_at = now
        share = done / total if total else 1
        line = f"\r{share:4.0%} |{'#' * int(30 * share):30}| {done:,} of {total:,} in {now - self._start:.0f} s"
        print(line, end="", file=sys.stderr, flush=True)

    def end(self) -> None:
        if self._shown_at is not None:
            print(file=sys.stderr)


@contextmanager
def reporting(progress: Progress) -> Iterator[Callable[[int, int], object] | None]:
    """Gives the function to call with (done, total), or None."""
    if progress is True:
        line = _ProgressLine()
        try:
            yield line
        finally:
            line.end()
    elif progress is None or progress is False:
        yield None
    elif callable(progress):
        yield progress
    else:
        raise TypeError(f"progress must be True or a function of (done, total), not {type(progress).__name__}")


def in_parts(count: int, compute: Callable[[slice], Outcome[Value]], progress: Progress) -> list[Value]:
    """The values of `count` items, computed in parts. To show progress, those grow until each takes a moment."""
    with reporting(progress) as report:
        # An empty part checks the arguments. If all of them are shared, it gives their one item.
        values, failures = compute(slice(0, 0 if report is not None else min(count, _LARGEST_PART)))
        length = 1 if report is not None else _LARGEST_PART
        while True:
            done = len(values)
            if report is not None:
                report(done, count)
            if done >= count:
                return values_of((values, failures))
            start = time.monotonic()
            more, failed = compute(slice(done, min(done + length, count)))
            if time.monotonic() - start < _SECONDS_BETWEEN_REPORTS:
                length = min(2 * length, _LARGEST_PART)
            values += more
            failures.update({done + index: error for index, error in failed.items()})

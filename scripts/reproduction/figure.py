"""A measured quantity with its spread, or the reason that there is none."""

from __future__ import annotations

import operator
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One value for each round. Arithmetic goes round by round, so a ratio compares runs that were close in time."""

    rounds: tuple[float, ...] = ()
    absence: str = ""  # why there are no rounds

    @staticmethod
    def of(value: Figure | float) -> Figure:
        return value if isinstance(value, Figure) else Figure((value,))

    @property
    def median(self) -> float:
        return statistics.median(self.rounds)

    @property
    def quartiles(self) -> tuple[float, float]:
        if len(self.rounds) == 1:
            return self.median, self.median
        lower, _, upper = statistics.quantiles(self.rounds, n=4, method="inclusive")
        return lower, upper

    @property
    def spread(self) -> float:
        """Half the interquartile range, as a share of the median."""
        lower, upper = self.quartiles
        return (upper - lower) / 2 / abs(self.median) if self.median else 0

    def without_spread(self) -> Figure:
        return self if self.absence else Figure((self.median,))

    def _combine(self, other: Figure | float, operation: Callable[[float, float], float]) -> Figure:
        other = Figure.of(other)
        if self.absence or other.absence:
            return self if self.absence else other
        count = max(len(self.rounds), len(other.rounds))
        left, right = (each.rounds * count if len(each.rounds) == 1 else each.rounds for each in (self, other))
        return Figure(tuple(operation(x, y) for x, y in zip(left, right, strict=True)))

    def __mul__(self, other: Figure | float) -> Figure:
        return self._combine(other, operator.mul)

    def __truediv__(self, other: Figure | float) -> Figure:
        return self._combine(other, operator.truediv)

    def __rtruediv__(self, other: float) -> Figure:
        return Figure.of(other) / self

    def __rsub__(self, other: float) -> Figure:
        return Figure.of(other)._combine(self, operator.sub)


NOT_MEASURED = Figure(absence="not measured")
EMULATED = Figure(absence="not measured (emulated)")
TOO_BUSY = Figure(absence="not measured (busy machine)")


def least(figures: Iterable[Figure]) -> Figure:
    """The one with the lowest median, which is not known if one is absent."""
    return min(figures, key=lambda figure: -float("inf") if figure.absence else figure.median)


def ratio(ours: Figure | float, theirs: Figure | float) -> Figure:
    """For a table, where the spread stands beside the times."""
    return (Figure.of(ours) / theirs).without_spread()


def format_number(value: float) -> str:
    """An integer in full; anything else to three digits, or to the unit if it has more."""
    if isinstance(value, int) or abs(value) >= 99.95:
        return f"{value:,.0f}"
    exponent = int(f"{value:.2e}".split("e")[1])
    return f"{value:.{2 - exponent}f}"


def format_figure(figure: Figure) -> str:
    if figure.absence:
        return figure.absence
    spread = f" ±{100 * figure.spread:.0f}%" if len(figure.rounds) > 1 else ""
    return format_number(figure.median) + spread

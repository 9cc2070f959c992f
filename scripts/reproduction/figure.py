"""A measured quantity with its spread, or the reason that there is none."""

from __future__ import annotations

import math
import operator
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One value for each round. Arithmetic goes round by round, so a ratio compares runs that were close in time."""

    rounds: tuple[float, ...] = ()
    absence: str = ""  # why there are no rounds
    noise: float = 0  # the share by which equal work of this kind was timed apart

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

    @property
    def interval(self) -> tuple[float, float]:
        """What the true value may be: the median give or take the noise, or its confidence interval if that is wider.

        By the sign test, the latter holds the true median in 9 runs of 10. Under 5 rounds it is their whole range.
        """
        values, count = sorted(self.rounds), len(self.rounds)
        dropped = 0
        while sum(math.comb(count, k) for k in range(dropped + 2)) <= 0.05 * 2**count:
            dropped += 1
        margin = abs(self.median) * self.noise
        return min(values[dropped], self.median - margin), max(values[-1 - dropped], self.median + margin)

    def without_spread(self) -> Figure:
        return self if self.absence else Figure((self.median,))

    def _combine(self, other: Figure | float, operation: Callable[[float, float], float]) -> Figure:
        other = Figure.of(other)
        if self.absence or other.absence:
            return self if self.absence else other
        count = max(len(self.rounds), len(other.rounds))
        left, right = (each.rounds * count if len(each.rounds) == 1 else each.rounds for each in (self, other))
        # A GPU's run may have been cut short.
        rounds = tuple(operation(x, y) for x, y in zip(left, right, strict=False))
        return Figure(rounds, noise=max(self.noise, other.noise))

    def __mul__(self, other: Figure | float) -> Figure:
        return self._combine(other, operator.mul)

    def __truediv__(self, other: Figure | float) -> Figure:
        return self._combine(other, operator.truediv)

    def __rtruediv__(self, other: float) -> Figure:
        return Figure.of(other) / self


NO_GPU = Figure(absence="no GPU")
EMULATED = Figure(absence="emulated GPU")
OUT_OF_TIME = Figure(absence="not timed on the card")
TOO_BUSY = Figure(absence="busy machine")
UNPUBLISHED = Figure(absence="the paper gives no figure")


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
        return "not measured"
    spread = f" ±{100 * figure.spread:.0f}%" if len(figure.rounds) > 1 else ""
    return format_number(figure.median) + spread


def format_range(figures: Iterable[Figure | float]) -> str:
    """Of the medians."""
    medians = [Figure.of(figure).median for figure in figures]
    low, high = format_number(min(medians)), format_number(max(medians))
    return low if low == high else f"{low} to {high}"

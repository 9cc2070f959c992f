"""A paper's claims, and the verdicts that follow from the data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from .figure import Figure, format_number


@dataclass(frozen=True)
class Bounds:
    low: float
    high: float
    text: str

    def admit(self, value: float) -> bool:
        return self.low <= value <= self.high


def _within(percent: float) -> str:
    return f", within {percent:g}%" if percent else ""


def exactly(value: float) -> Bounds:
    return Bounds(value, value, f"exactly {value:g}")


def near(value: float, percent: float) -> Bounds:
    return Bounds(value * (1 - percent / 100), value * (1 + percent / 100), f"{value:g}{_within(percent)}")


def between(low: float, high: float, percent: float) -> Bounds:
    return Bounds(low * (1 - percent / 100), high * (1 + percent / 100), f"{low:g} to {high:g}{_within(percent)}")


def at_least(value: float, percent: float) -> Bounds:
    return Bounds(value * (1 - percent / 100), math.inf, f"at least {value:g}{_within(percent)}")


def at_most(value: float, percent: float) -> Bounds:
    return Bounds(-math.inf, value * (1 + percent / 100), f"at most {value:g}{_within(percent)}")


def above(value: float, percent: float) -> Bounds:
    """For a claim of a gain, which a tie must not pass."""
    return Bounds(value * (1 + percent / 100), math.inf, f"over {value:g} by {percent:g}% or more")


class Outcome(Enum):
    HOLDS = "holds"
    PARTLY = "holds in part"
    FAILS = "does not hold"
    NOT_MEASURED = "not measured"


@dataclass(frozen=True)
class Claim:
    """It holds if the median of `quantity` is within the bounds in each case."""

    text: str
    quantity: str
    bounds: Bounds
    cases: Mapping[str, Figure | float]

    @property
    def figures(self) -> dict[str, Figure]:
        return {label: Figure.of(figure) for label, figure in self.cases.items()}

    @property
    def absence(self) -> str:
        if not self.cases:
            return Outcome.NOT_MEASURED.value
        return next((figure.absence for figure in self.figures.values() if figure.absence), "")

    def _misses(self) -> list[str]:
        return [label for label, figure in self.figures.items() if not self.bounds.admit(figure.median)]

    @property
    def outcome(self) -> Outcome:
        if self.absence:
            return Outcome.NOT_MEASURED
        misses = len(self._misses())
        return Outcome.HOLDS if misses == 0 else Outcome.FAILS if misses == len(self.cases) else Outcome.PARTLY

    def _is_close(self) -> bool:
        """Whether a bound lies between some case's quartiles, so that another run may well decide otherwise."""
        ranges = [figure.quartiles for figure in self.figures.values()]
        return any(lower < bound < upper for lower, upper in ranges for bound in (self.bounds.low, self.bounds.high))

    @property
    def verdict(self) -> str:
        if self.absence:
            return self.absence
        text = self.outcome.value
        if self.outcome is Outcome.PARTLY:
            misses = self._misses()
            text = f"holds in {len(self.cases) - len(misses)} of {len(self.cases)}"
            if len(misses) <= 4:
                text += ", not for " + "; ".join(misses)
        return text + (" (close)" if self._is_close() else "")

    @property
    def evidence(self) -> str:
        if self.absence:
            return ""
        medians = {label: figure.median for label, figure in self.figures.items()}
        if len(medians) > 4:
            low, high = format_number(min(medians.values())), format_number(max(medians.values()))
            return f"{low if low == high else f'{low} to {high}'} in {len(medians)} cases"
        return "; ".join((f"{label}: " if label else "") + format_number(value) for label, value in medians.items())

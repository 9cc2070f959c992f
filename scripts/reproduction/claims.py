"""A paper's claims, and the verdicts that follow from the data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from .figure import Figure, format_number, format_range


@dataclass(frozen=True)
class Bounds:
    low: float
    high: float
    text: str

    def admit(self, value: float) -> bool:
        return self.low <= value <= self.high

    def decide(self, figure: Figure) -> bool | None:
        """Whether the figure is within the bounds, or None if its noise leaves that open."""
        low, high = figure.interval
        if self.admit(low) and self.admit(high):
            return True
        return False if high < self.low or low > self.high else None


def _within(percent: float) -> str:
    return f", within {percent:g}%" if percent else ""


def exactly(value: float) -> Bounds:
    return Bounds(value, value, f"exactly {value:g}")


def near(value: float, percent: float) -> Bounds:
    return Bounds(value * (1 - percent / 100), value * (1 + percent / 100), f"{value:g}{_within(percent)}")


def at_least(value: float, percent: float) -> Bounds:
    """For a claimed gain, since a larger one is no failure."""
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
    NOISE = "within the noise"
    NOT_TESTED = "not tested"


@dataclass(frozen=True)
class Claim:
    """It holds if `quantity` is within the bounds in each case that the noise does not leave open."""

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
            return "not at this run's sizes"
        return next((figure.absence for figure in self.figures.values() if figure.absence), "")

    def _labels(self, decision: bool | None) -> list[str]:
        return [label for label, figure in self.figures.items() if self.bounds.decide(figure) is decision]

    @property
    def outcome(self) -> Outcome:
        if self.absence:
            return Outcome.NOT_TESTED
        if self._labels(True):
            return Outcome.PARTLY if self._labels(False) else Outcome.HOLDS
        return Outcome.FAILS if self._labels(False) else Outcome.NOISE

    @property
    def verdict(self) -> str:
        outcome = self.outcome
        if outcome is Outcome.NOT_TESTED:
            return f"{outcome.value} ({self.absence})"
        hits, misses, left_open = map(self._labels, (True, False, None))
        if len(self.cases) in (len(hits), len(misses), len(left_open)):
            return str(outcome.value)
        text = f"{'holds' if hits else outcome.value} in {len(hits or misses)} of {len(self.cases)} cases"
        if hits and misses:
            text += ", not for " + "; ".join(misses) if len(misses) <= 4 else f", not in {len(misses)}"
        return text + (f", and is within the noise in {len(left_open)}" if left_open else "")

    @property
    def predicate(self) -> str:
        """The verdict, to follow the claim in a sentence."""
        return ("is " if self.outcome in (Outcome.NOISE, Outcome.NOT_TESTED) else "") + self.verdict

    def measured(self, template: str) -> str:
        """The template with the range of the cases, or nothing if they were not measured."""
        return "" if self.absence else template.format(format_range(self.cases.values()))

    @property
    def evidence(self) -> str:
        if self.absence or len(self.cases) > 4:
            return self.measured(f"{{}} in {len(self.cases)} cases")
        return "; ".join(
            (f"{label}: " if label else "") + format_number(figure.median) for label, figure in self.figures.items()
        )

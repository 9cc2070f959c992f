"""What a report is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .claims import Claim
from .figure import Figure

Cell = str | float | Figure


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Panel:
    title: str
    x: Sequence[str | int]
    series: Mapping[str, Sequence[Figure | float]]


@dataclass(frozen=True)
class Plot:
    name: str  # of its file
    caption: str  # names the quantity
    x_label: str
    y_label: str
    panels: Sequence[Panel]
    bars: bool = False
    logarithmic: bool = False
    linear_up_to: float | None = None  # and logarithmic above, which keeps both small gains and large losses in view


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    tables: Sequence[Table]
    claims: Sequence[Claim]
    plot: Plot | None = None
    remarks: Sequence[str] = ()  # the paper's faults, and why else figures differ
    analogues: Sequence[Claim] = ()  # tests of a claim on other hardware than it is about, which give no verdict on it
    findings: Sequence[str] = ()  # for the report's opening


@dataclass(frozen=True)
class Chapter:
    title: str
    text: str
    sections: Sequence[Section]

    @property
    def claims(self) -> list[Claim]:
        return [claim for section in self.sections for claim in section.claims]

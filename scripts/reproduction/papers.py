"""The four papers. A GPU times them in this order, so those with claims about one come first."""

from collections.abc import Callable
from dataclasses import dataclass

from . import guner, guner_times, orourke, wong, younis
from .cases import Series
from .document import Chapter
from .lab import Lab
from .scale import Scale


@dataclass(frozen=True)
class Paper:
    series: Callable[[Scale, int], list[Series]]  # what to time with so many threads
    chapter: Callable[[Lab], Chapter]


PAPERS = {
    "wong": Paper(wong.series, wong.chapter),
    "younis": Paper(younis.series, younis.chapter),
    "guner": Paper(guner_times.series, guner.chapter),
    "orourke": Paper(orourke.series, orourke.chapter),
}

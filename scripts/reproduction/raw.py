"""The report's figures for other programs."""

import csv
import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path

from .document import Cell, Chapter, Section
from .figure import Figure
from .lab import Lab
from .programs import Json

FORMAT_VERSION = 1


def _rounded(value: float) -> float:
    return value if isinstance(value, int) else float(f"{value:.6g}")


def _value(cell: Cell) -> str | float | None:
    if isinstance(cell, str):
        return cell
    figure = Figure.of(cell)
    return None if figure.absence else _rounded(figure.median)


def _section(section: Section) -> Json:
    return {
        "title": section.title,
        "tables": [
            {"columns": table.columns, "rows": [[_value(cell) for cell in row] for row in table.rows]}
            for table in section.tables
        ],
        "claims": [
            {
                "claim": claim.text,
                "quantity": claim.quantity,
                "bounds": claim.bounds.text,
                "cases": {label: _value(figure) for label, figure in claim.cases.items()},
                "outcome": claim.outcome.value,
            }
            for claim in section.claims
        ],
    }


def write_figures(path: Path, chapters: Sequence[Chapter], lab: Lab) -> None:
    """Medians, with null for what was not measured."""
    figures = {
        "format_version": FORMAT_VERSION,
        "machine": {
            **dataclasses.asdict(lab.machine),
            "gpu_is_emulated": lab.emulated,
            "load": _rounded(lab.highest_load),
        },
        "scale": dataclasses.asdict(lab.scale),
        "papers": [{"title": each.title, "sections": list(map(_section, each.sections))} for each in chapters],
    }
    path.write_text(json.dumps(figures, ensure_ascii=False, allow_nan=False) + "\n", encoding="utf-8")


def write_times(path: Path, lab: Lab) -> None:
    """A row for each round, with the times of one call."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("case", "round", "calls", "wall_ms", "thread_ms", "kernel_ms"))
        for name, samples in lab.samples.items():
            for number, sample in enumerate(samples, 1):
                times = (sample.wall_ms, sample.thread_ms, sample.kernel_ms)
                writer.writerow((name, number, sample.calls, *("" if ms is None else _rounded(ms) for ms in times)))

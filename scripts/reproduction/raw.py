"""The report's figures, for other programs and for writing the report again."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path

from .claims import Claim
from .document import Cell, Chapter, Section
from .figure import Figure
from .lab import Lab
from .machine import Machine
from .programs import Json
from .run import Run
from .samples import InputError, read_samples, write_samples
from .scale import Scale

FORMAT_VERSION = 2


def _rounded(value: float) -> float:
    return value if isinstance(value, int) else float(f"{value:.6g}")


def _value(cell: Cell) -> str | float | None:
    if isinstance(cell, str):
        return cell
    figure = Figure.of(cell)
    return None if figure.absence else _rounded(figure.median)


def _claim(claim: Claim) -> Json:
    return {
        "claim": claim.text,
        "quantity": claim.quantity,
        "bounds": claim.bounds.text,
        "cases": {label: _value(figure) for label, figure in claim.cases.items()},
        "outcome": claim.outcome.value,
    }


def _section(section: Section) -> Json:
    return {
        "title": section.title,
        "tables": [
            {"columns": table.columns, "rows": [[_value(cell) for cell in row] for row in table.rows]}
            for table in section.tables
        ],
        "claims": list(map(_claim, section.claims)),
        "analogues": list(map(_claim, section.analogues)),
    }


def _write_json(folder: Path, run: Run, chapters: Sequence[Chapter], **machine: float) -> None:
    figures = {
        "format_version": FORMAT_VERSION,
        "run": {name: getattr(run, name) for name in ("command", "date", "seconds", "papers", "emulated_cases")},
        "machine": {**dataclasses.asdict(run.machine), "gpu_is_emulated": run.gpu_is_emulated, **machine},
        "scale": dataclasses.asdict(run.scale),
        "papers": [{"title": each.title, "sections": list(map(_section, each.sections))} for each in chapters],
    }
    text = json.dumps(figures, ensure_ascii=False, allow_nan=False)
    (folder / "figures.json").write_text(text + "\n", encoding="utf-8")


def write_run(folder: Path, run: Run) -> None:
    """All that a report is made from: times.csv gets the rounds, and figures.json the rest."""
    write_samples(folder / "times.csv", run.samples)
    _write_json(folder, run, [])


def write_tables(folder: Path, run: Run, chapters: Sequence[Chapter], lab: Lab) -> None:
    """Adds the tables' medians to figures.json, with null for what was not measured."""
    _write_json(folder, run, chapters, load=_rounded(lab.highest_load))


def read_run(folder: Path) -> Run:
    path = folder / "figures.json"
    try:
        figures = json.loads(path.read_text(encoding="utf-8"))
        if figures["format_version"] != FORMAT_VERSION:
            raise ValueError(f"its format version is not {FORMAT_VERSION}")
        machine = Machine(**{field.name: figures["machine"][field.name] for field in dataclasses.fields(Machine)})
        samples = read_samples(folder / "times.csv")
        return Run(**figures["run"], scale=Scale(**figures["scale"]), machine=machine, samples=samples)
    except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"cannot use {path} ({error}); run scripts/reproduce --out {folder} first") from error

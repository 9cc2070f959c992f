"""Writes a report's folder."""

from pathlib import Path

from . import markdown, plots, raw
from .card import CardRun
from .lab import Tool
from .papers import PAPERS
from .run import Run, open_lab

CARD_FOLDER = "gpu"  # within a report's: the imported figures of gpu-check


def write_report(out: Path, tool: Tool, run: Run, card: CardRun | None) -> None:
    lab = open_lab(tool, run, card)
    chapters = [PAPERS[paper].chapter(lab) for paper in run.papers]
    text = markdown.render(chapters, lab, run, card)
    raw.write_tables(out, run, chapters, lab)
    (out / "report.md").write_text(text, encoding="utf-8")
    for plot in (section.plot for chapter in chapters for section in chapter.sections if section.plot):
        plots.draw(plot, out / f"{plot.name}.png")

"""Draws a report's plots."""

import math
from pathlib import Path

import matplotlib.figure
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from .document import Panel, Plot
from .figure import Figure, format_number

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")  # Okabe and Ito's, which colour-blind readers tell apart
MARKERS = "os^D"
MOST_LABELLED_GROUPS = 4


def _draw_panel(axes: Axes, plot: Plot, panel: Panel) -> None:
    shown = {name: [Figure.of(value) for value in values] for name, values in panel.series.items()}
    shown = {name: figures for name, figures in shown.items() if not all(figure.absence for figure in figures)}
    width = 0.84 / len(shown)
    for place, (name, figures) in enumerate(shown.items()):
        # A name such as "GPU, paper" is drawn like "GPU", but dashed.
        subject = name.removesuffix(", paper")
        subjects = list(dict.fromkeys(each.removesuffix(", paper") for each in panel.series))
        colour, marker = COLOURS[subjects.index(subject)], MARKERS[subjects.index(subject)]
        y = [math.nan if figure.absence else figure.median for figure in figures]
        errors = [
            [0 if figure.absence else abs(figure.quartiles[side] - figure.median) for figure in figures]
            for side in (0, 1)
        ]
        if plot.bars:
            x = [i + (place - (len(shown) - 1) / 2) * width for i in range(len(y))]
            bars = axes.bar(x, y, width, yerr=errors, label=name, color=colour, error_kw={"linewidth": 0.8})
            labels = ["" if math.isnan(value) else format_number(value) for value in y]
            if len(y) <= MOST_LABELLED_GROUPS:
                axes.bar_label(bars, labels, fontsize=7.5, padding=1)
        else:
            line, face = ("-", colour) if subject == name else ("--", "white")
            axes.errorbar(
                range(len(y)),
                y,
                errors,
                label=name,
                color=colour,
                marker=marker,
                markersize=4,
                ls=line,
                mfc=face,
                elinewidth=0.6,
            )
    axes.set_xticks(range(len(panel.x)), [str(label) for label in panel.x], fontsize=8)
    if len(panel.x) > 7 and len(plot.panels) > 2:
        axes.tick_params(axis="x", labelrotation=60)
    axes.set_title(panel.title, fontsize=10)
    axes.set_xlabel(plot.x_label)
    axes.grid(axis="y", alpha=0.3)
    axes.set_axisbelow(True)


def draw(plot: Plot, path: Path) -> None:
    picture = matplotlib.figure.Figure(figsize=(10, 3.4), layout="constrained")
    row = picture.subplots(1, len(plot.panels), sharey=True, squeeze=False)[0]
    if plot.logarithmic:
        row[0].set_yscale("log")
        row[0].yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{y:,.0f}" if y >= 1 else f"{y:g}"))
        row[0].yaxis.set_minor_formatter(NullFormatter())
    for axes, panel in zip(row, plot.panels, strict=True):
        _draw_panel(axes, plot, panel)
    row[0].margins(y=0.1)
    row[0].set(ylabel=plot.y_label, ylim=plot.y_limits)
    handles, names = row[0].get_legend_handles_labels()
    missing = [name for name in plot.panels[0].series if name not in names]
    title = "Not measured here: " + "; ".join(missing) if missing else None
    picture.legend(handles, names, loc="outside upper center", ncols=len(names), frameon=False, title=title, fontsize=9)
    picture.savefig(path, dpi=90, metadata={"Software": None})

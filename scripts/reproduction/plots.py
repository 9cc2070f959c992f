"""Draws a report's plots."""

import math
from pathlib import Path
from typing import Any

import matplotlib.figure
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, NullFormatter

from .document import Panel, Plot
from .figure import Figure, format_number

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")  # Okabe and Ito's, which colour-blind readers tell apart
# Each line and marker is smaller than those drawn before it, so that one which coincides with another leaves it in view.
MARKERS = (("o", 9), ("s", 5.5), ("^", 3.5), ("D", 3))
LINE_WIDTHS = (4, 2.2, 1, 1)
MOST_LABELLED_GROUPS = 4
PAPERS = ", paper"


def _draw_panel(axes: Axes, plot: Plot, panel: Panel) -> None:
    shown = {name: [Figure.of(value) for value in values] for name, values in panel.series.items()}
    shown = {name: figures for name, figures in shown.items() if not all(figure.absence for figure in figures)}
    # "GPU, paper" is drawn like "GPU, ours", but dashed.
    subjects = list(dict.fromkeys(name.partition(",")[0] for name in panel.series))
    width = 0.84 / len(shown)
    for place, (name, figures) in enumerate(shown.items()):
        style = subjects.index(name.partition(",")[0])
        colour = COLOURS[style]
        y = [math.nan if figure.absence else figure.median for figure in figures]
        errors = [
            [0 if figure.absence else abs(figure.quartiles[side] - figure.median) for figure in figures]
            for side in (0, 1)
        ]
        if plot.bars:
            x = [i + (place - (len(shown) - 1) / 2) * width for i in range(len(y))]
            bars = axes.bar(x, y, width, yerr=errors, label=name, color=colour, error_kw={"linewidth": 0.8})
            labels = ["" if math.isnan(value) else format_number(value) for value in y]
            axes.bar_label(bars, labels, fontsize=7.5, padding=2, rotation=0 if len(y) <= MOST_LABELLED_GROUPS else 90)
        else:
            marker, size = MARKERS[style]
            look: dict[str, Any] = {"marker": marker, "markersize": size, "linewidth": LINE_WIDTHS[style]}
            if name.endswith(PAPERS):
                look |= {"linestyle": "--", "linewidth": 1, "markerfacecolor": "white", "zorder": 3}
            axes.errorbar(range(len(y)), y, errors, label=name, color=colour, elinewidth=0.6, **look)
    axes.set_xticks(range(len(panel.x)), [str(label) for label in panel.x], fontsize=8)
    axes.set_xlim(-0.5, len(panel.x) - 0.5)
    if len(panel.x) > 7 and len(plot.panels) > 2:
        axes.tick_params(axis="x", labelrotation=60)
    axes.set_title(panel.title, fontsize=10)
    axes.set_xlabel(plot.x_label)
    axes.grid(axis="y", alpha=0.3)
    axes.set_axisbelow(True)


def _set_scale(axes: Axes, plot: Plot) -> None:
    label = plot.y_label
    if limit := plot.linear_up_to:
        axes.set_yscale("symlog", linthresh=limit, linscale=3.5)
        axes.yaxis.set_major_locator(FixedLocator([0.7, 0.8, 0.9, 1, 1.2, limit, 3, 10, 30]))
        label += f"\n(logarithmic above {limit:g})"
    elif plot.logarithmic:
        axes.set_yscale("log")
    if plot.logarithmic or plot.linear_up_to:
        axes.yaxis.set_major_formatter(
            FuncFormatter(lambda y, _: f"{y:,.0f}" if y >= 10 else f"{y:.6f}".rstrip("0").rstrip("."))
        )
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set_ylabel(label)


def draw(plot: Plot, path: Path) -> None:
    picture = matplotlib.figure.Figure(figsize=(10, 4.4), layout="constrained")
    row = picture.subplots(1, len(plot.panels), sharey=True, squeeze=False)[0]
    _set_scale(row[0], plot)
    for axes, panel in zip(row, plot.panels, strict=True):
        _draw_panel(axes, plot, panel)
        axes.margins(y=0.12 if plot.bars else 0.05)
    legend = {name: handle for axes in row for handle, name in zip(*axes.get_legend_handles_labels(), strict=True)}
    missing = [name for name in plot.panels[0].series if name not in legend]
    picture.suptitle(plot.caption + (f" (not measured: {'; '.join(missing)})" if missing else ""), fontsize=11)
    picture.legend(legend.values(), legend, loc="outside lower center", ncols=len(legend), frameon=False, fontsize=9)
    picture.savefig(path, dpi=90, metadata={"Software": None})

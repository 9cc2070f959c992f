"""The report as Markdown."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence

from .claims import Outcome
from .document import Cell, Chapter, Section, Table
from .figure import Figure, format_figure
from .lab import BUSY_LOAD, Lab

LONGEST_OPEN_TABLE = 24  # rows

METHOD = """
`scripts/reproduce [PAPER] [--full] [--out DIR]` writes this report, and fills the GPU's cells where there is one.

Counts are read off the plans that run. Times come from rounds, in each of which every case runs once and has its
results checked. A time is the median of its rounds, and ± is half their interquartile range. One thread is timed by
its own CPU time, and anything else by the wall clock unless it says kernel time.

A ratio is ours over the paper's. Between times it mostly compares machines, so the verdicts test the relations that a
paper claims. Each names its quantity and its tolerance, and takes the median of that quantity over the rounds. "Close"
means that a bound lies between some case's quartiles, so another run may decide otherwise.

Seeds: each generator is seeded with the size in bits. GMP's Mersenne Twister gives the RSA keys, whose moduli all
powers use, `std::mt19937_64` the bases, messages and timed exponents, and Python's `random` the exponents for mean
counts. NTRU's r and m come from `std::minstd_rand`, seeded with their weights; its key is new on each run.
"""


def _paragraphs(text: str, first: str = "", others: str = "") -> list[str]:
    wrapper = textwrap.TextWrapper(120, first, others, break_on_hyphens=False, break_long_words=False)
    return [wrapper.fill(" ".join(part.split())) for part in re.split(r"\n\s*\n", text) if part.strip()]


def _cell(cell: Cell) -> str:
    return cell if isinstance(cell, str) else format_figure(Figure.of(cell))


def render_table(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cells) + " |"

    columns = list(zip(table.columns, *table.rows, strict=True))
    rules = ["---" if all(isinstance(cell, str) for cell in column) else "---:" for column in columns]
    text = "\n".join([line(table.columns), line(rules), *(line([_cell(cell) for cell in row]) for row in table.rows)])
    if len(table.rows) <= LONGEST_OPEN_TABLE:
        return text
    return f"<details><summary>All {len(table.rows)} rows</summary>\n\n{text}\n\n</details>"


def _section(section: Section) -> list[str]:
    blocks = [f"### {section.title}", *_paragraphs(section.text)]
    if plot := section.plot:
        blocks.append(f"![{section.title}]({plot.name}.png)")
    blocks += map(render_table, section.tables)
    if section.claims:
        rows = [
            (claim.text, f"{claim.quantity}: {claim.bounds.text}", claim.evidence, f"**{claim.verdict}**")
            for claim in section.claims
        ]
        blocks.append(render_table(Table(("Claim", "Test", "Ours", "Verdict"), rows)))
    if section.remarks:
        blocks.append("\n".join(item for remark in section.remarks for item in _paragraphs(remark, "- ", "  ")))
    return blocks


def _gpu(lab: Lab) -> str:
    if lab.machine.gpu is None:
        return f"none: {lab.machine.gpu_problem}"
    if not lab.emulated:
        return lab.machine.gpu
    if not lab.gpu_cases_run:
        return f"**EMULATED** ({lab.machine.gpu}), and not used: only `--tiny` fits an emulator"
    return (
        f"**EMULATED** ({lab.machine.gpu}): {len(lab.gpu_cases_run)} cases ran and gave right results, "
        "and their times were thrown away"
    )


def _load(lab: Lab) -> str:
    text = f"one thread waited for a core up to {100 * lab.highest_load:.0f}% of the time"
    return f"**BUSY**: {text}, so times by the wall clock are too long" if lab.highest_load >= BUSY_LOAD else text


def _summary(chapters: Sequence[Chapter]) -> Table:
    rows: list[list[Cell]] = []
    for chapter in chapters:
        anchor = re.sub(r"[^\w -]", "", chapter.title.lower()).replace(" ", "-")
        counts = Counter(claim.outcome for claim in chapter.claims)
        rows.append([f"[{chapter.title}](#{anchor})", *(counts[outcome] for outcome in Outcome)])
    return Table(["Claims of", *(outcome.value.capitalize() for outcome in Outcome)], rows)


def render(chapters: Sequence[Chapter], lab: Lab, command: str, date: str, seconds: float) -> str:
    machine = lab.machine
    run = Table(
        ("Run", f"`{command}`, {date}, {seconds:.0f} s"),
        [
            ("Commit", machine.commit),
            ("Processor", f"{machine.processor}; threads: {machine.threads}; path: {machine.cpu_path}"),
            ("GPU", _gpu(lab)),
            ("Load", _load(lab)),
            ("Raw figures", "[times.csv](times.csv) has every round, and [figures.json](figures.json) every table"),
        ],
    )
    blocks = ["# The papers, reproduced"]
    if lab.scale.name == "tiny":
        blocks.append("**This tiny run only shows that everything works. Its sizes are not the papers'.**")
    blocks += [render_table(run), render_table(_summary(chapters)), *_paragraphs(METHOD)]
    for chapter in chapters:
        blocks += [f"## {chapter.title}", *_paragraphs(chapter.text)]
        blocks += [block for section in chapter.sections for block in _section(section)]
    return "\n\n".join(blocks) + "\n"

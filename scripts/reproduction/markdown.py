"""The report as Markdown."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence

from .card import CardRun
from .claims import Claim, Outcome
from .document import Cell, Chapter, Section, Table
from .figure import Figure, format_figure
from .lab import BUSY_LOAD, Lab
from .run import Run

LONGEST_OPEN_TABLE = 24  # rows

METHOD = """
`scripts/reproduce [PAPER] [--full] [--out DIR]` writes this report, and fills the GPU's cells where there is one.
[gpu-check](../gpu-check.md) brings them from another machine. `--rewrite` writes the report again from the stored
times.

Counts are read off the plans that run. Times come from rounds, in each of which every case runs once and has its
results checked. The order changes with each round, and the cases of one size share one modulus in memory, since its
address can change a time by 5% or more. A time is the median of its rounds, and ± is half their interquartile range.
A plot's whiskers reach the quartiles.
One thread is timed by its own CPU time, and anything else by the wall clock unless it says kernel time.

A ratio is ours over the paper's. Between times it mostly compares machines, so the verdicts test the relations that a
paper claims. Each names its quantity and its tolerance, and takes the median of that quantity over the rounds. A gain
larger than claimed holds. A claim about hardware that was not at hand is "not tested". The same test on what was at
hand stands apart as its analogue, and counts for nothing in the table above.

Some cases run again as controls: the same plan on the same numbers, set up and timed as a case of its own. The noise is
the largest difference between a control and its original among cases that are timed alike. A case is "within the
noise", and gets no verdict, if a bound is nearer to its median than that, or lies within the median's 90% confidence
interval. The count of claims above goes by each claim's other cases.
"""

SEEDS = """
Seeds: each generator is seeded with the size in bits. GMP's Mersenne Twister gives the RSA keys, whose moduli all
powers use, `std::mt19937_64` the bases, messages and timed exponents, and Python's `random` the exponents for mean
counts. NTRU's r and m come from `std::minstd_rand`, seeded with their weights; its key is new on each run.
"""


def paragraphs(text: str, first: str = "", others: str = "") -> list[str]:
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


def _claims(claims: Sequence[Claim], first: str, last: str, emphasis: str) -> str:
    rows = [
        (claim.text, f"{claim.quantity}: {claim.bounds.text}", claim.evidence, f"{emphasis}{claim.verdict}{emphasis}")
        for claim in claims
    ]
    return render_table(Table((first, "Test", "Ours", last), rows))


def _section(section: Section) -> list[str]:
    blocks = [f"### {section.title}", *paragraphs(section.text)]
    if plot := section.plot:
        blocks.append(f"![{plot.caption}]({plot.name}.png)")
    blocks += map(render_table, section.tables)
    if section.claims:
        blocks.append(_claims(section.claims, "Claim", "Verdict", "**"))
    if section.analogues:
        blocks.append(_claims(section.analogues, "The CPU's analogue", "On the CPU", ""))
    if section.remarks:
        blocks.append("\n".join(item for remark in section.remarks for item in paragraphs(remark, "- ", "  ")))
    return blocks


def _gpu(run: Run, card: CardRun | None) -> str:
    name, emulated, cases = run.machine.gpu, run.gpu_is_emulated, run.emulated_cases
    if card:
        name = "{card}, by gpu-check on {date}, commit {commit}, with another host: {processor}".format(**card.facts)
        emulated, cases = card.emulated, len({sample.case for sample in card.samples["papers"]})
    if name is None:
        return f"none: {run.machine.gpu_problem}"
    if not emulated:
        return name
    if not cases:
        return f"**EMULATED** ({name}), and not used: only `--tiny` fits an emulator"
    return f"**EMULATED** ({name}): {cases} cases ran and gave right results, and their times were thrown away"


def _noise(lab: Lab) -> Table:
    rows: list[list[Cell]] = [
        [f"`{kind}`", f"`{engine.value}`", "one item" if is_single else "a batch", f"{100 * noise:.1f}%"]
        for (kind, engine, is_single), noise in sorted(lab.noise.items(), key=str)
    ]
    return Table(("Cases", "Engine", "A call computes", "Noise"), rows)


def _load(lab: Lab) -> str:
    text = f"one thread waited for a core up to {100 * lab.highest_load:.0f}% of the time"
    return f"**BUSY**: {text}, so times on all threads are left out" if lab.highest_load >= BUSY_LOAD else text


def _summary(chapters: Sequence[Chapter]) -> Table:
    rows: list[list[Cell]] = []
    for chapter in chapters:
        anchor = re.sub(r"[^\w -]", "", chapter.title.lower()).replace(" ", "-")
        counts = Counter(claim.outcome for claim in chapter.claims)
        rows.append([f"[{chapter.title}](#{anchor})", *(counts[outcome] for outcome in Outcome)])
    return Table(["Claims of", *(outcome.value.capitalize() for outcome in Outcome)], rows)


def render(chapters: Sequence[Chapter], lab: Lab, run: Run, card: CardRun | None) -> str:
    machine = run.machine
    raw = "[times.csv](times.csv) has every round, and [figures.json](figures.json) every table"
    facts = [
        ("Commit", machine.commit),
        ("Processor", f"{machine.processor}; threads: {machine.threads}; path: {machine.cpu_path}"),
        ("GPU", _gpu(run, card)),
        ("Load", _load(lab)),
        ("Raw figures", raw + ("; the GPU's rounds are in [gpu](gpu)" if card else "")),
    ]
    findings = [finding for chapter in chapters for section in chapter.sections for finding in section.findings]
    blocks = ["# The papers, reproduced"]
    if lab.scale.name == "tiny":
        blocks.append("**This tiny run only shows that everything works. Its sizes are not the papers'.**")
    blocks += [
        "\n".join(paragraphs(finding, f"{n}. ", " " * len(f"{n}. "))[0] for n, finding in enumerate(findings, 1)),
        render_table(_summary(chapters)),
        "## Method",
        render_table(Table(("Run", f"`{run.command}`, {run.date}, {run.seconds} s"), facts)),
        *paragraphs(METHOD),
        *([render_table(_noise(lab))] if lab.noise else []),
        *paragraphs(SEEDS),
    ]
    for chapter in chapters:
        blocks += [f"## {chapter.title}", *paragraphs(chapter.text)]
        blocks += [block for section in chapter.sections for block in _section(section)]
    return "\n\n".join(blocks) + "\n"

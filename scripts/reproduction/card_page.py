"""The part of docs/gpu-performance.md that holds a card's headline rates and sweeps."""

from collections.abc import Sequence

from .card import CardRun
from .cases import Engine
from .document import Cell, Table
from .figure import OUT_OF_TIME, Figure, ratio
from .markdown import paragraphs, render_table
from .samples import InputError, Sample

NAME = "gpu-performance.md"

FIRST_MARK = "<!-- gpu-check --import writes from here -->"
LAST_MARK = "<!-- gpu-check --import writes up to here -->"

NO_CARD = """**No card has been measured.** After a visit, this section holds the rates of RSA, powers and NTRU at full
batches, and their rate and latency by batch size."""
METHOD = """A rate is that of whole calls of the public API on all the machine's cards, with hashing, padding, copies and
checks. It is the median of its rounds, and ± is half their interquartile range. After each round, up to 64 results are
compared with those of GMP, OpenSSL or, for ML-KEM and NTRU, the reference back end. Operations are named as by
`gpucrypt speed`. [The papers' report](papers/report.md) has the card's other figures."""
RATES = """Operations a second. The batch grows fourfold until a call takes a quarter of a second or it reaches a limit.
"Kernels alone" counts each card's own time in kernels, so it is the rate of one card. "Untuned" is without
[self-tuning](cuda.md#self-tuning). The host's CPU runs the same library on all its threads."""


def _rate(samples: Sequence[Sample], kernel_only: bool = False) -> Figure:
    rates = tuple(1000 * each.items / (kernel_only and each.kernel_ms or each.wall_ms) for each in samples)
    return Figure(rates) if rates else OUT_OF_TIME


def _by_operation(samples: Sequence[Sample]) -> dict[str, list[Sample]]:
    works = dict.fromkeys(sample.case.work for sample in samples)
    return {f"`{work.removeprefix('speed/')}`": [each for each in samples if each.case.work == work] for work in works}


def _rates(samples: Sequence[Sample]) -> Table:
    rows: list[list[Cell]] = []
    for operation, timed in _by_operation(samples).items():
        gpu, untuned, cpu = (
            [each for each in timed if each.case.engine is engine]
            for engine in (Engine.ALL_GPUS, Engine.ALL_GPUS_UNTUNED, Engine.SIMD_THREADS)
        )
        on_gpu = (gpu[0].items if gpu else "", _rate(gpu), _rate(gpu, True), _rate(untuned) if untuned else "")
        rows.append([operation, *on_gpu, _rate(cpu), ratio(_rate(gpu), _rate(cpu))])
    return Table(("Operation", "Batch", "GPU", "Kernels alone", "Untuned", "Host's CPU", "GPU over CPU"), rows)


def _sweeps(samples: Sequence[Sample]) -> Table:
    operations = _by_operation(samples)
    rows: list[list[Cell]] = []
    for batch in sorted({sample.items for sample in samples}):
        rates = [_rate([each for each in timed if each.items == batch]) for timed in operations.values()]
        rows.append([batch, *(cell for rate in rates for cell in (rate, ratio(1000 * batch, rate)))])
    return Table(["Batch", *(each for name in operations for each in (f"{name} a second", "ms a call"))], rows)


def render(card: CardRun | None) -> str:
    if card is None:
        return "\n\n".join(paragraphs(NO_CARD))

    facts = card.facts
    rows = [
        ("Run", f"{facts['date']}, commit {facts['commit']}"),
        ("Driver", facts["driver"]),
        ("Host", facts["processor"]),
        ("Self-tuning", "measured the card" if facts["tuned"] == "yes" else "**kept its defaults**"),
        ("Steps", "; ".join(f"{step}: {result}" for step, result in card.results.items())),
    ]
    blocks = [render_table(Table(("Card", facts["card"]), rows))]
    if card.emulated:
        cases = len({sample.case for step in ("rates", "sweeps") for sample in card.samples[step]})
        blocks.append(f"**EMULATED.** No GPU ran anything. {cases} cases were right, and their times were thrown away.")
        return "\n\n".join(blocks)

    blocks += paragraphs(METHOD)
    for title, text, step, table in (
        ("Full batches", RATES, "rates", _rates),
        ("By batch size", "", "sweeps", _sweeps),
    ):
        samples = card.samples[step]
        blocks += [
            f"### {title}",
            *([*paragraphs(text), render_table(table(samples))] if samples else ["Not measured."]),
        ]
    return "\n\n".join(blocks)


def filled(page: str, card: CardRun | None) -> str:
    """The page with the card's figures between its marks, and the rest as it was."""
    before, _, rest = page.partition(FIRST_MARK)
    _, found, after = rest.partition(LAST_MARK)
    if not found:
        raise InputError(f"{NAME} needs the lines {FIRST_MARK} and {LAST_MARK}, in that order")
    return f"{before}{FIRST_MARK}\n\n{render(card)}\n\n{LAST_MARK}{after}"

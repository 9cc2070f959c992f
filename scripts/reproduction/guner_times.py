"""What Güner (2015) times: Tables 1.1, 1.2 and 3.2 to 3.9."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from .cases import Case, Engine, Series, power
from .claims import Bounds, Claim, above, at_least, at_most, near
from .document import Cell, Panel, Plot, Section, Table
from .figure import Figure, format_range, least, ratio
from .lab import Lab
from .published import guner as paper
from .scale import Scale

ENCRYPTION, DECRYPTION = "65537", "private"
# The library's own choice for a public exponent, and the only method that may take a secret one.
BEST_METHODS = {ENCRYPTION: "binary-rtl", DECRYPTION: "fixed-window"}
SIMD_BATCH = 16
MISPRINT = ("3.5", 3072, 2187)  # table, bits and m


@dataclass(frozen=True)
class Sweep:
    """One method over a range of m, which starts with 2: the binary method."""

    table: str
    exponent: str
    kind: str
    published: paper.BySize

    def case(self, bits: int, radix: int) -> Case:
        return power(bits, self.exponent, "binary-ltr" if radix == 2 else f"{self.kind}:{radix}", Engine.SCALAR, 1)


PLAIN_ENCRYPTION = Sweep("3.2", ENCRYPTION, "m-ary", paper.TABLE_3_2_MS)
REDUCED_ENCRYPTION = Sweep("3.3", ENCRYPTION, "reduced-m-ary", paper.TABLE_3_3_MS)
PLAIN = Sweep("3.4", DECRYPTION, "m-ary", paper.TABLE_3_4_MS)
BY_3 = Sweep("3.5", DECRYPTION, "m-ary", paper.TABLE_3_5_MS)
BY_5 = Sweep("3.6", DECRYPTION, "m-ary", paper.TABLE_3_6_MS)
BY_7 = Sweep("3.7", DECRYPTION, "m-ary", paper.TABLE_3_7_MS)
MODIFIED = Sweep("3.9", DECRYPTION, "modified-m-ary", paper.TABLE_3_9_MS)


def _best_cases(scale: Scale, bits: int, exponent: str) -> list[Case]:
    batches = {Engine.SIMD: SIMD_BATCH, Engine.GPU: scale.gpu_powers}
    return [power(bits, exponent, BEST_METHODS[exponent], engine, items) for engine, items in batches.items()]


def series(scale: Scale, _threads: int) -> list[Series]:
    groups = []
    for bits in scale.sizes(paper.SIZES):
        for sweeps in ((PLAIN, MODIFIED, BY_3, BY_5, BY_7), (PLAIN_ENCRYPTION, REDUCED_ENCRYPTION)):
            cases = [sweep.case(bits, m) for sweep in sweeps for m in sweep.published.radices]
            groups.append([*cases, *sweeps[0].case(bits, 2).controls(), *sweeps[1].case(bits, 64).controls()])
        # Apart, since wide vectors can slow the clock for what follows.
        groups.append([case for exponent in BEST_METHODS for case in _best_cases(scale, bits, exponent)])
    return [Series(groups, scale.guner_rounds)]


class Experiments:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.sizes = lab.scale.sizes(paper.SIZES)

    def ms(self, sweep: Sweep, bits: int, radix: int) -> Figure:
        return self.lab.milliseconds(sweep.case(bits, radix))

    def steps(self, sweep: Sweep, bits: int, radix: int) -> int:
        return self.lab.count(sweep.case(bits, radix), "steps")

    def over_binary(self, sweep: Sweep, bits: int, radix: int) -> Figure:
        return self.ms(sweep, bits, radix) / self.ms(sweep, bits, 2)

    def steps_over_binary(self, sweep: Sweep, bits: int, radix: int) -> float:
        return self.steps(sweep, bits, radix) / self.steps(sweep, bits, 2)

    def best_over_binary(self, sweep: Sweep, bits: int) -> Figure:
        return least(self.over_binary(sweep, bits, radix) for radix in sweep.published.radices[1:])

    def claim(self, text: str, bounds: Bounds, sweep: Sweep, radices: Iterable[int]) -> Claim:
        cases = {f"m = {m} at {bits}": self.over_binary(sweep, bits, m) for m in radices for bits in self.sizes}
        return Claim(text, "time over binary's", bounds, cases)


def growth(ours: Experiments) -> Section:
    times: list[list[Cell]] = []
    for bits in ours.sizes:
        for name, sweep, theirs in (
            ("decryption", PLAIN, paper.TABLE_1_1_MS[bits]),
            ("encryption", REDUCED_ENCRYPTION, paper.TABLE_3_3_MS.at(bits, 2)),
        ):
            binary = ours.ms(sweep, bits, 2)
            best = [ours.lab.milliseconds(case) for case in _best_cases(ours.lab.scale, bits, sweep.exponent)]
            times.append([str(bits), name, theirs, binary, ratio(binary, theirs), *best])

    factors: list[list[Cell]] = []
    agreement = {}
    for (larger, smaller), theirs in paper.TABLE_1_2.items():
        if larger in ours.sizes:
            factor = ours.ms(PLAIN, larger, 2) / ours.ms(PLAIN, smaller, 2)
            agreement[f"{larger} over {smaller}"] = factor / theirs
            factors.append([f"{larger} over {smaller}", theirs, factor, ratio(factor, theirs)])
    return Section(
        "Tables 1.1 and 1.2: the binary method by key size",
        f"""Milliseconds for a power. Encryption is from Table 3.3. The best path, which also stands beside all the
        tables of chapter 3, is `fixed-window` for decryption and `binary-rtl` for encryption: a batch of {SIMD_BATCH}
        in the SIMD lanes of one core, or of {ours.lab.scale.gpu_powers:,} on the GPU.""",
        [
            Table(("Bits", "Operation", "Thesis", "Ours", "Ratio", "Best path: CPU", "GPU"), times),
            Table(("Decryption's growth", "Thesis", "Ours", "Ratio"), factors),
        ],
        [Claim("Time grows by these factors", "ours over the thesis's", near(1, 25), agreement)],
        remarks=(
            """Our multiplication is the schoolbook one at every size, because it must take constant time. So doubling
            the size tends to 8 times the time.""",
        ),
    )


def _sweep(ours: Experiments, sweep: Sweep, subject: str, claims: Sequence[Claim], *remarks: str) -> Section:
    rows: list[list[Cell]] = []
    panels = []
    radices = sweep.published.radices
    for bits in ours.sizes:
        theirs = sweep.published.rows[bits]
        relative: dict[str, Sequence[Figure | float]] = {
            "thesis": [
                Figure(absence="misprint") if (sweep.table, bits, radix) == MISPRINT else ms / theirs[0]
                for radix, ms in zip(radices, theirs, strict=True)
            ],
            "our counted steps": [ours.steps_over_binary(sweep, bits, radix) for radix in radices],
            "our time": [ours.over_binary(sweep, bits, radix) for radix in radices],
        }
        panels.append(Panel(f"{bits} bits", radices, relative))
        for i, radix in enumerate(radices):
            ms = ours.ms(sweep, bits, radix)
            shares: list[Cell] = [Figure.of(line[i]).without_spread() for line in relative.values()]
            if (sweep.table, bits, radix) == MISPRINT:
                rows.append([str(bits), str(radix), theirs[i], ms, "", "misprint", *shares[1:]])
            else:
                rows.append([str(bits), str(radix), theirs[i], ms, ratio(ms, theirs[i]), *shares])
    columns = ("Bits", "m", "ms: thesis", "Ours", "Ratio", "Over binary: thesis", "Our steps", "Our time")
    name = "guner-" + sweep.table.replace(".", "-")
    caption = f"{subject[0].upper()}{subject[1:]}: time and steps as multiples of the binary method's"
    if sweep.table == MISPRINT[0]:
        caption += " (without one misprint)"
    plot = Plot(name, caption, "m, the radix", "cost over binary's", panels, logarithmic=sweep is PLAIN_ENCRYPTION)
    if sweep.exponent == DECRYPTION:
        plot = replace(plot, linear_up_to=1.5)
    return Section(f"Table {sweep.table}: {subject}", "", [Table(columns, rows)], claims, plot, remarks)


def _headline(ours: Experiments, sweep: Sweep, saving: int, best_radices: Sequence[int]) -> list[Claim]:
    best = {bits: ours.best_over_binary(sweep, bits) for bits in ours.sizes}
    advised = dict(zip(paper.SIZES, best_radices, strict=True))
    return [
        Claim(
            f"The best m saves at least {saving}%",
            "its time over binary's",
            at_most(1 - saving / 100, 3),
            {str(bits): best[bits] for bits in ours.sizes},
        ),
        Claim(
            "The best m is {}, {}, {} and {}".format(*best_radices),
            "its time over the best m's",
            at_most(1, 3),
            {str(bits): ours.over_binary(sweep, bits, advised[bits]) / best[bits] for bits in ours.sizes},
        ),
    ]


def _with_finding(section: Section, subject: str) -> Section:
    """For a section whose first claim is the saving."""
    claim = section.claims[0]
    saved = format_range(100 * (1 - figure.median) for figure in claim.figures.values())
    return replace(section, findings=[f"Güner's saving of {subject} {claim.predicate}: ours is {saved}%."])


def _odd_radices(ours: Experiments, sweep: Sweep, exception: int, *remarks: str) -> Section:
    radices = sweep.published.radices[1:]
    others = [radix for radix in radices if radix != exception]
    against_2 = {
        str(bits): ours.best_over_binary(sweep, bits) / ours.best_over_binary(PLAIN, bits) for bits in ours.sizes
    }
    # The thesis names no sizes for this claim, so its table says where it is made.
    gaining = [bits for bits in ours.sizes if sweep.published.at(bits, exception) < sweep.published.at(bits, 2)]
    by_exception = {str(bits): ours.over_binary(sweep, bits, exception) for bits in gaining}
    claims = [
        Claim(f"m = {exception} gains a little", "time over binary's", at_most(1, 0), by_exception),
        ours.claim("No other m gains", at_least(1, 3), sweep, others),
        Claim("Powers of 2 do better", "the best time here over their best", above(1, 3), against_2),
    ]
    return _sweep(ours, sweep, f"decryption, with m a power of {radices[0]}", claims, *remarks)


def _modified_against_plain(ours: Experiments) -> Section:
    rows: list[list[Cell]] = []
    cases = {}
    for bits in ours.sizes:
        for radix in paper.TABLE_3_8_PLAIN_MS.radices:
            theirs = paper.TABLE_3_8_MODIFIED_MS.at(bits, radix) / paper.TABLE_3_8_PLAIN_MS.at(bits, radix)
            share = ours.ms(MODIFIED, bits, radix) / ours.ms(PLAIN, bits, radix)
            steps = ours.steps(MODIFIED, bits, radix) / ours.steps(PLAIN, bits, radix)
            rows.append([str(bits), str(radix), theirs, share, ratio(share, theirs), steps])
            if radix > 16:
                cases[f"m = {radix} at {bits}"] = share
    return Section(
        "Table 3.8: the modified method against the plain one",
        "The modified method's time over the plain one's. Our times themselves are under Tables 3.4 and 3.9.",
        [Table(("Bits", "m", "Thesis", "Ours", "Ratio", "Our steps"), rows)],
        [Claim("Above m = 16 the modified method wins or ties", "its time over the plain one's", at_most(1, 2), cases)],
    )


def _reduced(ours: Experiments) -> Section:
    claim = ours.claim("Every m is close to binary", near(1, 10), REDUCED_ENCRYPTION, paper.POWERS_OF_2[1:])
    inside = sum(low <= 1 <= high for low, high in (figure.interval for figure in claim.figures.values()))
    return _sweep(
        ours,
        REDUCED_ENCRYPTION,
        "encryption with reduced precomputation",
        [claim],
        f"""Each of these plans takes the binary method's 17 steps, and none is a control. So they check the estimate of
        the noise: {inside} of the {len(claim.cases)} are timed within it.""",
    )


def comparisons(ours: Experiments) -> list[Section]:
    above_2 = paper.POWERS_OF_2[1:]
    plain = _sweep(
        ours,
        PLAIN,
        "decryption by the m-ary method",
        _headline(ours, PLAIN, 23, (32, 64, 64, 128)),
        """A table saves multiplications and no squarings. So the saving in time passes that in steps only as far as
        a multiplication costs more than a squaring, which depends on the arithmetic.""",
        """The thesis's times for one operation differ fivefold between tables: binary at 1024 bits takes 4.5 ms in
        Table 1.1 and 23.6 ms here, where 3072 bits are faster than 2048. Only the ratios within a size compare.""",
        """Section 3.2 calls the m-ary method safer against side channels. Its time still shows the zero digits, and
        its addresses show all of them. Only `fixed-window` may take a secret exponent.""",
    )
    modified = _sweep(
        ours, MODIFIED, "decryption by the modified m-ary method", _headline(ours, MODIFIED, 25, (32, 64, 128, 128))
    )
    return [
        _sweep(
            ours,
            PLAIN_ENCRYPTION,
            "encryption by the m-ary method",
            [ours.claim("No m beats binary", at_least(1, 3), PLAIN_ENCRYPTION, above_2)],
            """At large m the thesis's times grow faster than the steps do, here and in the later tables. So its table
            cost more than one multiplication an entry.""",
        ),
        _reduced(ours),
        _with_finding(plain, "23% by the m-ary method"),
        _odd_radices(
            ours,
            BY_3,
            81,
            """The thesis's 12.467 ms for m = 2187 at 3072 bits is a tenth of what its ratio implies, and is left out of
            the plot.""",
        ),
        _odd_radices(
            ours,
            BY_5,
            25,
            """m = 25 takes as many steps as binary, within 2%, and more of them are multiplications, which cost us more
            than squarings. The thesis's own times show no gain at 2048 bits, so that size is not judged.""",
        ),
        _odd_radices(
            ours, BY_7, 49, "For m = 7 at 1024 bits the thesis prints a ratio of 1.314. Its times give 1.131."
        ),
        _modified_against_plain(ours),
        _with_finding(modified, "25% by the modified m-ary method"),
    ]

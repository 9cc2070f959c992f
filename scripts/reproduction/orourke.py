"""O'Rourke and Sunar (2003): one Montgomery multiplier for GF(p), GF(2^k) and NTRU."""

from statistics import fmean

from .cases import Case, Engine, Series, power
from .claims import Claim, at_most, exactly, near
from .document import Cell, Chapter, Panel, Plot, Section, Table
from .figure import UNPUBLISHED, Figure
from .lab import Lab
from .published import orourke as paper
from .scale import Scale

SHORT, LONG, ECC, NTRU = paper.TABLE_3
# The model's benchmark, and the column of Table 2 that gives its clock.
DESIGNS = {
    SHORT: ("prime-field/128", 128),
    LONG: ("prime-field/128", 128),
    ECC: ("binary-field/20", 20),
    NTRU: ("ntru/503", 500),
}
BEST_PATHS = {
    SHORT: power(1024, "65537", "binary-rtl", Engine.SIMD, 128),
    LONG: power(1024, "private", "fixed-window", Engine.SIMD, 32),
    NTRU: Case("ntru/ntru503-convolve", Engine.SIMD, 128),
}


def _case(design: str) -> Case:
    return Case(f"unified/{design}", Engine.SCALAR, 1)


def series(scale: Scale, _threads: int) -> list[Series]:
    designs = [*(design for design, _ in DESIGNS.values()), *(f"ntru/{n}" for n in paper.TABLE_2)]
    return [Series([list(map(_case, designs)), list(BEST_PATHS.values())], scale.orourke_rounds)]


def _cycles(lab: Lab, design: str) -> int:
    return lab.count(_case(design), "modelled_cycles")


def _modelled_ms(cycles: int, column: int) -> float:
    return cycles / paper.TABLE_2[column].megahertz / 1000


def _software_ms(lab: Lab, design: str) -> Figure:
    return lab.milliseconds(_case(design))


def _arithmetics(lab: Lab) -> Section:
    names = {"GF(p), 1024 bits": LONG, "GF(2^160)": ECC, "NTRU, N = 503": NTRU}
    designs = {name: DESIGNS[operation][0] for name, operation in names.items()}
    wrong = {name: lab.count(_case(design), "wrong_products") for name, design in designs.items()}
    claim = Claim("One Montgomery multiplier serves all three", "wrong products", exactly(0), wrong)
    rows: list[list[Cell]] = [[name, _cycles(lab, design), wrong[name]] for name, design in designs.items()]
    return Section(
        "Sections 3 and 4: one multiplier, three arithmetics",
        """The paper's main claim. One routine and one model of the hardware serve all three, and differ only in what
        they do with carries. The model multiplies eight seeded pairs in each arithmetic. Its products are compared with
        those of GMP, of a schoolbook product without carries, and of a cyclic convolution.""",
        [Table(("Arithmetic", "Cycles", "Wrong products"), rows)],
        [claim],
        remarks=("In GF(p) a product needs a final subtraction, which is outside the hardware and its cycles.",),
        findings=[f"O'Rourke's claim that one multiplier serves GF(p), GF(2^k) and NTRU {claim.predicate}."],
    )


def _multiplications(lab: Lab) -> Section:
    rows: list[list[Cell]] = []
    cycle_ratios, time_errors, modelled = {}, {}, []
    for n, design in paper.TABLE_2.items():
        cycles = _cycles(lab, f"ntru/{n}")
        modelled.append(_modelled_ms(cycles, n))
        cycle_ratios[f"N = {n}"] = cycles / design.cycles
        time_errors[f"N = {n}"] = abs(modelled[-1] - design.milliseconds)
        quoted = (str(n), design.gates, f"{design.megahertz:g}", design.cycles)
        times = (f"{design.milliseconds:.2f}", modelled[-1], _software_ms(lab, f"ntru/{n}"))
        rows.append([*quoted, cycles, cycles / design.cycles, *times])
    columns = ("N", "Gates", "MHz", "Cycles: paper", "Ours", "Ratio", "ms: paper", "Modelled", "In software")
    no_library = {"": Figure(absence="no cell library")}
    bars: dict[str, list[Figure | float]] = {
        "paper": [design.milliseconds or UNPUBLISHED for design in paper.TABLE_2.values()],
        "our cycles at the paper's clock": [*modelled],
        "the same routine in software": [_software_ms(lab, f"ntru/{n}") for n in paper.TABLE_2],
    }
    return Section(
        "Table 2 and Figure 4: one multiplication",
        """Cycles are counted by stepping a model through the seven control stages, and its product is checked. Gates
        and clock rates belong to a 0.35 µm cell library: they are quoted, and Figure 4, which plots the gates, has no
        counterpart here. A modelled time is our cycles at the paper's clock.""",
        [Table(columns, rows)],
        [
            Claim("It takes (2N + 4)N + 1 cycles", "ours over the paper's", exactly(1), cycle_ratios),
            Claim("The times follow", "ms of difference; the paper rounds to 0.01", at_most(0.005, 10), time_errors),
            Claim("The whole design has under 3,000 gates", "gates", at_most(3000, 0), no_library),
        ],
        Plot(
            "orourke-times",
            "Time for one multiplication. The paper rounds that for N = 1 to 0.00 ms",
            "N, the words in an operand",
            "ms for one multiplication",
            [Panel("", list(paper.TABLE_2), bars)],
            bars=True,
            logarithmic=True,
        ),
    )


def _cryptosystems(lab: Lab) -> Section:
    def steps(plan: dict[str, int]) -> int:
        return plan["squarings"] + plan["multiplications"]

    counted: dict[str, float] = {
        SHORT: steps(lab.plans(["binary-ltr"], 65537)[0]),
        LONG: fmean(map(steps, lab.plans_for_random_exponents(["binary-ltr"], 1024)["binary-ltr"])),
    }
    rows: list[list[Cell]] = []
    agreement = {}
    for name, (multiplications, their_ms) in paper.TABLE_3.items():
        design, column = DESIGNS[name]
        cycles = _cycles(lab, design)
        ms = multiplications * _modelled_ms(cycles, column)
        agreement[name] = ms / their_ms
        best = lab.milliseconds(BEST_PATHS[name]) if name in BEST_PATHS else ""
        times = (f"{their_ms:.2f}", f"{ms:.2f}", f"{ms / their_ms:.3f}")
        rows.append([name, multiplications, counted.get(name, ""), cycles, *times, best])
    columns = (
        "Operation",
        "Multiplications: paper",
        "Counted",
        "Cycles each",
        "ms: paper",
        "Modelled",
        "Ratio",
        "Best path",
    )
    counts = {name: count / paper.TABLE_3[name][0] for name, count in counted.items()}
    return Section(
        "Table 3: whole operations",
        """A modelled time takes the paper's count of multiplications. Ours are counted for the binary method. The best
        path is the time of an item in a batch, in the SIMD lanes of one core. The library has no elliptic curves.""",
        [Table(columns, rows)],
        [
            Claim("The times follow", "modelled over the paper's", near(1, 0.5), agreement),
            Claim("RSA takes 17 and about 1,500 multiplications", "counted over the paper's", near(1, 5), counts),
        ],
        remarks=("The paper's 6.08 ms for N = 503 is its column for N = 500.",),
    )


def chapter(lab: Lab) -> Chapter:
    return Chapter(
        "O'Rourke and Sunar (2003)",
        f"*Achieving NTRU with Montgomery Multiplication.* Words have 8 bits. Rounds: {lab.scale.orourke_rounds}.",
        [_arithmetics(lab), _multiplications(lab), _cryptosystems(lab)],
    )

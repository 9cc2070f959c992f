"""What Güner (2015) counts: the worked examples, operations, memory and digits."""

from statistics import fmean

from .claims import Claim, at_most, exactly, near
from .document import Cell, Section, Table
from .lab import Lab
from .published import guner as paper

EXAMPLE = (1998327, 11678, 20718393)
EXAMPLE_POWER = 14020776
EXAMPLE_COUNTS = {"binary-ltr": (13, 8), "m-ary:4": (13, 7), "reduced-m-ary:8": (14, 5), "clnw:3": (15, 6)}
EXAMPLE_WINDOWS = {
    ("clnw:3", 11678): "1 011 011 001 111 0",
    ("vlnw:3:2", 56284088173): "11 0 1 000 11 0 101 1 00 101 1 00000 111 0 11 0 11 0 1",
    ("vlnw-rtl:3:2", 56284088173): "1 101 000 1 101 0 11 00 1 0 11 00000 11 101 101 101",
}
CHAIN_LENGTHS = {"binary-ltr": 17, "m-ary:4": 18, "m-ary:8": 21, "reduced-m-ary:4": 17, "reduced-m-ary:8": 17}
FEWEST_OPERATIONS = {1024: 32, 2048: 64, 3072: 128, 4096: 128}


def _examples(lab: Lab) -> Section:
    base, exponent, modulus = EXAMPLE
    rows = []
    for method, counts in EXAMPLE_COUNTS.items():
        (plan,) = lab.plans([method], exponent)
        power = lab.tool(["modexp", "--backend", "cpu", "--method", method], f"{base} {exponent} {modulus}\n")
        theirs = "{} by {} S + {} M".format(EXAMPLE_POWER, *counts)
        ours = f"{power.strip()} by {plan['squarings']} S + {plan['multiplications']} M"
        rows.append((f"{base}^{exponent} mod {modulus}", f"`{method}`", theirs, ours))
    for (method, number), windows in EXAMPLE_WINDOWS.items():
        (plan,) = lab.plans([method], number)
        rows.append((f"windows of {number}", f"`{method}`", windows, " ".join(plan["windows"])))
    for method, length in CHAIN_LENGTHS.items():
        (plan,) = lab.plans([method], 65537)
        rows.append(("steps for 65537", f"`{method}`", str(length), str(plan["squarings"] + plan["multiplications"])))
    differing = sum(theirs != ours for *_, theirs, ours in rows)
    return Section(
        "Section 2.2: the worked examples",
        "S is a squaring and M a multiplication.",
        [Table(("Example", "Method", "Thesis", "Ours"), rows)],
        [Claim("The examples are right", "rows that differ", exactly(0), {"": differing})],
    )


def _memory(lab: Lab) -> Section:
    rows: list[list[Cell]] = []
    tables = {"m-ary": paper.TABLE_2_1_KB, "modified-m-ary": paper.TABLE_2_3_KB}
    ratios: dict[str, dict[str, float]] = {kind: {} for kind in tables}
    for bits in lab.scale.sizes(paper.SIZES):
        for radix in paper.TABLE_2_1_KB.radices:
            row: list[Cell] = [str(bits), str(radix)]
            plans = lab.plans([f"{kind}:{radix}" for kind in tables], 2**bits - 1)
            for (kind, table), plan in zip(tables.items(), plans, strict=True):
                theirs, ours = table.at(bits, radix), plan["table_size"] * bits / 8 / 1024
                ratios[kind][f"m = {radix} at {bits}"] = ours / theirs
                row += [f"{theirs:g}", f"{ours:g}", ours / theirs]
            rows.append(row)
    return Section(
        "Tables 2.1 and 2.3: memory for the table",
        "In KB of 1,024 bytes: the plan's table size times the length of the modulus.",
        [Table(("Bits", "m", "m-ary: thesis", "Ours", "Ratio", "Modified: thesis", "Ours", "Ratio"), rows)],
        [Claim(f"The sizes for `{kind}`", "ours over the thesis's", exactly(1), ratios[kind]) for kind in tables],
    )


def _operations(lab: Lab) -> Section:
    rows: list[list[Cell]] = []
    squarings, multiplications, excess = {}, {}, {}
    for bits in lab.scale.sizes(paper.SIZES):
        plans = lab.plans_for_random_exponents([f"m-ary:{radix}" for radix in paper.POWERS_OF_2], bits)
        totals = {}
        for radix, each in zip(paper.POWERS_OF_2, plans.values(), strict=True):
            label = f"m = {radix} at {bits}"
            their_s, their_m = (t.at(bits, radix) for t in (paper.TABLE_2_2_SQUARINGS, paper.TABLE_2_2_MULTIPLICATIONS))
            our_s, our_m = (fmean(plan[key] for plan in each) for key in ("squarings", "multiplications"))
            squarings[label], multiplications[label], totals[radix] = our_s / their_s, our_m / their_m, our_s + our_m
            rows.append([str(bits), str(radix), their_s, our_s, our_s / their_s, their_m, our_m, our_m / their_m])
        excess[str(bits)] = totals[FEWEST_OPERATIONS[bits]] / min(totals.values())
    return Section(
        "Table 2.2: operations of the m-ary method",
        f"The thesis's come from a formula. Ours are the mean over {lab.scale.random_exponents} random exponents.",
        [Table(("Bits", "m", "S: thesis", "Ours", "Ratio", "M: thesis", "Ours", "Ratio"), rows)],
        [
            Claim("The squarings", "ours over the thesis's", near(1, 2), squarings),
            Claim("The multiplications", "ours over the thesis's", near(1, 2), multiplications),
            Claim("m = 32, 64, 128 and 128 take the fewest", "their steps over the fewest", at_most(1, 0.2), excess),
        ],
        remarks=(
            """The thesis's formula gives 623, not 588, for m = 32 at 3072 bits, and 602, not 604, for m = 8 at 2048. It
            also takes the number of digits for a fraction, where a plan has whole ones.""",
        ),
    )


def _digits(lab: Lab) -> Section:
    plans = lab.plans([f"m-ary:{radix}" for radix in paper.TABLE_3_1], 65537)
    rows = [
        (str(radix), theirs, " ".join(map(str, plan["digits"])))
        for (radix, theirs), plan in zip(paper.TABLE_3_1.items(), plans, strict=True)
    ]
    differing = sum(theirs != ours.replace(" ", "") for _, theirs, ours in rows)
    return Section(
        "Table 3.1: the digits of 65537",
        "",
        [Table(("m", "Thesis", "Ours"), rows)],
        [Claim("The digits are right", "rows that differ but for spaces", exactly(0), {"": differing})],
        remarks=("The thesis runs digits above 9 together: its 1601 in base 64 has three digits, not four.",),
    )


def sections(lab: Lab) -> list[Section]:
    return [_examples(lab), _memory(lab), _operations(lab), _digits(lab)]

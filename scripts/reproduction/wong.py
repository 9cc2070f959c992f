"""Wong, Goi, Lee and Phan (2017): CMM-SDR and NTRU on a GPU."""

from statistics import fmean

from .claims import Claim, above, at_least, between, exactly, near
from .document import Cell, Chapter, Panel, Plot, Section, Table
from .figure import Figure, ratio
from .lab import Case, Engine, Lab, in_rounds, power
from .published import wong as paper

EXPONENTS = ("best", "average", "worst")
CONVENTIONAL, CMM_SDR, BEST_PATH = "binary-rtl", "cmm-sdr", "fixed-window"
METHOD_NAMES = {CONVENTIONAL: "conventional", CMM_SDR: "CMM-SDR", BEST_PATH: "best path"}
NTRU_TRIALS = {"naive": "-naive", "sparse": "-sparse", "best path": ""}
PLACES = ("GPU", "CPU")
RATE_COLUMNS = ("GTX 960M", "GTX 1080", "Our GPU", "Over GTX 1080", "Our CPU", "Over GTX 1080")
NTRU_BATCH = 128


class Experiments:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.sizes = lab.scale.sizes(paper.SIZES)
        self.rows = [
            (bits, exponent, method) for bits in self.sizes for exponent in EXPONENTS for method in METHOD_NAMES
        ]

    def run(self) -> None:
        cases = []
        for place in PLACES:
            cases += [self.power_case(place, *row) for row in self.rows]
            cases += [self.ntru_case(place, method) for method in NTRU_TRIALS]
        self.lab.run(in_rounds(cases, self.lab.scale.wong_rounds))

    def power_case(self, place: str, bits: int, exponent: str, method: str) -> Case:
        if place == "CPU":
            return power(bits, exponent, method, Engine.SIMD, self.lab.scale.wong_cpu_powers)
        engine = Engine.GPU if method == BEST_PATH else Engine.GPU_BLOCKS_OF_256
        return power(bits, exponent, method, engine, self.lab.scale.gpu_powers)

    def ntru_case(self, place: str, method: str) -> Case:
        items = self.lab.scale.gpu_ntru_best if (place, method) == ("GPU", "best path") else NTRU_BATCH
        return Case(f"ntru/ntru401-encrypt{NTRU_TRIALS[method]}", Engine.GPU if place == "GPU" else Engine.SIMD, items)

    def powers(self, place: str, bits: int, exponent: str, method: str) -> Figure:
        return self.lab.per_second(self.power_case(place, bits, exponent, method), kernel_only=True)

    def ntru(self, place: str, method: str) -> Figure:
        return self.lab.per_second(self.ntru_case(place, method), kernel_only=True)

    def gain(self, place: str, bits: int, exponent: str) -> Figure:
        return self.powers(place, bits, exponent, CMM_SDR) / self.powers(place, bits, exponent, CONVENTIONAL)

    def gain_in_steps(self, bits: int, exponent: str) -> float:
        steps = [self.lab.steps(self.power_case("CPU", bits, exponent, method)) for method in (CONVENTIONAL, CMM_SDR)]
        return steps[0] / steps[1]


def _rate_cells(published: tuple[int, int] | None, gpu: Figure, cpu: Figure) -> list[Cell]:
    if published is None:
        return ["", "", gpu, "", cpu, ""]
    return [*published, gpu, ratio(gpu, published[1]), cpu, ratio(cpu, published[1])]


def _power_claims(ours: Experiments) -> list[Claim]:
    claims = []
    for place in PLACES:
        gains = {each: {str(bits): ours.gain(place, bits, each) for bits in ours.sizes} for each in EXPONENTS}
        quantity = f"{place}, CMM-SDR's rate over the conventional"
        claims += [
            Claim(
                "The conventional method wins or ties on the best exponent",
                f"{place}, its rate over CMM-SDR's",
                at_least(1, 1),
                {bits: 1 / gain for bits, gain in gains["best"].items()},
            ),
            Claim("CMM-SDR gains about 12% on a random exponent", quantity, near(1.12, 5), gains["average"]),
            Claim("CMM-SDR gains about 50% on the worst exponent", quantity, near(1.5, 10), gains["worst"]),
        ]
    cards = {f"{bits} {exponent}": new / old for (bits, exponent, _), (old, new) in paper.POWERS.items()}
    return [
        *claims,
        Claim("The GTX 1080 is 3.5 to 4.2 times the 960M", "the paper's own rates", between(3.5, 4.2, 5), cards),
    ]


def _powers(ours: Experiments) -> Section:
    scale = ours.lab.scale
    rows = [
        [
            *(str(bits), exponent, METHOD_NAMES[method]),
            *_rate_cells(
                paper.POWERS.get((bits, exponent, method)),
                *(ours.powers(place, bits, exponent, method) for place in PLACES),
            ),
        ]
        for bits, exponent, method in ours.rows
    ]
    panels = [
        Panel(
            f"{bits} bits",
            EXPONENTS,
            {
                "claimed": [Figure(absence="no figure"), 1.12, 1.5],
                "by counted steps": [ours.gain_in_steps(bits, exponent) for exponent in EXPONENTS],
                **{f"our {place}": [ours.gain(place, bits, each) for each in EXPONENTS] for place in reversed(PLACES)},
            },
        )
        for bits in ours.sizes
    ]
    return Section(
        "Figures 2 and 3: powers a second",
        f"""The exponents of k bits are 2^(k-1), a seeded random one, and 2^k - 1. The GPU runs {scale.gpu_powers:,}
        powers, one to a thread, in blocks of 256 threads, and its rates are by kernel time. The CPU runs
        {scale.wong_cpu_powers:,} in the SIMD lanes of one core. The best path is the constant-time `fixed-window`,
        launched as the library chooses. The paper's text gives only four of the rates that it plots.""",
        [Table(("Bits", "Exponent", "Method", *RATE_COLUMNS), rows)],
        _power_claims(ours),
        Plot("wong-cmm-sdr", "exponent", "CMM-SDR's speed-up", panels, bars=True),
        (
            """The worst exponent takes 2k steps by the conventional method and k by CMM-SDR. So the gain is 100%, less
            the inversion, and more if a squaring costs less than a multiplication.""",
            """On the CPU the steps run in SIMD lanes, but GMP inverts one lane at a time. That takes back much of the
            gain on a random exponent, most at 1024 bits.""",
            """The abstract calls 17,713 and 89,043 rates at 2048 bits. The introduction and Table 4 show that they are
            at 1024.""",
            "The paper describes its best case as having the fewest zeros. It has the fewest ones.",
            """CMM-SDR as printed has no answer for a base that shares a factor with the modulus, since D then has no
            inverse. The library runs such an item again by the conventional method.""",
            """The paper prices a Montgomery squaring of n limbs at n² + 2n + 2 products. It takes about
            1.5(n² + n).""",
        ),
    )


def _digit_counts(lab: Lab, bits: int, exponent: str) -> list[tuple[float, float]]:
    """Non-zeros and zeros, for each method. As in the paper, signed digits fill one place more than the bits."""
    methods = (CONVENTIONAL, CMM_SDR)
    if exponent == "average":
        plans = lab.plans_for_random_exponents(methods, bits)
        weights = [fmean(sum(map(abs, plan["digits"])) for plan in plans[method]) for method in methods]
    else:
        number = 2 ** (bits - 1) if exponent == "best" else 2**bits - 1
        weights = [sum(map(abs, plan["digits"])) for plan in lab.plans(methods, number)]
    return [(weight, places - weight) for weight, places in zip(weights, (bits, bits + 1), strict=True)]


def _digits(ours: Experiments) -> Section:
    rows: list[list[Cell]] = []
    claims = []
    for number, (exponent, by_size) in enumerate(paper.DIGITS.items(), 1):
        ratios, differences = {}, {}
        for bits in ours.sizes:
            counted = _digit_counts(ours.lab, bits, exponent)
            for method, theirs, mine in zip((CONVENTIONAL, CMM_SDR), by_size[bits], counted, strict=True):
                label = f"{METHOD_NAMES[method]} at {bits}"
                ratios[label] = mine[0] / theirs[0]
                differences[label] = abs(mine[0] - theirs[0]) + abs(mine[1] - theirs[1])
                cells = (theirs[0], mine[0], ratios[label], theirs[1], mine[1])
                rows.append([f"{number}: {exponent}", str(bits), METHOD_NAMES[method], *cells])
        text = f"Table {number}'s counts"
        if exponent == "average":
            claims.append(Claim(text, "our non-zeros over the paper's", near(1, 10), ratios))
        else:
            claims.append(Claim(text, "digits of difference", exactly(0), differences))
    return Section(
        "Tables 1 to 3: digits",
        f"""Signed digits are counted over k + 1 places, as in the paper. Our average is the mean of
        {ours.lab.scale.random_exponents} random exponents, and the paper's is one exponent.""",
        [Table(("Table", "Bits", "Method", "Non-zeros: paper", "Ours", "Ratio", "Zeros: paper", "Ours"), rows)],
        claims,
        remarks=(
            "Table 2 has one zero too many: 2^k - 1 becomes a 1, then k - 1 zeros, then -1.",
            """Table 3's 7 and 16 cannot be right. About a third of a random non-adjacent form is non-zero, which also
            fits the paper's own gain of 12%: 1.5k steps against 1.33k.""",
        ),
    )


def _ntru(ours: Experiments) -> Section:
    bits = ours.sizes[-1]
    rsa = f"RSA-{bits}, best exponent"
    published = {rsa: paper.POWERS.get((bits, "best", CONVENTIONAL))}
    rates = {rsa: {place: ours.powers(place, bits, "best", CONVENTIONAL) for place in PLACES}}
    for method in NTRU_TRIALS:
        published[f"NTRU, {method}"] = paper.NTRU.get(method)
        rates[f"NTRU, {method}"] = {place: ours.ntru(place, method) for place in PLACES}

    claims = []
    for place in PLACES:
        naive, sparse = ours.ntru(place, "naive"), ours.ntru(place, "sparse")
        over_rsa = {"": naive / rates[rsa][place]} if bits == 2048 else {}
        claims += [
            Claim("Sparse NTRU beats naive", f"{place}, ratio of the rates", above(1, 10), {"": sparse / naive}),
            Claim("It does so 2.0 to 3.8 times", f"{place}, the same", between(2, 3.8, 10), {"": sparse / naive}),
            Claim(
                "Naive NTRU is 38 times RSA-2048 or more", f"{place}, ratio of the rates", at_least(38, 10), over_rsa
            ),
        ]
    series: dict[str, list[Figure | float]] = {
        card: [pair[i] if pair else Figure(absence="no figure") for pair in published.values()]
        for i, card in enumerate(RATE_COLUMNS[:2])
    }
    series |= {f"our {place}": [each[place] for each in rates.values()] for place in reversed(PLACES)}
    rows = [[name, *_rate_cells(published[name], *rates[name].values())] for name in rates]
    return Section(
        "Figure 4 and Table 4: NTRU encryptions a second",
        f"""N is 401, q is 2048, and r has 101 non-zeros and is drawn beforehand. A batch is {NTRU_BATCH} encryptions,
        which on the GPU are as many blocks of 401 threads, by kernel time. The best path is the constant-time product,
        and gets {ours.lab.scale.gpu_ntru_best:,} encryptions on the GPU. The CPU is one core.""",
        [Table(("Operation", *RATE_COLUMNS), rows)],
        claims,
        Plot("wong-ntru", "", "per second", [Panel("", list(rates), series)], bars=True, logarithmic=True),
        (
            """The paper sets NTRU's public operation against a power as long as RSA's private one. RSA encryption
            with 65537 takes 17 steps, not 2,047.""",
            "The sparse method's addresses and time show r, so it is for study only.",
        ),
    )


def chapter(lab: Lab) -> Chapter:
    ours = Experiments(lab)
    ours.run()
    return Chapter(
        "Wong, Goi, Lee and Phan (2017)",
        f"""*Performance Evaluation of RSA and NTRU over GPU with Maxwell and Pascal Architecture.* Its claims are about
        GPUs; each is also tested on the CPU. Rounds: {lab.scale.wong_rounds}.""",
        [_powers(ours), _digits(ours), _ntru(ours)],
    )

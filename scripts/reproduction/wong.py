"""Wong, Goi, Lee and Phan (2017): CMM-SDR and NTRU on a GPU."""

from collections.abc import Callable, Mapping
from statistics import fmean

from .cases import Case, Engine, Series, power
from .claims import Bounds, Claim, above, at_least, at_most, exactly, near
from .document import Cell, Chapter, Panel, Plot, Section, Table
from .figure import UNPUBLISHED, Figure, ratio
from .lab import Lab
from .published import wong as paper
from .scale import Scale

EXPONENTS = ("best", "average", "worst")
CONVENTIONAL, CMM_SDR, BEST_PATH = "binary-rtl", "cmm-sdr", "fixed-window"
METHOD_NAMES = {CONVENTIONAL: "conventional", CMM_SDR: "CMM-SDR", BEST_PATH: "best path"}
NTRU_TRIALS = {"naive": "-naive", "sparse": "-sparse", "best path": ""}
PLACES = ("GPU", "CPU")
RATE_COLUMNS = ("GTX 960M", "GTX 1080", "Our GPU", "Over GTX 1080", "Our CPU", "Over GTX 1080")
NTRU_BATCH = 128


def _power_case(scale: Scale, place: str, bits: int, exponent: str, method: str) -> Case:
    if place == "CPU":
        return power(bits, exponent, method, Engine.SIMD, scale.wong_cpu_powers)
    engine = Engine.GPU if method == BEST_PATH else Engine.GPU_BLOCKS_OF_256
    return power(bits, exponent, method, engine, scale.gpu_powers)


def _ntru_case(scale: Scale, place: str, method: str) -> Case:
    items = scale.gpu_ntru_best if (place, method) == ("GPU", "best path") else NTRU_BATCH
    return Case(f"ntru/ntru401-encrypt{NTRU_TRIALS[method]}", Engine.GPU if place == "GPU" else Engine.SIMD, items)


def series(scale: Scale, _threads: int) -> list[Series]:
    groups = []
    for place in PLACES:
        for bits in scale.sizes(paper.SIZES):
            for exponent in EXPONENTS:
                cases = [_power_case(scale, place, bits, exponent, method) for method in METHOD_NAMES]
                groups.append([*cases, *(cases[0].controls() if exponent == "average" else ())])
        cases = [_ntru_case(scale, place, method) for method in NTRU_TRIALS]
        groups.append([*cases, *cases[0].controls()])
    return [Series(groups, scale.wong_rounds)]


class Experiments:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.sizes = lab.scale.sizes(paper.SIZES)
        self.rows = [
            (bits, exponent, method) for bits in self.sizes for exponent in EXPONENTS for method in METHOD_NAMES
        ]

    def powers(self, place: str, bits: int, exponent: str, method: str) -> Figure:
        return self.lab.per_second(_power_case(self.lab.scale, place, bits, exponent, method), kernel_only=True)

    def ntru(self, place: str, method: str) -> Figure:
        return self.lab.per_second(_ntru_case(self.lab.scale, place, method), kernel_only=True)

    def gain(self, place: str, bits: int, exponent: str) -> Figure:
        return self.powers(place, bits, exponent, CMM_SDR) / self.powers(place, bits, exponent, CONVENTIONAL)

    def gain_in_steps(self, bits: int, exponent: str) -> float:
        cases = (_power_case(self.lab.scale, "CPU", bits, exponent, method) for method in (CONVENTIONAL, CMM_SDR))
        steps = [self.lab.count(case, "steps") for case in cases]
        return steps[0] / steps[1]


def _rate_cells(published: tuple[int, int] | None, gpu: Figure, cpu: Figure) -> list[Cell]:
    if published is None:
        return ["", "", gpu, "", cpu, ""]
    return [*published, gpu, ratio(gpu, published[1]), cpu, ratio(cpu, published[1])]


def _gpu_claim(
    text: str, quantity: str, bounds: Bounds, cases: Callable[[str], Mapping[str, Figure]]
) -> tuple[Claim, Claim]:
    """The claim, and its analogue on the CPU."""
    return Claim(text, quantity, bounds, cases("GPU")), Claim(text, quantity, bounds, cases("CPU"))


def _finding(subject: str, gpu: Claim, cpu: Claim) -> str:
    return f"{subject} {gpu.predicate}{gpu.measured(': ours is {} times')}.{cpu.measured(' The CPU gives {} times.')}"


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

    def gains(exponent: str) -> Callable[[str], dict[str, Figure]]:
        return lambda place: {str(bits): ours.gain(place, bits, exponent) for bits in ours.sizes}

    quantity = "CMM-SDR's rate over the conventional"
    best = _gpu_claim("CMM-SDR gains nothing on the best exponent", quantity, at_most(1, 2), gains("best"))
    average = _gpu_claim("CMM-SDR gains about 12% on a random exponent", quantity, at_least(1.12, 5), gains("average"))
    worst = _gpu_claim("CMM-SDR gains about 50% on the worst exponent", quantity, at_least(1.5, 10), gains("worst"))
    claims, analogues = zip(best, average, worst, strict=True)
    cards = {f"{bits} {exponent}": new / old for (bits, exponent, _), (old, new) in paper.POWERS.items()}
    panels = [
        Panel(
            f"{bits} bits",
            EXPONENTS,
            {
                "claimed": [UNPUBLISHED, 1.12, 1.5],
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
        [*claims, Claim("The GTX 1080 is 3.5 to 4.2 times the 960M", "the paper's own rates", at_least(3.5, 5), cards)],
        Plot("wong-cmm-sdr", f"{quantity} method's", "exponent", "speed-up", panels, bars=True),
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
            "The paper's own rates put the GTX 1080 at about 5 times the 960M, which is above the range that it states.",
        ),
        analogues,
        [
            _finding("Wong's gain of 12% by signed digits for a random exponent", *average),
            _finding("Wong's gain of 50% for an exponent of all ones", *worst),
        ],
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
            for name in (METHOD_NAMES[CONVENTIONAL], METHOD_NAMES[CMM_SDR]):
                cases = {str(bits): ratios[f"{name} at {bits}"] for bits in ours.sizes}
                claims.append(Claim(f"{text}, {name}", "our non-zeros over the paper's", near(1, 10), cases))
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
        findings=[
            f"""Wong's count of non-zero signed digits in a random exponent {claims[-1].predicate}:
            {claims[-1].measured("we count {} times as many")}."""
        ],
    )


def _ntru(ours: Experiments) -> Section:
    bits = ours.sizes[-1]
    rsa = f"RSA-{bits}, best exponent"
    published = {rsa: paper.POWERS.get((bits, "best", CONVENTIONAL))}
    rates = {rsa: {place: ours.powers(place, bits, "best", CONVENTIONAL) for place in PLACES}}
    for method in NTRU_TRIALS:
        published[f"NTRU, {method}"] = paper.NTRU.get(method)
        rates[f"NTRU, {method}"] = {place: ours.ntru(place, method) for place in PLACES}

    def over_naive(place: str) -> dict[str, Figure]:
        return {"": ours.ntru(place, "sparse") / ours.ntru(place, "naive")}

    def over_rsa(place: str) -> dict[str, Figure]:
        return {"": ours.ntru(place, "naive") / rates[rsa][place]} if bits == 2048 else {}

    quantity = "ratio of the rates"
    pairs = [
        _gpu_claim("Sparse NTRU beats naive", quantity, above(1, 10), over_naive),
        _gpu_claim("It does so 2.0 to 3.8 times", quantity, at_least(2, 10), over_naive),
        _gpu_claim("Naive NTRU is 38.1 times RSA-2048 (GTX 1080)", quantity, at_least(38.1, 10), over_rsa),
        _gpu_claim("Naive NTRU is 62.5 times RSA-2048 (GTX 960M)", quantity, at_least(62.5, 10), over_rsa),
    ]
    claims, analogues = zip(*pairs, strict=True)
    stated = zip(
        RATE_COLUMNS[:2], paper.NTRU["naive"], paper.POWERS[2048, "best", CONVENTIONAL], (62.5, 38.1), strict=True
    )
    follows = Claim(
        "62.5 and 38.1 follow from the paper's rates",
        "their ratio over the stated one",
        near(1, 0.2),
        {card: ntru / powers / factor for card, ntru, powers, factor in stated},
    )
    bars: dict[str, list[Figure | float]] = {
        card: [pair[i] if pair else UNPUBLISHED for pair in published.values()]
        for i, card in enumerate(RATE_COLUMNS[:2])
    }
    bars |= {f"our {place}": [each[place] for each in rates.values()] for place in reversed(PLACES)}
    rows = [[name, *_rate_cells(published[name], *rates[name].values())] for name in rates]
    return Section(
        "Figure 4 and Table 4: NTRU encryptions a second",
        f"""N is 401, q is 2048, and r has 101 non-zeros and is drawn beforehand. A batch is {NTRU_BATCH} encryptions,
        which on the GPU are as many blocks of 401 threads, by kernel time. The best path is the constant-time product,
        and gets {ours.lab.scale.gpu_ntru_best:,} encryptions on the GPU. The CPU is one core.""",
        [Table(("Operation", *RATE_COLUMNS), rows)],
        [*claims, follows],
        Plot(
            "wong-ntru",
            "Rates of RSA powers and of NTRU encryptions",
            "",
            "operations a second",
            [Panel("", list(rates), bars)],
            bars=True,
            logarithmic=True,
        ),
        (
            """The paper sets NTRU's public operation against a power as long as RSA's private one. RSA encryption
            with 65537 takes 17 steps, not 2,047.""",
            "The sparse method's addresses and time show r, so it is for study only.",
        ),
        analogues,
        [_finding("Wong's lead of 62.5 times for NTRU over a 2048-bit power", *pairs[-1])],
    )


def chapter(lab: Lab) -> Chapter:
    ours = Experiments(lab)
    return Chapter(
        "Wong, Goi, Lee and Phan (2017)",
        f"""*Performance Evaluation of RSA and NTRU over GPU with Maxwell and Pascal Architecture.* Its claims are about
        GPUs. Rounds: {lab.scale.wong_rounds}.""",
        [_powers(ours), _digits(ours), _ntru(ours)],
    )

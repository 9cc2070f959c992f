"""Younis, Fadhil and Jawad (2016): RSA with and without the CRT, sequential, on all cores and on a GPU."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from .cases import Case, Engine, Series
from .claims import Claim, above, at_least
from .document import Cell, Chapter, Panel, Plot, Section, Table
from .figure import Figure, least, ratio
from .lab import Lab
from .published import younis as paper
from .scale import Scale

ENCRYPT, PLAIN, CRT = "encrypt", "decrypt-no-crt", "decrypt"
OPERATIONS = {ENCRYPT: "encrypt", PLAIN: "decrypt", CRT: "decrypt, CRT"}
SEQUENTIAL, MULTI_CORE, GPU, BEST_PATH = Engine.SCALAR, Engine.SCALAR_THREADS, Engine.GPU, Engine.SIMD_THREADS
PLATFORMS = {SEQUENTIAL: "sequential", MULTI_CORE: "multi-core", GPU: "GPU"}
ENGINES = (*PLATFORMS, BEST_PATH)
SPEED_UPS = (
    *((operation, engine) for operation in (ENCRYPT, PLAIN) for engine in (MULTI_CORE, GPU)),
    *((CRT, engine) for engine in PLATFORMS),
)
GAIN = above(1, 5)
PAPERS_THREADS = 8
LARGEST_CONTROL = 2048  # bits

Measure = Callable[[int, str, Engine], Figure]
Published = Mapping[int, Sequence[float]]


def batch_size(scale: Scale, threads: int, bits: int, operation: str, engine: Engine) -> int:
    """The paper's batch, or as much of it as fits the scale's work and still keeps every thread and lane busy."""
    if engine.is_gpu or scale.younis_cpu_work is None:
        return scale.younis_messages
    threads = 1 if engine is SEQUENTIAL else threads
    lanes, speed = (8, 4) if engine is BEST_PATH else (2, 1)
    work = (bits / 1024) ** 3 * {ENCRYPT: 17 / bits, PLAIN: 1, CRT: 1 / 4}[operation]
    return min(scale.younis_messages, threads * lanes * max(1, int(scale.younis_cpu_work * speed / work / lanes)))


def series(scale: Scale, threads: int) -> list[Series]:
    def groups(items: Callable[[int, str, Engine], int]) -> Iterator[list[Case]]:
        for bits in scale.sizes(paper.SIZES):
            cases = [Case(f"rsa/{bits}/{op}", each, items(bits, op, each)) for op in OPERATIONS for each in ENGINES]
            controlled = [case for case in cases if case.work.endswith(CRT) and case.engine in PLATFORMS]
            yield cases + [each for case in controlled if bits <= LARGEST_CONTROL for each in case.controls()]

    return [
        Series(list(groups(lambda *_: 1)), scale.younis_latency_rounds),
        Series(list(groups(partial(batch_size, scale, threads))), scale.younis_batch_rounds),
    ]


class Experiments:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.sizes = lab.scale.sizes(paper.SIZES)
        self.rows = [(bits, operation) for bits in self.sizes for operation in OPERATIONS]

    def one(self, bits: int, operation: str, engine: Engine) -> Case:
        return Case(f"rsa/{bits}/{operation}", engine, 1)

    def batch(self, bits: int, operation: str, engine: Engine) -> Case:
        return Case(
            f"rsa/{bits}/{operation}", engine, batch_size(self.lab.scale, self.lab.threads, bits, operation, engine)
        )

    def latency(self, bits: int, operation: str, engine: Engine) -> Figure:
        return self.lab.milliseconds(self.one(bits, operation, engine))

    def speed_up(self, bits: int, operation: str, engine: Engine) -> Figure:
        return self.latency(bits, PLAIN if operation == CRT else operation, SEQUENTIAL) / self.latency(
            bits, operation, engine
        )

    def batch_ms(self, bits: int, operation: str, engine: Engine) -> Figure:
        return self.lab.milliseconds(self.batch(bits, operation, engine)) * self.lab.scale.younis_messages

    def rate(self, bits: int, operation: str, engine: Engine) -> Figure:
        return self.lab.per_second(self.batch(bits, operation, engine))

    def on_all_cores(self, claim: Claim) -> tuple[Claim, list[Claim]]:
        """A claim about the paper's threads and, if there are fewer here, its analogue."""
        threads = self.lab.threads
        if threads >= PAPERS_THREADS:
            return claim, []
        untested = replace(claim, cases={"": Figure(absence=f"{PAPERS_THREADS} threads needed, {threads} here")})
        return untested, [replace(claim, quantity=f"{claim.quantity}, threads: {threads}")]

    def by_row(self, figure: Callable[[int, str], Figure], *operations: str) -> dict[str, Figure]:
        return {f"{OPERATIONS[op]} at {bits}": figure(bits, op) for bits, op in self.rows if op in operations}


def _published(table: Published, bits: int, operation: str, engine: Engine) -> float:
    return table[bits][3 * list(PLATFORMS).index(engine) + list(OPERATIONS).index(operation)]


def _table(ours: Experiments, table: Published, measure: Measure) -> Table:
    rows = []
    for bits, operation in ours.rows:
        row: list[Cell] = [str(bits), OPERATIONS[operation]]
        for engine in PLATFORMS:
            theirs, figure = _published(table, bits, operation, engine), measure(bits, operation, engine)
            row += [theirs, figure, "" if figure.absence else ratio(figure, theirs)]
        rows.append([*row, measure(bits, operation, BEST_PATH)])
    columns = [column for name in ("Sequential", "Multi-core", "GPU") for column in (f"{name}: paper", "Ours", "Ratio")]
    return Table(["Bits", "Operation", *columns, "Best path"], rows)


def _plot(ours: Experiments, name: str, caption: str, unit: str, table: Published, measure: Measure) -> Plot:
    panels = []
    for operation, title in OPERATIONS.items():
        lines: dict[str, Sequence[Figure | float]] = {}
        for engine, platform in PLATFORMS.items():
            lines[f"{platform}, paper"] = [_published(table, bits, operation, engine) for bits in ours.sizes]
            lines[f"{platform}, ours"] = [measure(bits, operation, engine) for bits in ours.sizes]
        lines["best path, ours"] = [measure(bits, operation, BEST_PATH) for bits in ours.sizes]
        panels.append(Panel(title, ours.sizes, lines))
    return Plot(name, caption, "key size in bits", unit, panels, logarithmic=True)


def _latency(ours: Experiments) -> Section:
    def over_gpu(bits: int, operation: str) -> Figure:
        on_cpu = least(ours.latency(bits, operation, engine) for engine in (SEQUENTIAL, MULTI_CORE))
        on_gpu = ours.latency(bits, operation, GPU)
        return on_gpu if on_gpu.absence else on_cpu / on_gpu

    slower = ours.by_row(
        lambda bits, op: ours.latency(bits, op, SEQUENTIAL) / ours.latency(bits, ENCRYPT, SEQUENTIAL), PLAIN, CRT
    )
    long_keys = {str(bits): over_gpu(bits, ENCRYPT) for bits in ours.sizes if bits >= 3072}
    quantity = "the faster CPU time over the GPU's"
    return Section(
        "Table 2: milliseconds for one message",
        "",
        [_table(ours, paper.TABLE_2_MS, ours.latency)],
        [
            Claim("Decryption takes longer than encryption", "ratio of the sequential times", GAIN, slower),
            Claim("The GPU decrypts fastest at every size", quantity, GAIN, ours.by_row(over_gpu, PLAIN, CRT)),
            Claim("The GPU encrypts fastest from 3072 bits on", quantity, GAIN, long_keys),
        ],
        _plot(ours, "younis-latency", "Time for one RSA message", "ms for one message", paper.TABLE_2_MS, ours.latency),
    )


def _speed_ups(ours: Experiments) -> Section:
    rows: list[list[Cell]] = []
    for bits in ours.sizes:
        for (operation, engine), theirs in zip(SPEED_UPS, paper.TABLE_3[bits], strict=True):
            figure = ours.speed_up(bits, operation, engine)
            rows.append([str(bits), OPERATIONS[operation], PLATFORMS[engine], theirs, figure, ratio(figure, theirs)])

    def at_8192(text: str, claimed: float, operation: str, engine: Engine) -> Claim:
        cases = {"": ours.speed_up(8192, operation, engine)} if 8192 in ours.sizes else {}
        return Claim(f"At 8192 bits, {text} {claimed:g} times", "speed-up", at_least(claimed, 25), cases)

    by_crt = {str(bits): ours.speed_up(bits, CRT, SEQUENTIAL) for bits in ours.sizes}
    crt = at_8192("the CRT alone gains", 14, CRT, SEQUENTIAL)
    cores, fewer_cores = ours.on_all_cores(at_8192("eight threads gain", 6, PLAIN, MULTI_CORE))
    cores_crt, fewer_cores_crt = ours.on_all_cores(at_8192("eight threads with the CRT gain", 119, CRT, MULTI_CORE))
    gpu = at_8192("the GPU gains", 23, PLAIN, GPU)
    gpu_crt = at_8192("the GPU with the CRT gains", 433, CRT, GPU)
    ours_is = ": ours is {} times"
    return Section(
        "Table 3: speed-ups for one message",
        "Each is over the sequential time, and for decryption over that without the CRT.",
        [Table(("Bits", "Operation", "Platform", "Paper", "Ours", "Ratio"), rows)],
        [
            Claim("The CRT gains at every size", "sequential speed-up", GAIN, by_crt),
            crt,
            cores,
            cores_crt,
            gpu,
            gpu_crt,
        ],
        remarks=(
            """The CRT replaces a power by two of half the size, each an eighth of the work, so it gains about 4. The
            paper's 14, and the 119 and 433 that contain it, are not to be expected from a sound baseline.""",
            """One power is a chain of steps that wait for each other, so the library leaves a single message on one
            thread, and more cores gain nothing. The paper too describes a whole power for each thread.""",
            "Step 4 of the paper's section 3.2 needs the inverse of p mod q, not that of q.",
        ),
        analogues=fewer_cores + fewer_cores_crt,
        findings=[
            f"""Younis's gain of 14 times by the CRT at 8192 bits {crt.predicate}{crt.measured(ours_is)}. Counting
            the work gives about 4.""",
            f"Younis's gain of 6 times by eight threads, for one message, {cores.predicate}{cores.measured(ours_is)}."
            + "".join(each.measured(" This machine's threads give {} times.") for each in fewer_cores),
            f"Younis's gain of 433 times by a GPU with the CRT {gpu_crt.predicate}{gpu_crt.measured(ours_is)}.",
        ],
    )


def _shortened_batches(ours: Experiments) -> list[Table]:
    rows: list[list[Cell]] = []
    for bits, operation in ours.rows:
        items = [ours.batch(bits, operation, engine).items for engine in (SEQUENTIAL, MULTI_CORE, BEST_PATH)]
        if min(items) < ours.lab.scale.younis_messages:
            rows.append([str(bits), OPERATIONS[operation], *items])
    return [Table(("Bits", "Operation", "Messages run: sequential", "Multi-core", "Best path"), rows)] if rows else []


def _batch_times(ours: Experiments) -> Section:
    def gain(faster: Engine, slower: Engine) -> dict[str, Figure]:
        return ours.by_row(lambda bits, op: ours.rate(bits, op, faster) / ours.rate(bits, op, slower), *OPERATIONS)

    messages = ours.lab.scale.younis_messages
    shortened = _shortened_batches(ours)
    cores, fewer_cores = ours.on_all_cores(
        Claim("Eight threads beat one", "ratio of the rates", GAIN, gain(MULTI_CORE, SEQUENTIAL))
    )
    gpu = Claim("The GPU beats eight threads", "ratio of the rates", GAIN, gain(GPU, MULTI_CORE))
    gpu, gpu_over_fewer = (gpu, []) if gpu.absence else ours.on_all_cores(gpu)
    return Section(
        f"Table 4: milliseconds for {messages} messages",
        f"""Where {messages} messages would take long on the CPU, fewer ran and the time is scaled up: the second table
        lists those. The GPU always runs them all, and so does the CPU with `--full`."""
        if shortened
        else "",
        [_table(ours, paper.TABLE_4_MS, ours.batch_ms), *shortened],
        [cores, gpu],
        remarks=(
            """The paper's Tables 2 and 4 disagree. At 8192 bits, one sequential decryption without the CRT takes 28.6 s
            in the first, and 600 take 686 s in the second.""",
            """Sequential decryption with the CRT takes 20,459 ms at both 2048 and 3072 bits in the paper (20458.8 and
            20458.79), though the work more than triples. One is probably a copy of the other. Table 5 repeats it as 29
            messages a second.""",
        ),
        analogues=fewer_cores + gpu_over_fewer,
    )


def _throughput(ours: Experiments) -> Section:
    claims, analogues = [], []
    for engine, platform in PLATFORMS.items():
        by_crt = {str(bits): ours.rate(bits, CRT, engine) / ours.rate(bits, PLAIN, engine) for bits in ours.sizes}
        claim = Claim("The CRT raises throughput", f"{platform}, ratio of the rates", GAIN, by_crt)
        claim, fewer_cores = ours.on_all_cores(claim) if engine is MULTI_CORE else (claim, [])
        claims.append(claim)
        analogues += fewer_cores
    falls = {
        f"{name} at {larger}": ours.rate(smaller, operation, SEQUENTIAL) / ours.rate(larger, operation, SEQUENTIAL)
        for smaller, larger in pairwise(ours.sizes)
        for operation, name in OPERATIONS.items()
    }
    claims.append(Claim("Throughput falls as keys grow", "sequential, a size's rate over the next's", GAIN, falls))
    return Section(
        "Table 5: messages a second",
        "From the same runs as Table 4.",
        [_table(ours, paper.TABLE_5_PER_SECOND, ours.rate)],
        claims,
        _plot(
            ours,
            "younis-throughput",
            "RSA throughput in a batch",
            "messages a second",
            paper.TABLE_5_PER_SECOND,
            ours.rate,
        ),
        analogues=analogues,
    )


def chapter(lab: Lab) -> Chapter:
    ours = Experiments(lab)
    scale = lab.scale
    return Chapter(
        "Younis, Fadhil and Jawad (2016)",
        f"""*Acceleration of the RSA Processes based on Parallel Decomposition and Chinese Reminder Theorem.*
        The paper runs C# on a Core i7-2670QM with 8 threads and a GeForce GT 630M. Messages are one byte shorter than
        the modulus, with no padding; we take e = 65537. Our sequential is the `reference` back end, multi-core is the
        same arithmetic on all threads (here {lab.threads}), and the best path adds SIMD to that. GPU times
        are of the whole call, with its copies. All our decryptions take constant time and check their result with
        the public key. Rounds: {scale.younis_latency_rounds} for one message, and
        {scale.younis_batch_rounds} for a batch.""",
        [_latency(ours), _speed_ups(ours), _batch_times(ours), _throughput(ours)],
    )

"""Made-up times on made-up machines. The counts come from the real tool."""

from dataclasses import replace
from functools import cache

from reproduction import markdown
from reproduction.arguments import build_folder
from reproduction.cases import Case
from reproduction.papers import PAPERS
from reproduction.programs import BuiltPrograms
from reproduction.run import measure, open_lab
from reproduction.samples import Sample
from reproduction.scale import DEFAULT

ALL_SIZES = replace(DEFAULT, random_exponents=1, wong_rounds=2, guner_rounds=2)


@cache
def _tool(arguments, text):
    return BuiltPrograms(build_folder() / "bin").tool(arguments, text)


def tool(arguments, text):
    return _tool(tuple(arguments), text)


class MadeUpPrograms:
    """An item takes `item_ms(name)` of a thread's time, and a share of that in a kernel."""

    def __init__(self, gpu=None, item_ms=lambda name: 1.0, kernel_share=0.5, wall_share=1, threads=8, wrong=0):
        self.gpu, self.item_ms, self.kernel_share = gpu, item_ms, kernel_share
        self.wall_share, self.threads, self.wrong = wall_share, threads, wrong
        self.names = []

    def context(self):
        gpu = {"gpu": self.gpu} if self.gpu else {"gpu_problem": "no driver"}
        return {"cpu_path": "avx2", "threads": str(self.threads)} | gpu

    def run_cases(self, names, least_seconds):
        self.names += names
        return [self.sample(Case.named(name)) for name in names]

    def sample(self, case):
        ms = self.item_ms(case.name) * case.items
        counts = {"steps": 100}
        if case.kind == "unified":
            words = int(case.work.rsplit("/", 1)[1])
            counts = {
                "modelled_cycles": (2 * words + 4) * words + 1,
                "wrong_products": self.wrong * ("binary" in case.work),
            }
        kernel_ms = ms * self.kernel_share if case.engine.is_gpu else None
        return Sample(case, case.items, 1, self.wall_share * ms, ms, kernel_ms, counts)


def report_of(programs, papers, scale=ALL_SIZES):
    run = measure(programs, papers, scale, "command")
    lab = open_lab(tool, run, None)
    chapters = [PAPERS[paper].chapter(lab) for paper in papers]
    return run, chapters, markdown.render(chapters, lab, run, None)

"""Whole reports, from made-up times on made-up machines. The counts come from the real tool."""

import json
from dataclasses import replace

import pytest
from reproduction import guner, markdown, orourke, raw, wong, younis
from reproduction.arguments import build_folder
from reproduction.claims import Outcome
from reproduction.lab import Case, Engine, Lab
from reproduction.programs import BuiltPrograms, ProgramError, Sample
from reproduction.scale import DEFAULT, FULL, TINY

ALL_SIZES = replace(DEFAULT, random_exponents=1, wong_rounds=2, guner_rounds=2)


class MadeUpPrograms(BuiltPrograms):
    """An item takes `item_ms(name)` of a thread's time, and a share of that in a kernel."""

    def __init__(self, gpu=None, item_ms=lambda name: 1.0, kernel_share=0.5, wall_share=1):
        super().__init__(build_folder() / "bin")
        self.gpu, self.item_ms, self.kernel_share = gpu, item_ms, kernel_share
        self.wall_share = wall_share
        self.names = []

    def context(self):
        return {"cpu_path": "avx2", "threads": "4"} | ({"gpu": self.gpu} if self.gpu else {"gpu_problem": "no driver"})

    def run_cases(self, names, least_seconds):
        self.names += names
        samples = []
        for name in names:
            ms = self.item_ms(name) * int(name.rsplit("/", 1)[1])
            kernel_ms = ms * self.kernel_share if "/cuda" in name and self.kernel_share else None
            samples.append(Sample(name, 1, wall_ms=self.wall_share * ms, thread_ms=ms, kernel_ms=kernel_ms, steps=100))
        return samples

    def run_unified_multiplier(self, rounds, least_seconds):
        designs = ["prime-field/128", "binary-field/20", "ntru/503", *(f"ntru/{n}" for n in orourke.paper.TABLE_2)]
        words = {design: int(design.split("/")[1]) for design in designs}
        return [Sample(f"unified/{name}", 1, 1, 1, modelled_cycles=(2 * n + 4) * n + 1) for name, n in words.items()]


def report_of(programs, papers, scale=ALL_SIZES):
    lab = Lab(programs, scale)
    chapters = [paper.chapter(lab) for paper in papers]
    return lab, chapters, markdown.render(chapters, lab, "command", "date", 1)


def claim_of(chapter, text, quantity=""):
    (found,) = (claim for claim in chapter.claims if text in claim.text and claim.quantity.startswith(quantity))
    return found


def test_a_gpu_fills_every_cell_with_the_papers_set_up():
    programs = MadeUpPrograms("A Card")
    lab, chapters, text = report_of(programs, (wong, guner, younis, orourke))
    assert sum(len(each) for name, each in lab.samples.items() if "unified" not in name) == len(programs.names)
    open_claims = [claim for each in chapters for claim in each.claims if claim.outcome is Outcome.NOT_MEASURED]
    assert [claim.quantity for claim in open_claims] == ["needs the cell library"]
    assert text.count("not measured") == 1
    assert {
        "power/2048/worst/cmm-sdr/cuda-256/32000",
        "ntru/ntru401-encrypt-sparse/cuda/128",
        "rsa/8192/decrypt-no-crt/cuda/600",
    } <= set(programs.names)
    # Half a millisecond in the kernel, and one of the thread's time.
    assert "| 1024 | best | conventional |  |  | 2,000 ±0% |  | 1,000 ±0% |  |" in text


def test_without_a_gpu_only_its_cells_are_open():
    programs = MadeUpPrograms()
    _, (chapter,), text = report_of(programs, (wong,))
    assert not any("cuda" in name for name in programs.names)
    assert "| GPU | none: no driver |" in text
    for claim in chapter.claims:
        assert (claim.outcome is Outcome.NOT_MEASURED) == claim.quantity.startswith("GPU")


@pytest.mark.parametrize(("name", "kernel_share"), [("H100 (emulated)", 0.5), ("A Card", 1e9)])
def test_an_emulator_never_passes_for_a_gpu(name, kernel_share, tmp_path):
    programs = MadeUpPrograms(name, lambda case: 7.77 if "/cuda" in case else 1, kernel_share)
    lab, chapters, text = report_of(programs, (wong, younis), TINY)
    assert any("cuda" in name for name in programs.names)
    assert "**EMULATED**" in text
    assert claim_of(chapters[0], "12%", "GPU").verdict == "not measured (emulated)"
    assert claim_of(chapters[1], "The GPU beats").verdict == "not measured (emulated)"

    raw.write_times(tmp_path / "times.csv", lab)
    raw.write_figures(tmp_path / "figures.json", chapters, lab)
    assert "cuda" not in (tmp_path / "times.csv").read_text()
    figures = json.loads((tmp_path / "figures.json").read_text())
    assert figures["machine"]["gpu_is_emulated"]
    table = figures["papers"][0]["sections"][0]["tables"][0]
    assert {row[table["columns"].index("Our GPU")] for row in table["rows"]} == {None}


def test_an_emulator_is_spared_the_papers_batches():
    programs = MadeUpPrograms("H100 (emulated)")
    _, _, text = report_of(programs, (wong,))
    assert not any("cuda" in name for name in programs.names)
    assert "**EMULATED**" in text


@pytest.mark.parametrize(("wall_share", "verdict"), [(1.05, "holds"), (2, "not measured (busy machine)")])
def test_a_busy_machine_gives_no_verdict_on_all_cores(wall_share, verdict):
    programs = MadeUpPrograms(item_ms=lambda name: 0.25 if "threads" in name else 1, wall_share=wall_share)
    lab, (chapter,), text = report_of(programs, (younis,), TINY)
    assert claim_of(chapter, "All cores beat one").verdict == verdict
    assert ("**BUSY**" in text) == (wall_share == 2)
    ms = [
        lab.milliseconds(Case("rsa/768/decrypt", engine, 1)).median for engine in (Engine.SCALAR, Engine.SCALAR_THREADS)
    ]
    assert ms == [1, 0.25 * wall_share]


def test_a_gpu_case_that_ran_no_kernel_is_an_error():
    with pytest.raises(ProgramError, match="ran no kernel"):
        report_of(MadeUpPrograms("A Card", kernel_share=None), (wong,), TINY)


@pytest.mark.parametrize(("gain", "outcome"), [(1.12, Outcome.HOLDS), (1.0, Outcome.FAILS), (1.3, Outcome.FAILS)])
def test_wongs_verdict_follows_the_times(gain, outcome):
    _, (chapter,), _ = report_of(MadeUpPrograms(item_ms=lambda name: 1 / gain if "cmm" in name else 1), (wong,), TINY)
    assert claim_of(chapter, "12%", "CPU").outcome is outcome


@pytest.mark.parametrize(("share", "saves", "is_best"), [(0.7, True, True), (0.85, False, True), (1.1, False, False)])
def test_guners_verdicts_follow_the_times(share, saves, is_best):
    programs = MadeUpPrograms(item_ms=lambda name: share if "/m-ary:32/" in name else 1)
    _, (chapter,), _ = report_of(programs, (guner,), TINY)
    assert (claim_of(chapter, "saves at least 23%").outcome is Outcome.HOLDS) == saves
    assert (claim_of(chapter, "32, 64, 64 and 128").outcome is Outcome.HOLDS) == is_best


def test_the_crts_gain_is_over_sequential_decryption_without_it():
    programs = MadeUpPrograms(item_ms=lambda name: 14 if "no-crt/reference" in name else 1)
    _, (chapter,), _ = report_of(programs, (younis,))
    assert claim_of(chapter, "the CRT alone").outcome is Outcome.HOLDS
    assert claim_of(chapter, "all cores with the CRT").evidence == "14.0"


def test_batches_are_shortened_only_by_default_and_on_the_cpu():
    def sizes(scale, bits):
        lab = Lab(MadeUpPrograms("A Card"), scale)
        return [younis.batch_size(lab, bits, younis.PLAIN, engine) for engine in younis.ENGINES]

    assert younis.ENGINES == (Engine.SCALAR, Engine.SCALAR_THREADS, Engine.GPU, Engine.SIMD_THREADS)
    assert sizes(FULL, 8192) == sizes(DEFAULT, 1024) == [600] * 4
    assert sizes(DEFAULT, 8192) == [2, 8, 600, 32]

"""Whole reports."""

import json
import re

import pytest
from made_up import MadeUpPrograms, report_of, tool
from reproduction import raw, younis
from reproduction.cases import Case, Engine
from reproduction.claims import Outcome
from reproduction.papers import PAPERS
from reproduction.run import open_lab
from reproduction.scale import DEFAULT, FULL, TINY


def claim_of(chapter, text):
    (found,) = (claim for claim in chapter.claims if text in claim.text)
    return found


def analogue_of(chapter, text):
    (found,) = (claim for section in chapter.sections for claim in section.analogues if text in claim.text)
    return found


def findings_of(text):
    return [" ".join(each.split()) for each in re.split(r"^\d+\. ", text.split("\n\n")[1], flags=re.MULTILINE)[1:]]


def test_a_gpu_and_eight_threads_fill_every_cell_with_the_papers_set_up():
    programs = MadeUpPrograms("A Card")
    run, chapters, text = report_of(programs, PAPERS)
    assert len(run.samples) == len(programs.names)
    untested = [claim.verdict for each in chapters for claim in each.claims if claim.outcome is Outcome.NOT_TESTED]
    assert untested == ["not tested (no cell library)"]
    assert "not measured" not in text
    assert {
        "power/2048/worst/cmm-sdr/cuda-256/32000",
        "ntru/ntru401-encrypt-sparse/cuda/128",
        "rsa/8192/decrypt-no-crt/cuda/600",
    } <= set(programs.names)
    # Half a millisecond in the kernel, and one of the thread's time.
    assert "| 1024 | best | conventional |  |  | 2,000 ±0% |  | 1,000 ±0% |  |" in text


@pytest.mark.parametrize(
    ("gpu", "threads", "first", "sixth"),
    [
        (
            None,
            2,
            "(no GPU). The CPU gives 2.00 times.",
            "(8 threads needed, 2 here). This machine's threads give 1.00 times.",
        ),
        ("A Card", 8, "holds: ours is 2.00 times. The CPU gives 2.00 times.", "does not hold: ours is 1.00 times."),
    ],
)
def test_the_report_opens_with_ten_findings_that_follow_the_verdicts(gpu, threads, first, sixth):
    _, _, text = report_of(MadeUpPrograms(gpu, lambda name: 0.5 if "cmm" in name else 1, threads=threads), PAPERS)
    findings = findings_of(text)
    assert len(findings) == 10
    assert findings[0].endswith(first) and findings[5].endswith(sixth)


def test_without_a_gpu_its_claims_are_not_tested_whatever_the_cpu_shows():
    programs = MadeUpPrograms(item_ms=lambda name: 1 / 70 if "ntru" in name else 1)
    _, (chapter,), text = report_of(programs, ["wong"])
    assert not any("cuda" in name for name in programs.names)
    assert "| GPU | none: no driver |" in text
    assert claim_of(chapter, "is 62.5 times").verdict == "not tested (no GPU)"
    assert analogue_of(chapter, "is 62.5 times").outcome is Outcome.HOLDS
    assert analogue_of(chapter, "12%").outcome is Outcome.FAILS
    assert claim_of(chapter, "follow from the paper's rates").outcome is Outcome.HOLDS


def test_two_threads_give_no_verdict_on_eight():
    _, (chapter,), _ = report_of(MadeUpPrograms("A Card", threads=2), ["younis"])
    about_threads = [
        claim for claim in chapter.claims if re.search("ight threads|multi-core", claim.text + claim.quantity)
    ]
    assert [claim.verdict for claim in about_threads] == ["not tested (8 threads needed, 2 here)"] * 5
    assert sum(len(section.analogues) for section in chapter.sections) == 5


@pytest.mark.parametrize(("name", "kernel_share"), [("H100 (emulated)", 0.5), ("A Card", 1e9)])
def test_an_emulator_never_passes_for_a_gpu(name, kernel_share, tmp_path):
    programs = MadeUpPrograms(name, lambda case: 7.77 if "/cuda" in case else 1, kernel_share)
    run, chapters, text = report_of(programs, ["wong", "younis"], TINY)
    assert any("cuda" in name for name in programs.names)
    assert "**EMULATED**" in text
    assert claim_of(chapters[0], "12%").verdict == "not tested (emulated GPU)"
    assert claim_of(chapters[1], "The GPU beats").verdict == "not tested (emulated GPU)"

    raw.write_run(tmp_path, run)
    raw.write_tables(tmp_path, run, chapters, open_lab(tool, run, None))
    assert "cuda" not in (tmp_path / "times.csv").read_text()
    figures = json.loads((tmp_path / "figures.json").read_text())
    assert figures["machine"]["gpu_is_emulated"]
    table = figures["papers"][0]["sections"][0]["tables"][0]
    assert {row[table["columns"].index("Our GPU")] for row in table["rows"]} == {None}


def test_an_emulator_is_spared_the_papers_batches():
    programs = MadeUpPrograms("H100 (emulated)")
    _, _, text = report_of(programs, ["wong"])
    assert not any("cuda" in name for name in programs.names)
    assert "**EMULATED**" in text


@pytest.mark.parametrize(("wall_share", "verdict"), [(1.05, "holds"), (2, "not tested (busy machine)")])
def test_a_busy_machine_gives_no_verdict_on_all_cores(wall_share, verdict):
    programs = MadeUpPrograms(item_ms=lambda name: 0.25 if "threads" in name else 1, wall_share=wall_share)
    run, (chapter,), text = report_of(programs, ["younis"], TINY)
    assert claim_of(chapter, "Eight threads beat one").verdict == verdict
    assert ("**BUSY**" in text) == (wall_share == 2)
    lab = open_lab(tool, run, None)
    ms = [lab.milliseconds(Case("rsa/768/decrypt", each, 1)).rounds for each in (Engine.SCALAR, Engine.SCALAR_THREADS)]
    assert ms == [(1,), () if wall_share == 2 else (0.25 * wall_share,)]


@pytest.mark.parametrize(("gain", "outcome"), [(1.12, Outcome.HOLDS), (1.0, Outcome.FAILS), (2, Outcome.HOLDS)])
def test_wongs_verdict_follows_the_times_and_a_larger_gain_holds(gain, outcome):
    programs = MadeUpPrograms("A Card", lambda name: 1 / gain if "cmm" in name else 1)
    _, (chapter,), _ = report_of(programs, ["wong"], TINY)
    assert claim_of(chapter, "12%").outcome is outcome


@pytest.mark.parametrize(("share", "saves", "is_best"), [(0.7, True, True), (0.85, False, True), (1.1, False, False)])
def test_guners_verdicts_follow_the_times(share, saves, is_best):
    programs = MadeUpPrograms(item_ms=lambda name: share if "/m-ary:32/" in name else 1)
    _, (chapter,), _ = report_of(programs, ["guner"], TINY)
    assert (claim_of(chapter, "saves at least 23%").outcome is Outcome.HOLDS) == saves
    assert (claim_of(chapter, "32, 64, 64 and 128").outcome is Outcome.HOLDS) == is_best


@pytest.mark.parametrize(("control", "outcome"), [(1.01, Outcome.FAILS), (1.1, Outcome.NOISE), (0.9, Outcome.NOISE)])
def test_a_miss_of_5_percent_counts_only_if_the_controls_agree_better(control, outcome):
    programs = MadeUpPrograms(
        item_ms=lambda name: (1.05 if "modified" in name else 1) * (control if "#" in name else 1)
    )
    _, (chapter,), _ = report_of(programs, ["guner"], TINY)
    assert claim_of(chapter, "wins or ties").outcome is outcome


def test_a_bias_that_the_controls_miss_shows_in_the_identical_plans():
    programs = MadeUpPrograms(item_ms=lambda name: 1.1 if "reduced-m-ary:1024" in name else 1)
    _, _, text = report_of(programs, ["guner"], TINY)
    assert "8 of the 9 are timed within it" in " ".join(text.split())


def test_no_plot_shows_guners_misprint():
    _, (chapter,), _ = report_of(MadeUpPrograms(), ["guner"])
    (plot,) = (section.plot for section in chapter.sections if section.title.startswith("Table 3.5"))
    shares = [share for panel in plot.panels for share in panel.series["thesis"] if isinstance(share, float)]
    assert len(shares) == 31 and min(shares) > 0.9


@pytest.mark.parametrize(("wrong", "verdict"), [(0, "holds"), (1, "holds in 2 of 3 cases, not for GF(2^160)")])
def test_orourkes_main_claim_follows_the_products(wrong, verdict):
    _, (chapter,), _ = report_of(MadeUpPrograms(wrong=wrong), ["orourke"], TINY)
    assert claim_of(chapter, "serves all three").verdict == verdict


def test_the_crts_gain_is_over_sequential_decryption_without_it():
    programs = MadeUpPrograms(item_ms=lambda name: 14 if "no-crt/reference" in name else 1)
    _, (chapter,), _ = report_of(programs, ["younis"])
    assert claim_of(chapter, "the CRT alone").outcome is Outcome.HOLDS
    assert claim_of(chapter, "eight threads with the CRT").evidence == "14.0"


def test_batches_are_shortened_only_by_default_and_on_the_cpu():
    def sizes(scale, bits):
        return [younis.batch_size(scale, 4, bits, younis.PLAIN, engine) for engine in younis.ENGINES]

    assert younis.ENGINES == (Engine.SCALAR, Engine.SCALAR_THREADS, Engine.GPU, Engine.SIMD_THREADS)
    assert sizes(FULL, 8192) == [600] * 4
    assert sizes(DEFAULT, 8192) == [2, 8, 600, 32]

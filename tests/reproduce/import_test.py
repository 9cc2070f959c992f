"""A made-up card's output, imported into a copy of the committed report's figures."""

import json
import shutil

import pytest
from made_up import MadeUpPrograms, tool
from reproduction import card_page, guner_times, lab, plots, raw
from reproduction.card import read_card_run
from reproduction.card_cases import CARD
from reproduction.card_import import MANUAL, import_card
from reproduction.run import open_lab
from reproduction.samples import InputError, write_samples

RUN = """format_version: 1
commit: abc1234
date: 2030-01-02 03:04 UTC
card: A Card
driver: 600.1
processor: A Host, 16 threads
emulated: no
tuned: yes
step rates: passed, 9 s
"""
PAGE = f"Before.\n{card_page.FIRST_MARK}\nStale.\n{card_page.LAST_MARK}\n## After\n"


@pytest.fixture
def docs(tmp_path, monkeypatch):
    monkeypatch.setattr(plots, "draw", lambda plot, path: None)
    monkeypatch.setattr(lab, "BUSY_LOAD", 1)  # so that only a GPU's cells can be empty
    papers = tmp_path / "docs" / "papers"
    papers.mkdir(parents=True)
    shutil.copy(MANUAL / "papers" / "times.csv", papers)
    (papers.parent / card_page.NAME).write_text(PAGE)
    figures = json.loads((MANUAL / "papers" / "figures.json").read_text())
    figures["scale"]["random_exponents"] = 1
    (papers / "figures.json").write_text(json.dumps(figures))
    return papers.parent


def output(tmp_path, run=RUN, kernel_share=0.5, papers_runs=None):
    """An item takes the card a microsecond, and the host's CPU ten."""
    folder = tmp_path / "output"
    folder.mkdir(exist_ok=True)
    (folder / "run.txt").write_text(run)
    programs = MadeUpPrograms("A Card", lambda name: 0.001 if "cuda" in name else 0.01, kernel_share)
    for step, cases in (("rates", CARD.rates()), ("sweeps", CARD.sweeps()), ("papers", CARD.papers()[:papers_runs])):
        write_samples(folder / f"{step}.csv", map(programs.sample, cases))
    return folder


def test_the_cards_cases_fill_every_gpu_cell_and_the_cpus_times_stay(tmp_path, docs):
    import_card(output(tmp_path), docs, tool)
    report = (docs / "papers" / "report.md").read_text()
    assert "not measured" not in report and "no GPU" not in report
    assert "| GPU | A Card, by gpu-check on 2030-01-02 03:04 UTC, commit abc1234" in report
    assert "| 1024 | best | conventional |  |  | 2,000,000 ±0% |" in report
    assert (docs / "papers" / "times.csv").read_text() == (MANUAL / "papers" / "times.csv").read_text()

    page = (docs / "gpu-performance.md").read_text()
    assert "| `rsa2048-sign` | 1,048,576 | 1,000,000 ±0% | 2,000,000 ±0% | 1,000,000 ±0% | 100,000 ±0% | 10.0 |" in page
    assert "| 4,096 | 1,000,000 ±0% | 4.10 |" in page
    assert page.startswith("Before.\n") and page.endswith("\n## After\n") and "Stale" not in page
    assert page == card_page.filled(page, read_card_run(docs / "papers" / "gpu"))


def test_a_page_that_has_lost_a_mark_is_refused_before_anything_is_written(tmp_path, docs):
    (docs / card_page.NAME).write_text(PAGE.replace(card_page.LAST_MARK, ""))
    with pytest.raises(InputError, match="needs the lines"):
        import_card(output(tmp_path), docs, tool)
    assert not (docs / "papers" / "report.md").exists()


def test_a_run_that_was_cut_short_fills_what_it_had_with_wongs_cells_first(tmp_path, docs):
    import_card(output(tmp_path, papers_runs=24), docs, tool)
    wong, others = (docs / "papers" / "report.md").read_text().split("\n## Younis")
    assert "not measured" not in wong
    assert "**not tested (not timed on the card)**" in others


def test_files_that_passed_through_an_editor_give_the_same_page(tmp_path):
    folder = output(tmp_path)
    clean = card_page.render(read_card_run(folder))
    for file in folder.iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert card_page.render(read_card_run(folder)) == clean


@pytest.mark.parametrize(("run", "kernel_share"), [(RUN.replace("emulated: no", "emulated: yes"), 0.5), (RUN, 1e9)])
def test_emulated_times_enter_no_page(tmp_path, docs, run, kernel_share):
    folder = output(tmp_path, run, kernel_share)
    with pytest.raises(InputError, match="under an emulator"):
        import_card(folder, MANUAL, None)
    import_card(folder, docs, tool)
    for page in ("gpu-performance.md", "papers/report.md"):
        text = (docs / page).read_text()
        assert "**EMULATED" in text and "1,000,000 ±0%" not in text and "2,000,000 ±0%" not in text


@pytest.mark.parametrize(
    ("run", "reason"), [(RUN.replace("version: 1", "version: 2"), "format version 2"), (RUN[:18], "lacks commit")]
)
def test_another_format_is_refused(tmp_path, docs, run, reason):
    with pytest.raises(InputError, match=reason):
        import_card(output(tmp_path, run), docs, tool)
    assert (docs / card_page.NAME).read_text() == PAGE


def test_the_manuals_noise_covers_identical_plans_that_were_no_controls():
    ours = guner_times.Experiments(open_lab(tool, raw.read_run(MANUAL / "papers"), None))
    sweep = guner_times.REDUCED_ENCRYPTION
    plans = [(bits, radix) for bits in ours.sizes for radix in sweep.published.radices[1:]]
    assert {ours.steps_over_binary(sweep, *plan) for plan in plans} == {1}
    intervals = [ours.over_binary(sweep, *plan).interval for plan in plans]
    # The largest of 16 controls' differences is passed by one more such difference in 17.
    assert len(plans) == 36 and sum(not low <= 1 <= high for low, high in intervals) <= 3


def test_the_manual_holds_what_its_figures_give():
    kept = MANUAL / "papers" / "gpu"
    card = read_card_run(kept) if kept.exists() else None
    assert not (card and card.emulated) and not raw.read_run(MANUAL / "papers").gpu_is_emulated
    page = (MANUAL / card_page.NAME).read_text()
    assert page == card_page.filled(page, card)

"""gpu-check's steps and clock, on a bundle whose programs are stand-ins for a card. .ci/steps/bundle.sh runs real ones."""

import shutil
import subprocess
from pathlib import Path

import pytest
from reproduction.card import read_card_run
from reproduction.card_cases import CARD, write_lists

SCRIPTS = Path(__file__).parents[2] / "scripts"

PROGRAMS = {
    # The archive is already unpacked.
    "zstd": ":",
    "tar": 'cp -r "$LISTS" cases; mkdir vectors',
    "gpucrypt": """printf 'cuda: %s\\n  device 0: %s, sm_90\\n  1024-bit powers (RSA-2048), as measured\\n' \\
        "${CUDA:-usable}" "${CARD:-A Card}" """,
    "papers_bench": """
        echo case,calls,wall_ms,thread_ms,kernel_ms,items,steps,modelled_cycles,wrong_products >"$GPUCRYPT_BENCH_TIMES"
        echo "$(head -n 1 "$GPUCRYPT_BENCH_CASES"),1,4.000000,1.000000,2.000000,1000.000000,,," >>"$GPUCRYPT_BENCH_TIMES"
        eval "${THEN:-}" """,
    "some_tests": """
        if [[ $1 == --gtest_list_tests ]]; then
          printf 'Running main()\\nCudaA.\\n  One\\n  AloneFrees\\n  TwoAlone\\nOn/B.\\n  Three/cuda  # GetParam() = "cuda"\\n'
        else
          echo "$2" && [[ $2 != *${BROKEN:-none}* ]]
        fi""",
    # It notes each limit. Time runs out only when a step says so, with RUN_OUT_OF_TIME.
    "timeout": """
        echo "$3" >>"$LIMITS"
        TIMER=$$ exec "$REAL_TIMEOUT" -k 600 600 "${@:4}" """,
}

# timeout takes SIGALRM for the end of its limit, but knows whom to stop only once it has begun to wait.
RUN_OUT_OF_TIME = "until grep -q '^State:.S' /proc/$TIMER/status; do sleep 0.01; done; kill -ALRM $TIMER; sleep 600"


@pytest.fixture
def check(tmp_path, monkeypatch):
    bundle, tools = tmp_path / "bundle", tmp_path / "tools"
    shutil.copytree(SCRIPTS / "gpu-check.d", bundle / "gpu-check.d")
    shutil.copy(SCRIPTS / "gpu-check", bundle)
    for folder in (bundle / "bin", bundle / "lib", tmp_path / "lists", tools):
        folder.mkdir()
    for name in ("VERSION", "programs.tar.zst"):
        (bundle / name).write_text("abc1234\n")
    for name, text in PROGRAMS.items():
        path = (tools if name == "timeout" else bundle / "bin") / name
        path.write_text(f"#!/bin/bash\n{text}\n")
        path.chmod(0o755)
    write_lists(tmp_path / "lists")
    (tmp_path / "still-clock").write_text("unset SECONDS; SECONDS=0\n")  # an ordinary variable from then on
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **variables):
        environment = {
            "PATH": f"{tools}:/usr/bin:/bin",
            "BASH_ENV": str(tmp_path / "still-clock"),
            "CUDA_HOME": str(tools),
            "LISTS": str(tmp_path / "lists"),
            "LIMITS": str(tmp_path / "limits"),
            "REAL_TIMEOUT": shutil.which("timeout"),
        }
        command = ["bash", bundle / "gpu-check", *arguments]
        return subprocess.run(command, env=environment | variables, capture_output=True, text=True, check=False)

    return run


def results(folder="out"):
    return {step: result.split(",")[0] for step, result in read_card_run(Path(folder)).results.items()}


def test_a_card_gets_the_full_sizes_and_every_test(check):
    assert check().returncode == 0
    card = read_card_run(Path("gpu-check-output"))
    assert (card.facts["card"], card.facts["tuned"], card.emulated) == ("A Card", "yes", False)
    assert list(card.results)[:6] == ["machine", "rates", "tests", "sweeps", "papers", "sanitizer-memcheck"]
    assert [samples[0].case for samples in card.samples.values()] == [
        CARD.rates()[0],
        CARD.sweeps()[0],
        CARD.papers()[0],
    ]
    report = Path("gpu-check-report.md").read_text()
    assert "| rsa2048-sign | cuda-all | 1000 | 250000 | 4.000 |" in report
    filters = [line.removeprefix("--gtest_filter=") for line in report.splitlines() if line.startswith("--gtest")]
    assert len(list(Path("gpu-check-output").iterdir())) == 6
    assert filters == ["CudaA.One:CudaA.TwoAlone:", "CudaA.AloneFrees:", "On/B.Three/cuda:"]


@pytest.mark.parametrize("minutes", [3, 8])
def test_time_that_a_step_leaves_passes_on_within_the_whole_limit(check, minutes):
    check("--out", "out", "--minutes", str(minutes))
    limits = list(map(int, Path("limits").read_text().split()))
    assert limits[1:] == sorted(limits[1:]) and 60 * minutes - 60 < limits[-1] < 60 * minutes


def test_a_failed_suite_fails_the_run_and_stops_nothing(check):
    assert check("--out", "out", BROKEN="CudaA.One").returncode == 1
    assert (results()["tests"], results()["papers"]) == ("FAILED", "passed")
    assert "Three" in Path("out/log.txt").read_text()


@pytest.mark.parametrize(
    ("message", "status", "result"), [("Device not supported", 0, "skipped"), ("Invalid __global__ write", 1, "FAILED")]
)
def test_a_sanitizer_fails_the_run_unless_it_cannot_attach(check, message, status, result):
    sanitizer = Path("tools/compute-sanitizer")
    sanitizer.write_text(f"#!/bin/bash\necho '========= {message}'; exit 1\n")
    sanitizer.chmod(0o755)
    assert check("--out", "out", "--steps", "sanitizer").returncode == status
    assert results()["sanitizer-racecheck"].startswith(result)


@pytest.mark.parametrize(("then", "status", "result"), [("", 0, "out of time"), ("echo ERROR OCCURRED;", 1, "FAILED")])
def test_running_out_of_time_keeps_the_figures_and_hides_no_failure(check, then, status, result):
    assert check("--out", "out", "--steps", "rates", THEN=then + RUN_OUT_OF_TIME).returncode == status
    assert results() == {"machine": "passed", "rates": result}
    assert len(read_card_run(Path("out")).samples["rates"]) == 1


def test_the_report_is_there_before_the_next_step_starts(check):
    check("--out", "out", "--steps", "sweeps,rates", THEN='cp "${GPUCRYPT_BENCH_TIMES%/*}"/report.md "$LISTS"')
    assert "| rates | passed" in Path("lists/report.md").read_text()


def test_a_folder_never_mixes_cards_or_loses_its_figures_to_a_machine_without_one(check):
    check("--out", "out", "--steps", "rates", THEN="echo; echo its: log")
    check("--out", "out", "--steps", "papers")
    assert list(results()) == ["machine", "rates", "papers"]
    assert Path("out/log.txt").read_text().endswith("rates: \nrates: its: log\n")
    assert "holds a run of abc1234 on A Card" in check("--out", "out", "--steps", "tests", CARD="Another").stderr
    assert check("--out", "out", CUDA="unusable: no driver").returncode == 2
    assert list(results()) == ["machine", "rates", "papers"]


def test_without_a_card_it_fails_and_says_why(check):
    assert check("--out", "out", CUDA="unusable: no driver").returncode == 1
    assert "no driver" in Path("out/report.md").read_text() and list(results()) == ["machine"]


@pytest.mark.parametrize(
    "arguments", [("--steps", "rate"), ("--minutes", "0"), ("--report", "no/such"), ("--bundle", "x")]
)
def test_a_wrong_call_is_refused(check, arguments):
    done = check(*arguments)
    assert done.returncode == 2 and done.stderr.startswith("gpu-check: ")

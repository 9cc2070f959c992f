"""Run with PYTHONPATH=build/python. The tests also serve an installed package."""

import os
import random
import subprocess
import sys
import textwrap

import pytest

import gpucrypt as gc


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def backend(request):
    """The current engine. Without a card "cuda" runs on the emulator, so such a test keeps to short exponents."""
    with gc.Engine(request.param, threads=2) as engine:
        if request.param == "cuda" and (problem := engine.info().cuda_problem):
            (pytest.fail if "GPUCRYPT_TEST_NEEDS_CUDA" in os.environ else pytest.skip)(problem)
        yield engine
        assert getattr(engine.counters(), f"{request.param}_items") > 0


@pytest.fixture
def rng():
    return random.Random(1)


@pytest.fixture
def run_script(tmp_path):
    """Runs a program in a new interpreter, and gives what it prints. It must end well, with nothing on stderr."""

    def run(source):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(source))
        done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=300, check=False)
        complaints = [line for line in done.stderr.splitlines() if not line.startswith("ptxrun: nothing is timed")]
        assert (done.returncode, complaints) == (0, [])
        return done.stdout

    return run

"""What the tool's Python tests share. GPUCRYPT and OPENSSL name the two programs."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

GPUCRYPT = os.path.abspath(os.environ["GPUCRYPT"])
OPENSSL = os.environ.get("OPENSSL", "openssl")
ROOT = Path(__file__).resolve().parents[2]


def run(arguments, data="", **options):
    """The exit status, standard output and standard error. The input is a file, so no pause can matter."""
    with tempfile.TemporaryFile() as stdin:
        stdin.write(data.encode() if isinstance(data, str) else data)
        stdin.seek(0)
        command = [GPUCRYPT, *shlex.split(arguments)]
        done = subprocess.run(command, stdin=stdin, capture_output=True, check=False, timeout=600, **options)
    return done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace")


def openssl(arguments, data=b""):
    done = subprocess.run([OPENSSL, *shlex.split(arguments)], input=data, capture_output=True, check=False)
    assert done.returncode == 0, done
    return done.stdout


def shell(program, script, typed=""):
    """Runs it with the two programs on PATH. It has no terminal, so passwords are read from `typed`."""
    folders = [os.path.dirname(GPUCRYPT), os.path.dirname(OPENSSL), os.environ["PATH"]]
    settings = {"PATH": os.pathsep.join(filter(None, folders)), "HOME": os.getcwd(), "SSH_ASKPASS_REQUIRE": "never"}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
    command = [program, "-c", script]
    return subprocess.run(command, input=typed, env=os.environ | settings, check=False, timeout=600, **options)


def need(program):
    """Skips the test without the program, except in CI."""
    if not shutil.which(program):
        assert "GPUCRYPT_TEST_NEEDS_PROGRAMS" not in os.environ, f"{program} is missing"
        raise unittest.SkipTest(f"needs {program}")


class ToolTest(unittest.TestCase):
    """Each test runs in a new, empty folder."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def output(self, arguments, data=""):
        status, out, err = run(arguments, data)
        self.assertEqual((status, err), (0, ""), (arguments, data[:1000]))
        return out

    def lines(self, arguments, data=""):
        return self.output(arguments, data).splitlines()

    def assert_items_fail(self, arguments, data, lines, words=""):
        status, out, err = run(arguments, data)
        self.assertEqual((status, out.splitlines()), (1, lines), (data[:1000], err))
        self.assertIn(words, err)

    def assert_refused(self, arguments, words, data="", **options):
        status, out, err = run(arguments, data, **options)
        self.assertEqual((status, out), (2, ""), (arguments, data[:1000], err))
        self.assertIn(words, err)

"""What the provider's tests share. GPUCRYPT_MODULES names the folder of gpucrypt.so, and OPENSSL may name the program."""

import os
import shutil
import subprocess
import tempfile
import time
import unittest
from collections import Counter
from pathlib import Path

MODULES = os.path.abspath(os.environ["GPUCRYPT_MODULES"])
OPENSSL = os.environ.get("OPENSSL", "openssl")
FLAGS = f"-provider-path {MODULES} -provider gpucrypt -provider default -propquery ?provider=gpucrypt"
PATIENCE = 300  # seconds, after which a program is taken to hang

CONFIG = f"""\
openssl_conf = openssl_init
config_diagnostics = 1
[openssl_init]
providers = providers
alg_section = algorithms
[providers]
gpucrypt = gpucrypt
default = default_provider
[algorithms]
default_properties = ?provider=gpucrypt
[default_provider]
activate = 1
[gpucrypt]
module = {MODULES}/gpucrypt.so
activate = 1
"""


def program(name):
    """Its path. Without it the test is skipped, or fails if GPUCRYPT_TEST_NEEDS_PROGRAMS is set."""
    path = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    if path is None:
        raise (AssertionError if "GPUCRYPT_TEST_NEEDS_PROGRAMS" in os.environ else unittest.SkipTest)(f"no {name}")
    return path


def environment(**variables):
    return {**os.environ, **{name: str(value) for name, value in variables.items()}}


def run_openssl(arguments, data=b"", **variables):
    command = [program(OPENSSL), *arguments.split()]
    return subprocess.run(
        command, input=data, capture_output=True, env=environment(**variables), timeout=PATIENCE, check=False
    )


def openssl(arguments, data=b"", **variables):
    done = run_openssl(arguments, data, **variables)
    assert done.returncode == 0, done
    return done.stdout


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)


def read_counters(path):
    first, *lines = Path(path).read_text().splitlines()
    assert first == "format 1", first
    return Counter({name: int(value) for name, value in map(str.split, lines)})


class InFolder(unittest.TestCase):
    """Runs its tests in a new folder that holds `key`, its public half `pub`, and `cert`, made without the provider."""

    bits = 1024

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.addClassCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        cls.folder = Path(folder.name)
        openssl(f"req -x509 -newkey rsa:{cls.bits} -noenc -keyout key -out cert -subj /CN=localhost")
        openssl("pkey -in key -pubout -out pub")

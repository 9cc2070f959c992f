"""What the figures were measured on."""

import os
import platform
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Machine:
    processor: str
    cpu_path: str
    threads: int
    gpu: str | None
    gpu_problem: str
    commit: str

    @property
    def gpu_is_emulated(self) -> bool:
        return self.gpu is not None and "emulat" in self.gpu.lower()


def _processor() -> str:
    found = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else platform.machine()


def _commit() -> str:
    def git(*arguments: str) -> str:
        root = Path(__file__).parents[2]
        return subprocess.check_output(["git", "-C", root, *arguments], text=True, stderr=subprocess.DEVNULL).strip()

    try:
        # An earlier report under docs/ is no change to what is measured.
        changed = git("status", "--porcelain", "--", ".", ":!docs")
        return git("rev-parse", "--short=12", "HEAD") + (", with changes" if changed else "")
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


def describe_machine(context: Mapping[str, str]) -> Machine:
    cap = os.environ.get("GPUCRYPT_CPU")
    return Machine(
        processor=_processor(),
        cpu_path=context["cpu_path"] + (f" (GPUCRYPT_CPU={cap})" if cap else ""),
        threads=int(context["threads"]),
        gpu=context.get("gpu"),
        gpu_problem=context.get("gpu_problem", ""),
        commit=_commit(),
    )

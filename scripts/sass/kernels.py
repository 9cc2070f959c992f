"""Takes the kernels out of object files, with cuobjdump."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import SassError
from .blocks import Block, flow_graph, parse_code
from .instructions import Instruction


@dataclass
class Kernel:
    label: str  # such as power_by_rows<32, 16>
    registers: int
    stack: int  # in bytes
    code: list[Instruction]

    @property
    def name(self) -> str:
        return self.label.partition("<")[0]

    @property
    def lane_limbs(self) -> int:
        """The first argument of its template, or 0."""
        found = re.search(r"<(\d+)", self.label)
        return int(found[1]) if found else 0

    @cached_property
    def blocks(self) -> list[Block]:
        return flow_graph(self.code)


def run(*command: str) -> str:
    if shutil.which(command[0]) is None:
        raise SassError(f"{command[0]} is not on PATH")
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise SassError(f"{' '.join(command)} failed: {result.stderr.strip()}")
    return result.stdout


def read_kernels(file: Path) -> dict[str, list[Kernel]]:
    """By architecture, such as "90"."""
    kernels: dict[str, list[Kernel]] = {}
    for listing in run("cuobjdump", "-res-usage", "-sass", str(file)).split("Fatbin elf code:")[1:]:
        architecture = re.findall(r"arch = sm_(\w+)", listing)[0]
        usage = {name: (r, s) for name, r, s in re.findall(r"Function (\S+):\s+REG:(\d+) STACK:(\d+)", listing)}
        functions = {function.split()[0]: function for function in listing.split("Function : ")[1:]}
        if functions.keys() != usage.keys():
            raise SassError(f"cuobjdump did not list the code of every kernel for sm_{architecture} in {file}")
        for symbol, function in functions.items():
            label = re.sub(r"(\w+|\(anonymous namespace\))::|^void ", "", run("c++filt", "--no-params", symbol).strip())
            registers, stack = map(int, usage[symbol])
            kernels.setdefault(architecture, []).append(Kernel(label, registers, stack, parse_code(function)))
    return kernels

"""Check the kernels' machine code for every architecture in a build folder.

No kernel may have a stack frame, or a branch or address that depends on a secret. On sm_90 each must also keep to its
budget of modelled clocks. docs/cuda-kernels.md explains both. This needs cuobjdump, nvdisasm and c++filt.
"""

import argparse
import re
import sys
from pathlib import Path

from . import SassError, budgets
from .kernels import Kernel, read_kernels
from .safety import RULES, safety_faults


def by_numbers(text: str) -> str:
    """A key that sorts 80 before 100."""
    return re.sub(r"\d+", lambda number: number[0].zfill(6), text)


def architecture_list(text: str) -> list[str]:
    if not re.fullmatch(r"\d+[a-z]?(,\d+[a-z]?)*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list such as 75,80,90")
    return text.split(",")


def read_build(build: Path) -> dict[str, list[Kernel]]:
    found: dict[str, list[Kernel]] = {}
    for file in sorted(build.glob("CMakeFiles/**/*.cu.o")):
        for architecture, kernels in read_kernels(file).items():
            found.setdefault(architecture, []).extend(kernels)
    if not found:
        raise SassError(f"{build} holds no kernel's machine code; build it with CUDA first")
    return found


def missing(kernels: list[Kernel]) -> list[str]:
    sizes = budgets.POWER_BUDGETS.keys() - {(kernel.name, kernel.lane_limbs) for kernel in kernels}
    return sorted(RULES.keys() - {kernel.name for kernel in kernels} | {f"{name}<{limbs}>" for name, limbs in sizes})


def check(architecture: str, kernels: list[Kernel]) -> list[str]:
    """Prints a table of the kernels, and returns their faults."""
    failures = [f"{label}: was not found" for label in missing(kernels)]
    has_budgets = architecture == budgets.ARCHITECTURE
    width = max(len(kernel.label) for kernel in kernels)
    heading = f"{'sm_' + architecture:{width}}  registers  stack  instructions"
    print(f"{heading}  modelled cost (against the budget)" if has_budgets else heading)
    for kernel in sorted(kernels, key=lambda kernel: by_numbers(kernel.label)):
        faults: list[str] = []
        costs: list[tuple[str, bool]] = []
        try:
            faults += safety_faults(kernel)
            costs += budgets.costs(kernel, kernels) if has_budgets else []
        except SassError as error:
            faults.append(str(error))
        faults += [f"breaks its budget: {figure}" for figure, holds in costs if not holds]
        failures += [f"{kernel.label}: {fault}" for fault in faults]
        figures = ", ".join(figure for figure, _ in costs)
        print(
            f"{kernel.label:{width}}  {kernel.registers:9}  {kernel.stack:5}  {len(kernel.code):12}  {figures}".rstrip()
        )
    print()
    return [f"sm_{architecture}: {failure}" for failure in failures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", nargs="?", type=Path, default=Path("build"), help="a build folder (default: build)")
    parser.add_argument(
        "--require", type=architecture_list, default=[], metavar="75,80,...", help="architectures that must be there"
    )
    arguments = parser.parse_args()
    try:
        found = read_build(arguments.build)
    except SassError as error:
        sys.exit(f"sass-report: {error}")

    failures = [f"{arguments.build} holds no code for sm_{one}" for one in arguments.require if one not in found]
    architectures = sorted(found, key=by_numbers)
    for architecture in architectures:
        failures += check(architecture, found[architecture])
    if failures:
        sys.exit("\n".join(f"sass-report: {failure}" for failure in failures))
    names = ", ".join(f"sm_{architecture}" for architecture in architectures)
    print(f"{names}: no stack frame, and no branch or address of a constant-time kernel depends on a secret.")
    outcome = "hold" if budgets.ARCHITECTURE in found else "were not checked, as the build lacks it"
    print(f"The budgets for sm_{budgets.ARCHITECTURE} {outcome}.")

"""The command line. It needs nothing but the standard library."""

import argparse
import os
from pathlib import Path

from .papers import PAPERS
from .scale import DEFAULT, FULL, TINY


def build_folder() -> Path:
    return Path(os.environ.get("GPUCRYPT_BUILD_DIR", "build"))


def paper_name(text: str) -> str:
    return text.lower().replace("ü", "u").replace("'", "")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/reproduce",
        description="Repeats the papers' experiments, and writes report.md, its plots, times.csv and figures.json. "
        "A GPU is used if there is one, and otherwise the figures that gpu-check has imported into DIR. "
        "The default takes a few minutes; keep the machine idle.",
        epilog="Exit status: 0 whatever the verdicts, 1 if a benchmark failed or was wrong, 2 if the call was wrong.",
        allow_abbrev=False,
    )
    parser.add_argument("paper", nargs="?", type=paper_name, choices=PAPERS, help="one paper (default: all four)")
    size = parser.add_mutually_exclusive_group()
    for scale, meaning in (
        (FULL, "the papers' repetitions and batches, also on the CPU; hours on two cores"),
        (TINY, "a check that everything runs, whose figures mean little"),
    ):
        size.add_argument(f"--{scale.name}", dest="scale", action="store_const", const=scale, help=meaning)
    size.add_argument("--rewrite", action="store_true", help="time nothing: write the report from the figures in DIR")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="where to write (default: reproduce/ in the build folder)"
    )
    parser.set_defaults(scale=DEFAULT, out=build_folder() / "reproduce")
    arguments = parser.parse_args()
    if arguments.rewrite and arguments.paper:
        parser.error("--rewrite takes no paper: it writes those that were timed")
    return arguments


if __name__ == "__main__":
    parse_arguments()

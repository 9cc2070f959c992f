"""Runs the chosen papers' experiments, and writes the report."""

import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from . import guner, markdown, orourke, plots, raw, wong, younis
from .arguments import PAPERS, build_folder, parse_arguments
from .lab import Lab
from .programs import BuiltPrograms, ProgramError

EXPERIMENTS = {"wong": wong.chapter, "guner": guner.chapter, "younis": younis.chapter, "orourke": orourke.chapter}


def reproduce(papers: Sequence[str], lab: Lab, command: str, out: Path) -> None:
    start = time.monotonic()
    chapters = []
    for number, paper in enumerate(papers, 1):
        print(f"Paper {number} of {len(papers)}: {paper}", file=sys.stderr, flush=True)
        chapters.append(EXPERIMENTS[paper](lab))

    raw.write_times(out / "times.csv", lab)
    raw.write_figures(out / "figures.json", chapters, lab)
    text = markdown.render(chapters, lab, command, time.strftime("%Y-%m-%d", time.gmtime()), time.monotonic() - start)
    (out / "report.md").write_text(text, encoding="utf-8")
    for plot in (section.plot for chapter in chapters for section in chapter.sections if section.plot):
        plots.draw(plot, out / f"{plot.name}.png")


def main() -> int:
    arguments = parse_arguments()
    try:
        arguments.out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=arguments.out).close()
    except OSError as error:
        print(f"reproduce: cannot write in {arguments.out}: {error.strerror}", file=sys.stderr)
        return 2

    option = "" if arguments.scale.name == "default" else f"--{arguments.scale.name}"
    command = " ".join(filter(None, ("scripts/reproduce", arguments.paper, option)))
    try:
        lab = Lab(BuiltPrograms(build_folder() / "bin"), arguments.scale)
        reproduce([arguments.paper] if arguments.paper else PAPERS, lab, command, arguments.out)
    except (ProgramError, OSError) as error:
        print(f"reproduce: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    print(arguments.out / "report.md")
    return 0


if __name__ == "__main__":
    sys.exit(main())

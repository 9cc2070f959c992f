"""Runs the chosen papers' experiments, and writes the report."""

import sys
import tempfile

from .arguments import build_folder, parse_arguments
from .card import read_card_run
from .papers import PAPERS
from .programs import BuiltPrograms, ProgramError
from .raw import read_run, write_run
from .report import CARD_FOLDER, write_report
from .run import measure
from .samples import InputError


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
        imported = arguments.out / CARD_FOLDER
        card = read_card_run(imported) if imported.exists() else None
        programs = BuiltPrograms(build_folder() / "bin")
        if not arguments.rewrite:
            papers = [arguments.paper] if arguments.paper else list(PAPERS)
            write_run(arguments.out, measure(programs, papers, arguments.scale, command))
        run = read_run(arguments.out)
        write_report(arguments.out, programs.tool, run, None if run.has_gpu else card)
    except (InputError, ProgramError, OSError) as error:
        print(f"reproduce: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    print(arguments.out / "report.md")
    return 0


if __name__ == "__main__":
    sys.exit(main())

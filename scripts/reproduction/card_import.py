"""`scripts/gpu-check --import`: puts a card's figures into the manual, and keeps the CPU's as they are."""

import sys
from pathlib import Path

from . import card_page
from .arguments import build_folder
from .card import read_card_run
from .lab import Tool
from .programs import BuiltPrograms, ProgramError
from .raw import read_run
from .report import CARD_FOLDER, write_report
from .samples import InputError

MANUAL = Path(__file__).resolve().parents[2] / "docs"


def import_card(folder: Path, docs: Path, tool: Tool) -> None:
    card = read_card_run(folder)
    if card.emulated and docs.resolve().is_relative_to(MANUAL):
        raise InputError(f"{folder} was written under an emulator, and its times must not enter the manual")
    if not any(card.samples.values()):
        raise InputError(f"{folder} holds no times; its report.md says why")
    papers, page = docs / "papers", docs / card_page.NAME
    text = card_page.filled(page.read_text(encoding="utf-8-sig"), card)
    write_report(papers, tool, read_run(papers), card)
    page.write_text(text, encoding="utf-8")

    # `folder` may be the kept one.
    contents = {file.name: file.read_bytes() for file in card.files}
    kept = papers / CARD_FOLDER
    kept.mkdir(exist_ok=True)
    for earlier in kept.glob("*.csv"):
        earlier.unlink()
    for name, content in contents.items():
        (kept / name).write_bytes(content)


def main() -> int:
    folder, docs = map(Path, sys.argv[1:])
    try:
        import_card(folder, docs, BuiltPrograms(build_folder() / "bin").tool)
    except (InputError, ProgramError, OSError, UnicodeError) as error:
        print(f"gpu-check: {error}", file=sys.stderr)
        return 2
    print(docs / card_page.NAME, docs / "papers" / "report.md", sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())

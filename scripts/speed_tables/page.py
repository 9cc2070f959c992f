"""The marked places of the page. Each has a section for every processor that was measured."""

import os
import re
from pathlib import Path

PLACE = re.compile(r"^<!-- scripts/speeds: (\w+) -->\n\n(.*?)^<!-- scripts/speeds: end -->$", re.MULTILINE | re.DOTALL)


def processor() -> str:
    """A virtual machine often gives a vague name, so the family and model are added."""
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    name = " ".join(re.sub(r"\((R|TM)\)|\bProcessor\b|\bCPU\b|@.*", "", fields.get("model name", "")).split())
    if "cpu family" not in fields:
        return name or os.uname().machine
    return f"{name}, family {fields['cpu family']}, model {fields['model']}"


def places(page: str) -> list[str]:
    return [place[1] for place in PLACE.finditer(page)]


def with_tables(page: str, name: str, title: str, tables: str) -> str:
    """Puts them in place of the section of this title, or else after the last one."""
    place = next(place for place in PLACE.finditer(page) if place[1] == name)
    heading = f"### {title}\n"
    section = f"{heading}\n{tables}\n"
    earlier = re.compile(rf"^{re.escape(heading)}.*?(?=^### |\Z)", re.MULTILINE | re.DOTALL)
    replaced, found = earlier.subn(lambda _: section, place[2])
    return page[: place.start(2)] + (replaced if found else place[2] + section) + page[place.end(2) :]

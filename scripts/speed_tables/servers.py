"""The provider in stock servers, and the queue, in about five minutes. scripts/server-speed measures them."""

import re

from .measuring import ROOT, output_of, shell, table

# A title on its own line, and below it the indented figures, each a name and a number.
_CASE = re.compile(r"^(\S.*)\n((?:  .*\n)+)", re.MULTILINE)
_FIGURE = re.compile(r"^  (\S.*?) +(-?[\d,.]+)(?:  \(.*)?$", re.MULTILINE)
# Of queue_bench's counters.
_MEANINGS = {
    "ratio": "One waiting caller's rate with `linger`, over that without",
    "own_us": "Its own CPU µs for a request",
    "us_of_3000": "CPU µs for each of 3,000 tiny powers that have their own `Method`",
    "us_of_30000": "The same among 30,000",
}


def paced_rows(figures: dict[str, str]) -> list[list[str]]:
    load = [figures["offered"], f"{figures['max_wait_ms']} ms"]
    return [
        [*load, linger, *(figures[name + suffix] for name in ("batch", "cpu_us", "latency_us"))]
        for linger, suffix in (("on", ""), ("off", "_without"))
    ]


def tables_of(report: str) -> str:
    servers = [["Case", "Mean batch", "CPU µs with the library", "× OpenSSL"]]
    paced = [["Evenly paced requests a second", "`max_wait`", "`linger`", "Mean batch", "CPU µs", "Median latency, µs"]]
    others = [["The queue", "Result"]]
    for title, lines in _CASE.findall(report + "\n"):
        figures = dict(_FIGURE.findall(lines))
        if "CPU µs with" in figures:
            servers.append([title, figures.get("mean batch", ""), figures["CPU µs with"], figures["ratio"]])
        elif "offered" in figures:
            paced += paced_rows(figures)
        else:
            others += [[meaning, figures[name]] for name, meaning in _MEANINGS.items() if name in figures]
    return "\n".join([table(servers, 1), table(paced, 0), table(others, 1)])


def tables() -> str:
    shell("install_packages nginx-light haproxy wrk")
    return tables_of(output_of(ROOT / "scripts/server-speed"))

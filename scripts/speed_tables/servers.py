"""The provider in stock servers, and the queue, in about five minutes. scripts/server-speed measures them."""

import re

from .measuring import ROOT, output_of, shell, table

# A title on its own line, and below it the indented figures, each a name and a number.
_CASE = re.compile(r"^(\S.*)\n((?:  .*\n)+)", re.MULTILINE)
_FIGURE = re.compile(r"^  (\S.*?) +(-?[\d,.]+)(?:  \(.*)?$", re.MULTILINE)


def tables_of(report: str) -> str:
    servers = [["Case", "Mean batch", "CPU µs with the library", "× OpenSSL"]]
    queue = [["Case of `queue_bench`", "Its figures"]]
    for title, lines in _CASE.findall(report + "\n"):
        figures = dict(_FIGURE.findall(lines))
        if "CPU µs with" in figures:
            servers.append([title, figures.get("mean batch", ""), figures["CPU µs with"], figures["ratio"]])
        else:
            queue.append([f"`{title.split()[0]}`", "; ".join(f"{name} {value}" for name, value in figures.items())])
    return table(servers, 1) + "\n" + table(queue, 2)


def tables() -> str:
    shell("install_packages nginx-light haproxy wrk")
    return tables_of(output_of(ROOT / "scripts/server-speed"))

"""Paillier from Python on one core, beside its peers: prints a table, and draws it.

Each library has a process of its own, and they take turns. A ratio is the median of the rounds' ratios of CPU time.
`scripts/speeds paillier` installs the peers and runs this.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

OPERATIONS = [
    "encrypt, textbook",
    "encrypt, short",
    "decrypt",
    "add",
    "multiply by floats of 53 bits",
    "re-randomise",
    "encrypt by the private key, textbook",
    "encrypt by the private key, short",
    "to bytes and back, untouched",
]

Seconds = dict[str, NDArray[np.float64]]  # for each library, by round and operation


def measure(interpreters: dict[str, str], items: int, rounds: int) -> Seconds:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # every library then starts one thread
    script = Path(__file__).with_name("libraries.py")
    workers = {
        name: subprocess.Popen(
            [python, script, name, str(items)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
        )
        for name, python in interpreters.items()
    }

    def ask(name: str, question: str = "") -> str:
        worker = workers[name]
        assert worker.stdin and worker.stdout
        worker.stdin.write(question)
        return worker.stdout.readline() or sys.exit(f"{name} failed, or gave a wrong result")

    seconds = {name: np.empty((rounds, len(OPERATIONS))) for name in workers if ask(name)}
    for turn, column in np.ndindex(rounds, len(OPERATIONS)):
        for name in workers:
            seconds[name][turn, column] = float(ask(name, OPERATIONS[column] + "\n"))
    for worker in workers.values():
        worker.communicate()
    return seconds


def table(seconds: Seconds) -> str:
    own = seconds["gpucrypt"]
    peers = {name: times.copy() for name, times in seconds.items() if name != "gpucrypt"}
    # phe has one way to encrypt, which stands for the others.
    peers["phe"][:, [name.startswith("encrypt") for name in OPERATIONS]] = peers["phe"][:, :1]
    rows = [["Operation", "A second", *(f"× {name}" for name in peers)], ["---", *["---:"] * len(seconds)]]
    for column, operation in enumerate(OPERATIONS):
        ratios = [np.median(times[:, column] / own[:, column]) for times in peers.values()]
        cells = ["" if np.isnan(ratio) else f"{ratio:.{1 if ratio < 100 else 0}f}" for ratio in ratios]
        rows.append([operation, f"{float(f'{1 / np.median(own[:, column]):.3g}'):,.0f}", *cells])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def draw(seconds: Seconds, path: Path) -> None:
    shown = OPERATIONS[:6]
    _, axes = plt.subplots(figsize=(7, 4.5), layout="constrained")
    height = 0.8 / len(seconds)
    for place, (name, times) in enumerate(seconds.items()):
        rates = 1 / np.median(times, axis=0)[: len(shown)]
        axes.barh(np.arange(len(shown)) - 0.4 + (place + 0.5) * height, rates, height, label=name)
    axes.set_yticks(range(len(shown)), shown)
    axes.set(xscale="log", xlabel="Numbers a second on one core", title="Paillier with a 2048-bit key")
    axes.invert_yaxis()
    axes.legend()
    plt.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heu", metavar="PYTHON", help="an interpreter that has sf-heu")
    parser.add_argument("--ipcl", metavar="PYTHON", help="one that has ipcl-python")
    parser.add_argument("--items", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--plot", type=Path, metavar="PICTURE.png")
    options = parser.parse_args()
    interpreters = {"gpucrypt": sys.executable, "phe": sys.executable, "sf-heu": options.heu, "IPCL": options.ipcl}
    seconds = measure({name: python for name, python in interpreters.items() if python}, options.items, options.rounds)
    print(table(seconds), end="")
    if options.plot:
        draw(seconds, options.plot)


if __name__ == "__main__":
    main()

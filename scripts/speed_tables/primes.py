"""Searches for primes, and their test, beside OpenSSL, in about five minutes."""

import math
import statistics

from .measuring import Counters, built, measure, rounded, table, version_of

REPETITIONS = 40
# By their names in bench/primes_bench.cpp.
OPERATIONS = {
    "primes/2048/rsa-keys": "RSA-2048 key",
    "primes/1024/safe": "1024-bit safe prime",
    "primes/1024/generate": "1024-bit prime",
    "primes/1024/check": "Testing a 1024-bit prime, with 64 bases",
}


def items_in_call(row: Counters) -> int:
    return round(row["items_per_second"] * row["real_time"] / 1000)


def milliseconds_each(rows: list[Counters]) -> tuple[float, float]:
    """The mean CPU time of an item, and its relative standard error."""
    times = [row["cpu_time"] / items_in_call(row) for row in rows]
    mean = statistics.mean(times)
    return mean, statistics.stdev(times) / math.sqrt(len(times)) / mean


def tables() -> str:
    names = [f"{name}/{side}" for name in OPERATIONS for side in ("cpu", "openssl")]
    run = measure(built("primes_bench"), names, repetitions=REPETITIONS)
    rows = [["Operation", "In a call", f"`{run.path}`", f"OpenSSL {version_of('libcrypto')}", "× OpenSSL"]]
    for name, title in OPERATIONS.items():
        ours, our_error = milliseconds_each(run.repetitions[f"{name}/cpu"])
        theirs, their_error = milliseconds_each(run.repetitions[f"{name}/openssl"])
        ratio = f"{rounded(theirs / ours, 2)} ± {rounded(theirs / ours * math.hypot(our_error, their_error), 1)}"
        count = items_in_call(run[f"{name}/cpu"])
        rows.append([title, str(count), f"{rounded(ours)} ms", f"{rounded(theirs)} ms", ratio])
    return table(rows, 1)

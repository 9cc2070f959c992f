"""The time for each number, and the process's peak memory, as an encrypted array grows to a million numbers."""

import argparse
import resource
import time

import numpy as np

from gpucrypt import paillier


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[10**4, 10**5, 10**6], help="in rising order")
    key = paillier.PrivateKey.generate()
    key.public_key.encrypt(0)
    print(
        "| Numbers | Encrypt, short | Multiply | Sum by 32 bins | Peak memory |\n| ---: | ---: | ---: | ---: | ---: |"
    )
    for size in parser.parse_args().sizes:
        values, bins = np.random.default_rng(1).random(size), np.arange(size) % 32
        times = [time.process_time()]
        c = key.public_key.encrypt(values)
        times.append(time.process_time())
        c = c * values
        times.append(time.process_time())
        c = c.bincount(bins)
        times.append(time.process_time())
        np.testing.assert_allclose(key.decrypt(c), np.bincount(bins, values**2))
        steps = " | ".join(f"{seconds / size * 1e6:.3g} µs" for seconds in np.diff(times))
        print(f"| {size:,} | {steps} | {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6:,.0f} MB |")


if __name__ == "__main__":
    main()

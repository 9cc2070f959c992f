"""Shards are encrypted and summed on a Dask cluster, whose workers never have the private key.

Without --scheduler it starts two worker processes on this machine. On a real cluster, each worker needs gpucrypt.
"""

import argparse
import os

import numpy as np
from dask.distributed import Client
from numpy.typing import NDArray

from gpucrypt import paillier

COLUMNS = 4


def read_shard(number: int, rows: int) -> NDArray[np.float64]:
    """Stands for data that only one worker can read."""
    return np.random.default_rng(number).normal(size=(rows, COLUMNS))


def encrypt_shard(number: int, rows: int, public_key: paillier.PublicKey) -> paillier.EncryptedArray:
    return public_key.encrypt(read_shard(number, rows))


def sum_rows(shard: paillier.EncryptedArray) -> paillier.EncryptedArray:
    return shard.sum(axis=0)


def sum_parts(parts: list[paillier.EncryptedArray]) -> paillier.EncryptedArray:
    return paillier.stack(parts).sum(axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scheduler", help="its address, such as tcp://scheduler:8786")
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--rows", type=int, default=500)
    options = parser.parse_args()

    private_key = paillier.PrivateKey.generate()
    # One task at a time is enough for a worker, since a call uses all of its cores.
    local = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with Client(options.scheduler) if options.scheduler else Client(**local) as client:
        shards = client.map(encrypt_shard, range(options.shards), rows=options.rows, public_key=private_key.public_key)
        total = client.submit(sum_parts, client.map(sum_rows, shards)).result()
        processes = len(set(client.run(os.getpid).values()))

    sums = private_key.decrypt(total)
    np.testing.assert_allclose(sums, sum(read_shard(i, options.rows).sum(axis=0) for i in range(options.shards)))
    print(f"{options.shards * options.rows:,} rows on {processes} worker processes sum to {sums.round(3)}")


if __name__ == "__main__":
    main()

"""An encrypted tally: ballots are summed by district, and only the sums are decrypted.

A real election also needs a proof that each ballot holds one vote, and a private key that no one party has.
"""

import argparse

import matplotlib.pyplot as plt
import numpy as np

from gpucrypt import paillier

CANDIDATES = ["Red", "Green", "Blue", "Orange"]
DISTRICTS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voters", type=int, default=5000)
    parser.add_argument("--plot", default="tally.png")
    options = parser.parse_args()

    random = np.random.default_rng(1)
    districts = random.integers(DISTRICTS, size=options.voters)
    leanings = random.dirichlet([4] * len(CANDIDATES), size=DISTRICTS)
    ballots = random.multinomial(1, leanings[districts])  # a row of zeros with one 1, for each voter

    private_key = paillier.PrivateKey.generate()
    # Each row fits one ciphertext, with room for every voter's ballot to be added.
    encrypted = private_key.public_key.encrypt_packed(ballots, bound=1, additions=options.voters - 1)
    # Whoever counts has no key, and sends on only the sums.
    message = encrypted.bincount(districts, DISTRICTS).to_bytes()
    votes = private_key.decrypt(paillier.PackedArray.from_bytes(message))

    np.testing.assert_array_equal(votes, [ballots[districts == district].sum(axis=0) for district in range(DISTRICTS)])
    for name, total in zip(CANDIDATES, votes.sum(axis=0), strict=True):
        print(f"{name:6}{total:6} votes")

    _, axes = plt.subplots(layout="constrained")
    for name, own, top in zip(CANDIDATES, votes.T, votes.cumsum(axis=1).T, strict=True):
        axes.bar(range(1, DISTRICTS + 1), own, bottom=top - own, label=name, color=f"tab:{name.lower()}")
    axes.set(xlabel="District", ylabel="Votes", title=f"{options.voters:,} ballots, counted while encrypted")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    plt.savefig(options.plot)


if __name__ == "__main__":
    main()

"""Three hospitals fit one logistic regression, without showing each other their patients.

In each round, each encrypts the gradient on its own patients. A server adds those up without the key, and the key's
holder decrypts only the sum. The data is scikit-learn's copy of the Wisconsin diagnostic breast cancer set.
"""

import argparse
from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from gpucrypt import paillier

Floats = NDArray[np.float64]

HOSPITALS = 3
PENALTY = 0.05  # on the square of the weights, for each patient
STEP = 1.0


def gradient(weights: Floats, features: Floats, labels: Floats) -> Floats:
    """Of the loss, summed over these patients."""
    return np.asarray(features.T @ (1 / (1 + np.exp(-features @ weights)) - labels))


def fit(features: Floats, labels: Floats, rounds: int, add_up: Callable[[list[Floats]], Floats]) -> list[Floats]:
    """The weights after each round of gradient descent."""
    shares = list(zip(np.array_split(features, HOSPITALS), np.array_split(labels, HOSPITALS), strict=True))
    history = [np.zeros(features.shape[1])]
    for _ in range(rounds):
        weights = history[-1]
        total = add_up([gradient(weights, *share) for share in shares])
        history.append(weights - STEP * (total / len(labels) + PENALTY * weights))
    return history


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--plot", default="federated_regression.png")
    options = parser.parse_args()

    measurements, labels = load_breast_cancer(return_X_y=True)
    features = np.column_stack([scale(measurements), np.ones(len(labels))])
    private_key = paillier.PrivateKey.generate()

    def add_up_encrypted(gradients: list[Floats]) -> Floats:
        # 31 numbers of this size fit one ciphertext.
        key = private_key.public_key
        sent = [key.encrypt_packed(own, bound=2**12, scale=48, additions=HOSPITALS - 1).to_bytes() for own in gradients]
        received = [paillier.PackedArray.from_bytes(message) for message in sent]
        total = sum(received[1:], received[0]).to_bytes()
        return np.asarray(private_key.decrypt(paillier.PackedArray.from_bytes(total)))

    federated = fit(features, labels, options.rounds, add_up_encrypted)
    plain = fit(features, labels, options.rounds, lambda gradients: np.sum(gradients, axis=0))
    np.testing.assert_allclose(federated, plain, atol=1e-10)

    peer = LogisticRegression(C=1 / (PENALTY * len(labels)), fit_intercept=False, tol=1e-10).fit(features, labels)
    print(f"Accuracy: {np.mean((features @ federated[-1] > 0) == labels):.1%}")
    print(f"Largest difference from the same rounds in the clear: {np.abs(federated[-1] - plain[-1]).max():.0e}")
    print(f"Largest difference from scikit-learn's weights: {np.abs(federated[-1] - peer.coef_[0]).max():.0e}")

    _, axes = plt.subplots(layout="constrained")
    for history, style, name in [(plain, "-", "in the clear"), (federated, ".", "encrypted")]:
        margins = (2 * labels - 1) * (np.array(history) @ features.T)
        axes.plot(np.logaddexp(0, -margins).mean(axis=1), style, label=name)
    axes.set(xlabel="Round", ylabel="Mean loss", title=f"Logistic regression across {HOSPITALS} hospitals")
    axes.legend()
    plt.savefig(options.plot)


if __name__ == "__main__":
    main()

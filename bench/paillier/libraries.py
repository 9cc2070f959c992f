"""One Paillier library in a process of its own, which compare.py drives. It must run on Python 3.8, for IPCL.

It reads the name of an operation from each line, and answers with the CPU seconds for one item, or nan if it lacks that.
"""

from __future__ import annotations

import math
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

KEY_BITS = 2048


@dataclass
class Library:
    """Operations on whole arrays. `decrypt` gives floats."""

    encrypt: dict[str, Callable[[Any], Any]]
    decrypt: Callable[[Any], Any]
    add: Callable[[Any, Any], Any] = lambda x, y: x + y
    multiply: Callable[[Any, Any], Any] = lambda x, y: x * y
    #: Whatever gives the same values again, from an encrypted array.
    others: dict[str, Callable[[Any], Any]] = field(default_factory=dict)
    product_scale: float = 1
    #: A library that takes one item at a time has the same rate on fewer.
    most_items: int = sys.maxsize


def ours() -> Library:
    from gpucrypt import paillier

    key = paillier.PrivateKey.generate(KEY_BITS)
    encrypt: dict[str, Callable[[Any], Any]] = {
        "encrypt, textbook": lambda x: key.public_key.encrypt(x, short_randomness=False),
        "encrypt, short": key.public_key.encrypt,
        "encrypt by the private key, textbook": lambda x: key.encrypt(x, short_randomness=False),
        "encrypt by the private key, short": key.encrypt,
    }
    others: dict[str, Callable[[Any], Any]] = {
        "re-randomise": lambda c: c.rerandomized(),
        "to bytes and back, untouched": lambda c: paillier.EncryptedArray.from_bytes(c.to_bytes()),
    }
    return Library(encrypt, key.decrypt, others=others)


def phe() -> Library:
    from phe import generate_paillier_keypair, util

    assert util.HAVE_GMP, "phe is compared with gmpy2"
    public, private = generate_paillier_keypair(n_length=KEY_BITS)
    return Library(
        {"encrypt, textbook": lambda x: [public.encrypt(value) for value in x.tolist()]},
        lambda c: [private.decrypt(one) for one in c],
        lambda c, d: [one + d[i] for i, one in enumerate(c)],
        lambda c, x: [c[i] * factor for i, factor in enumerate(x.tolist())],
        {"re-randomise": lambda c: [one.obfuscate() or one for one in c]},
        most_items=40,
    )


def heu() -> Library:
    import heu.numpy
    import heu.phe

    scheme = heu.phe.SchemaType.ZPaillier
    kit, encoder = heu.numpy.setup(scheme, KEY_BITS), heu.phe.FloatEncoder(scheme, 2**53)
    return Library(
        {"encrypt, short": lambda x: kit.encryptor().encrypt(kit.array(x, encoder))},
        lambda c: kit.decryptor().decrypt(c).to_numpy(heu.phe.BigintEncoder(scheme)) / 2**53,
        kit.evaluator().add,
        lambda c, x: kit.evaluator().mul(c, kit.array(x, encoder)),
        product_scale=2**53,
        most_items=200,
    )


def ipcl() -> Library:
    from ipcl_python import PaillierKeypair

    public, private = PaillierKeypair.generate_keypair(KEY_BITS, True)
    textbook = type(public)(public.n, KEY_BITS, False)
    return Library(
        {"encrypt, textbook": textbook.encrypt, "encrypt, short": public.encrypt}, private.decrypt, most_items=400
    )


def seconds_for(call: Callable[[], Any]) -> tuple[float, Any]:
    start, calls = time.process_time(), 0
    while True:
        result, calls = call(), calls + 1
        elapsed = time.process_time() - start
        if elapsed > 0.1:
            return elapsed / calls, result


def main() -> None:
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a library may log there
    library = {"gpucrypt": ours, "phe": phe, "sf-heu": heu, "IPCL": ipcl}[sys.argv[1]]()
    x, y = np.random.default_rng(1).random((2, min(int(sys.argv[2]), library.most_items)))
    x, y = 2 * x - 1, 2 * y - 1
    for encrypt in library.encrypt.values():
        encrypt(x[:8])  # makes its tables
    c, d = encrypt(x), encrypt(y)

    def bound(function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
        return lambda: function(*arguments)

    operations = {
        **{name: (bound(function, x), x) for name, function in library.encrypt.items()},
        **{name: (bound(function, c), x) for name, function in library.others.items()},
        "decrypt": (bound(library.decrypt, c), x),
        "add": (bound(library.add, c, d), x + y),
        "multiply by floats of 53 bits": (bound(library.multiply, c, y), x * y * library.product_scale),
    }
    print("ready", file=answers)
    checked = set()
    for name in map(str.strip, sys.stdin):
        seconds = math.nan
        if name in operations:
            call, expected = operations[name]
            seconds, result = seconds_for(call)
            if name not in checked:
                checked.add(name)
                values = result if name == "decrypt" else library.decrypt(result)
                np.testing.assert_allclose(np.asarray(values, float), expected, rtol=1e-9)
        print(seconds / len(x), file=answers)


if __name__ == "__main__":
    main()

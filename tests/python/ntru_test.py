"""NTRU's binding. The C++ tests hold the arithmetic to the public vectors."""

import pickle

import numpy as np
import pytest

from gpucrypt import ItemError, ntru

SMALL = "ntruhps2048509"


def test_both_sides_agree(backend):
    key = ntru.PrivateKey.generate(SMALL)
    ciphertexts, secrets = ntru.encapsulate(key.public_key, 2)
    assert ntru.decapsulate(key, ciphertexts) == secrets and secrets[0] != secrets[1]


def test_a_key_for_each_item_of_any_set():
    keys = [ntru.PrivateKey.generate(params) for params in (SMALL, "ntruhrss701")]
    made = ntru.encapsulate([key.public_key for key in keys], progress=lambda *_: None)
    assert [len(ciphertext) for ciphertext in made.ciphertexts] == [699, 1138]  # from the specification
    assert ntru.decapsulate(pickle.loads(pickle.dumps(keys)), made.ciphertexts) == made.secrets
    with pytest.raises(ItemError, match="item 1: .*ntruhrss701") as caught:
        ntru.decapsulate(keys[0], made.ciphertexts)
    assert caught.value.results == [made.secrets[0], None]
    with pytest.raises(ValueError, match="2 keys, 3 secrets"):
        ntru.encapsulate([key.public_key for key in keys], 3)
    assert ntru.encapsulate(keys[0].public_key, 0) == ([], [])


def test_given_randomness_and_key_files(rng, tmp_path):
    lengths = ntru.info(SMALL)
    seed, coins = rng.randbytes(lengths.key_randomness), rng.randbytes(lengths.encapsulation_randomness)
    key = ntru.PrivateKey.generate_from(SMALL, seed)
    (tmp_path / "key").write_bytes(key.encoded())
    assert (
        ntru.PrivateKey.load(SMALL, tmp_path / "key").encoded() == ntru.PrivateKey.generate_from(SMALL, seed).encoded()
    )
    public = pickle.loads(pickle.dumps(key.public_key))
    assert public == key.public_key and len(public.encoded()) == lengths.public_key
    (ciphertext,), (secret,) = ntru.encapsulate_from(public, [coins])
    with pytest.raises(ItemError, match="item 0") as caught:
        ntru.encapsulate_from(public, [b"", coins])
    assert caught.value.results == [None, (ciphertext, secret)]
    with pytest.raises(ValueError, match="key: "):
        ntru.PublicKey.load(SMALL, tmp_path / "key")
    with pytest.raises(ValueError, match="kyber"):
        ntru.PrivateKey.generate("kyber")


def test_convolution_against_numpy():
    random = np.random.default_rng(1)
    a, h = random.integers(-70000, 70000, (2, 3, 11))
    r = random.integers(-1, 2, (3, 11))

    def cyclic(left, right):
        return [sum(x * np.roll(g, i) for i, x in enumerate(f)) % 2048 for f, g in zip(left, right, strict=True)]

    assert np.array_equal(ntru.convolve(a, h, 2048), cyclic(a, h))
    assert np.array_equal(ntru.convolve_ternary(r, h[0], 2048), cyclic(r, [h[0]] * 3))
    assert np.array_equal(ntru.convolve(a[0], h[0], 2048), cyclic(a, h)[0])
    r[1, 4] = 256
    with pytest.raises(ItemError, match="item 1"):
        ntru.convolve_ternary(r, h, 2048)

"""ML-KEM's binding. The C++ tests hold the arithmetic to the public vectors."""

import hashlib
import pickle

import pytest

from gpucrypt import ItemError, Queue, mlkem

SET = "ML-KEM-768"


def test_it_gives_what_openssl_gave(backend):
    """tests/mlkem/kem_test.cpp says what the digest is of."""
    (key,) = mlkem.generate_keys_from(SET, [bytes(range(64))])
    (ciphertext,), (secret,) = mlkem.encapsulate_from(key.public_key, [bytes(range(64, 96))])
    encoded = mlkem.encapsulate_encoded_from(SET, [key.public_key.encoded()], [bytes(range(64, 96))])
    assert encoded == ([ciphertext], [secret])
    same, rejected = mlkem.decapsulate(key, [ciphertext, ciphertext[:-1] + bytes([ciphertext[-1] ^ 1])])
    digest = hashlib.sha256(key.encoded() + ciphertext + secret + rejected).hexdigest()
    assert same == secret and digest == "1d3fbd390097d6e67da8543481d538d0d653ad538e2f5170e4b83c08d367ac43"


def test_a_key_for_each_item_of_any_set():
    keys = [*mlkem.generate_keys("ML-KEM-512", 3, progress=lambda *_: None), mlkem.PrivateKey.generate("ML-KEM-1024")]
    made = mlkem.encapsulate([key.public_key for key in keys])
    assert [len(ciphertext) for ciphertext in made.ciphertexts] == [768, 768, 768, 1568]  # from the standard
    assert mlkem.decapsulate(pickle.loads(pickle.dumps(keys)), made.ciphertexts) == made.secrets
    assert len({key.seed() for key in keys}) == 4 and mlkem.generate_keys(SET, 0) == []


def test_a_bad_public_key_fails_its_item():
    key = mlkem.PrivateKey.generate(SET)
    with pytest.raises(ItemError, match="item 0: .*3329") as caught:
        mlkem.encapsulate_encoded(SET, [b"\xff" * mlkem.info(SET).public_key, key.public_key.encoded()])
    failed, (ciphertext, secret) = caught.value.results
    assert failed is None and mlkem.decapsulate(key, [ciphertext]) == [secret]


def test_keys_in_their_forms(tmp_path):
    key = mlkem.PrivateKey.generate_from(SET, bytes(64))
    (tmp_path / "key").write_text(key.pem())
    assert mlkem.PrivateKey.load(tmp_path / "key").seed() == bytes(64)
    assert mlkem.PublicKey.load(tmp_path / "key") == mlkem.PublicKey.parse(key.public_key.pem()) == key.public_key
    assert pickle.loads(pickle.dumps(key.public_key)) == key.public_key
    expanded = pickle.loads(pickle.dumps(mlkem.PrivateKey.parse(key.encoded())))
    assert (expanded.params, expanded.seed(), expanded.encoded()) == (SET, None, key.encoded())
    with pytest.raises(ValueError, match="key: .*not ML-KEM-512"):
        mlkem.PrivateKey.load(tmp_path / "key", "ML-KEM-512")
    with pytest.raises(ValueError, match="kyber"):
        mlkem.PrivateKey.generate("kyber")


def test_requests():
    with Queue() as queue:
        public, seed = queue.submit(mlkem.generate_request(SET)).result()
        ciphertext, secret = queue.submit(mlkem.encapsulate_request(mlkem.PublicKey(SET, public))).result()
        assert queue.submit(mlkem.decapsulate_request(mlkem.PrivateKey(SET, seed), ciphertext)).result() == secret
        ciphertext, secret = queue.submit(mlkem.encapsulate_encoded_request(SET, public)).result()
        assert mlkem.decapsulate(mlkem.PrivateKey(SET, seed), [ciphertext]) == [secret]

"""RSA and blind RSA, against pyca/cryptography."""

import hashlib
import json
import pickle

import numpy as np
import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding

from gpucrypt import ItemError, blind_rsa, rsa

MESSAGES = [b"", b"one", b"\0" * 20]
SHA256 = hashes.SHA256()


@pytest.fixture(scope="module")
def pem():
    return rsa.generate_private_pems(1024, 1, password="sesame")[0]


@pytest.fixture(scope="module")
def key(pem):
    return rsa.PrivateKey.parse(pem, password=b"sesame")


@pytest.fixture(scope="module")
def peer(pem):
    return serialization.load_pem_private_key(pem, b"sesame")


def test_signatures(backend, key, peer):
    theirs = [peer.sign(message, padding.PKCS1v15(), SHA256) for message in MESSAGES]
    assert rsa.sign(key, rsa.Pkcs1Signature(), MESSAGES) == theirs
    claimed = [theirs[0], theirs[0], b"short"]
    assert rsa.verify(key.public_key, rsa.Pkcs1Signature(), MESSAGES, claimed) == [True, False, False]


def test_pss_with_its_options(key, peer):
    scheme = rsa.Pss("SHA-384", mgf1_hash="sha256", salt_length=7)
    options = padding.PSS(padding.MGF1(SHA256), 7), hashes.SHA384()
    digests = [hashlib.sha384(message).digest() for message in MESSAGES]
    for signatures in rsa.sign(key, scheme, MESSAGES, blinding=True), rsa.sign_digests(key, scheme, digests):
        for message, signature in zip(MESSAGES, signatures, strict=True):
            peer.public_key().verify(signature, message, *options)
    theirs = peer.sign(MESSAGES[0], *options)
    assert rsa.verify_digests(key.public_key, scheme, digests[:2], [theirs] * 2) == [True, False]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (rsa.Oaep("sha256", "sha1", b"label"), padding.OAEP(padding.MGF1(hashes.SHA1()), SHA256, b"label")),
        (rsa.Pkcs1Encryption(), padding.PKCS1v15()),
    ],
)
def test_encryption(key, peer, ours, theirs):
    assert [peer.decrypt(one, theirs) for one in rsa.encrypt(key.public_key, ours, MESSAGES)] == MESSAGES
    assert rsa.decrypt(key, ours, [peer.public_key().encrypt(message, theirs) for message in MESSAGES]) == MESSAGES


def test_raw_blocks_from_the_rows_of_an_array(key, peer):
    blocks = np.asfortranarray(np.arange(256, dtype=np.uint8).reshape(2, 128) // 2)
    signed = rsa.sign_raw(key, blocks)
    d, n = peer.private_numbers().d, key.public_key.n
    assert [int.from_bytes(one, "big") for one in signed] == [
        pow(int.from_bytes(bytes(b), "big"), d, n) for b in blocks
    ]
    assert rsa.encrypt(key.public_key, rsa.Raw(), map(memoryview, signed)) == [bytes(block) for block in blocks]


def test_a_key_for_each_item():
    keys = rsa.generate_private_keys(512, 2) + [rsa.PrivateKey.generate(768)]
    publics = [one.public_key for one in keys]
    signatures = rsa.sign(keys, rsa.Pss(), MESSAGES, progress=lambda *_: None)
    assert [len(signature) for signature in signatures] == [64, 64, 96]
    assert rsa.verify(publics[::-1], rsa.Pss(), MESSAGES, signatures) == [False, True, False]
    with pytest.raises(ValueError, match="2 keys, 3 messages"):
        rsa.sign(keys[:2], rsa.Pss(), MESSAGES)


def test_one_bad_ciphertext_loses_no_other(key):
    first, second = rsa.encrypt(key.public_key, rsa.Oaep(), [b"a", b"b"])
    with pytest.raises(ItemError, match="item 1: decryption failed") as caught:
        rsa.decrypt(key, rsa.Oaep(), [first, bytes(128), second])
    assert caught.value.results == [b"a", None, b"b"]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda key: rsa.sign(key, rsa.Pss(), b"one"), TypeError, "put a single one in a list"),
        (lambda key: rsa.sign(key, rsa.Pss(), [b"", "text"]), TypeError, r"messages\[1\] must be a bytes-like.* str"),
        (lambda key: rsa.sign(key, rsa.Pss(), np.zeros(3, np.uint8)), TypeError, r"messages\[0\]"),
        (lambda key: rsa.sign(key, rsa.Pss(), np.zeros((3, 3))), TypeError, r"messages\[0\]"),
        (lambda key: rsa.sign(key, rsa.Oaep(), [b""]), TypeError, "scheme must be .*Pss"),
        (lambda key: rsa.sign(key, rsa.Pss("md5"), [b""]), ValueError, "md5"),
        (lambda key: rsa.sign([key, key.public_key], rsa.Pss(), [b""] * 2), TypeError, r"keys\[1\] must be"),
        (lambda key: rsa.PrivateKey.parse(key.public_key.pem()), ValueError, "public"),
        (lambda key: rsa.PrivateKey.load("no such file"), FileNotFoundError, "no such file"),
        (lambda key: rsa.PublicKey.load(key.public_key.pem()), ValueError, "^a key's text was given[^-]*$"),
        (lambda key: rsa.PublicKey.load(__file__), ValueError, "rsa_test.py: "),
        (lambda key: rsa.PrivateKey("key.pem"), TypeError, r"load\(\)"),
        (lambda key: rsa.PrivateKey.generate(511), ValueError, "511"),
    ],
)
def test_bad_arguments(key, call, error, message):
    with pytest.raises(error, match=message):
        call(key)


def test_keys_from_files_and_numbers_pickle(pem, key, peer, tmp_path):
    path = tmp_path / "key.pem"
    path.write_bytes(pem)
    with pytest.raises(ValueError, match="password"):
        rsa.PrivateKey.load(path, password="wrong")
    secret = peer.private_numbers()
    n, e = secret.public_numbers.n, secret.public_numbers.e
    keys = [
        rsa.PrivateKey.load(path, password="sesame"),
        rsa.PrivateKey.from_numbers(n, e, secret.d),
        rsa.PrivateKey.from_numbers(n, e, secret.d, secret.p, secret.q),
    ]
    path.unlink()
    keys += pickle.loads(pickle.dumps(keys))
    assert rsa.sign(keys, rsa.Pkcs1Signature(), [b""] * 6) == [peer.sign(b"", padding.PKCS1v15(), SHA256)] * 6

    public = key.public_key
    assert (public.n, public.e, public.bits) == (n, e, 1024)
    same = [rsa.PublicKey.from_numbers(n, e), rsa.PublicKey.parse(public.jwk()), pickle.loads(pickle.dumps(public))]
    assert set(same) == {public} and public != rsa.PublicKey.from_numbers(n, 3)
    assert json.loads(public.jwk())["kid"] == public.thumbprint()


@pytest.mark.parametrize(("variant", "salt"), [("sha384_pss_randomized", 48), ("sha384_psszero_deterministic", 0)])
def test_blind_signatures(key, peer, variant, salt):
    public = key.public_key
    blinded, prepared, inverses = blind_rsa.blind(public, variant, MESSAGES)
    assert [one[blind_rsa.prefix_bytes(variant) :] for one in prepared] == MESSAGES
    signed = blind_rsa.sign(key, variant, blinded)
    signatures = blind_rsa.finalize(public, variant, prepared, signed, inverses)
    for message, signature in zip(prepared, signatures, strict=True):
        peer.public_key().verify(signature, message, padding.PSS(padding.MGF1(hashes.SHA384()), salt), hashes.SHA384())
    assert blind_rsa.verify(public, variant, prepared, signatures[::-1]) == [False, True, False]
    with pytest.raises(ItemError, match="item 0") as caught:
        blind_rsa.finalize(public, variant, prepared, signed[::-1], inverses)
    assert caught.value.results == [None, signatures[1], None]


def test_privacy_pass_key(key):
    published = blind_rsa.privacy_pass_key(key.public_key)
    assert blind_rsa.privacy_pass_key_id(key.public_key) == hashlib.sha256(published).digest()
    restricted = pickle.loads(pickle.dumps(rsa.PublicKey.parse(published)))
    assert blind_rsa.privacy_pass_key(restricted) == published and restricted != key.public_key
    with pytest.raises(ValueError, match="variant must be one of sha384_pss_randomized"):
        blind_rsa.blind(key.public_key, "pss", MESSAGES)

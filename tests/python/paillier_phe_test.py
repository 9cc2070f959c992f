"""Keys, numbers and JSON go to python-paillier and its tool, and come from them."""

import json
import subprocess
import sys

import numpy as np
import phe
import pytest

from gpucrypt import paillier

VALUES = [0.1, -3, 2.5e-12, 1e15, 0.0]


@pytest.fixture(scope="module")
def theirs():
    return phe.generate_paillier_keypair(n_length=1024)[1]


@pytest.fixture(scope="module")
def ours():
    return paillier.PrivateKey.generate(1024)


def test_raw_numbers_go_both_ways(theirs):
    key = paillier.PrivateKey.from_phe(theirs)
    assert key.public_key == paillier.PublicKey.from_phe(theirs.public_key)
    assert not key.public_key.has_short_randomness
    numbers = [0, 1, key.public_key.n - 1]
    assert [theirs.raw_decrypt(one) for one in key.public_key.raw_encrypt(numbers)] == numbers
    assert key.raw_decrypt([theirs.public_key.raw_encrypt(one) for one in numbers]) == numbers


def test_their_numbers_come_in(theirs):
    key, encrypt = paillier.PrivateKey.from_phe(theirs), theirs.public_key.encrypt
    assert key.decrypt(paillier.from_phe([encrypt(value) for value in VALUES])).tolist() == VALUES
    integers = paillier.from_phe([[encrypt(-(2**63))], [encrypt(7) * 3]])
    assert (integers.scale, integers.bound, key.decrypt(integers).tolist()) == (0, 2**64, [[-(2**63)], [21]])
    assert key.decrypt(paillier.from_phe(encrypt(1e-100)) * 2) == 2e-100
    assert key.decrypt(paillier.from_phe(encrypt(1e30), bound=1e31)) == int(1e30)
    assert paillier.from_phe(encrypt(5) * 0).ciphertexts() != [1]
    with pytest.raises(OverflowError, match="outside the array's bound"):
        key.decrypt(paillier.from_phe(encrypt(1e30)))
    with pytest.raises(ValueError, match="item 1 has the scale 56"):
        paillier.from_phe([encrypt(1), encrypt(0.5)], scale=8)
    with pytest.raises(ValueError, match="item 1: the ciphertext shares a factor"):
        paillier.from_phe([encrypt(1), phe.EncryptedNumber(theirs.public_key, 0)])
    with pytest.raises(ValueError, match="item 1 is encrypted under another key"):
        paillier.from_phe([encrypt(1), phe.PaillierPublicKey(2**1279 - 1).encrypt(1)])


@pytest.mark.parametrize("scale", [None, 101])
def test_our_numbers_go_out(ours, scale):
    c = ours.public_key.encrypt([VALUES, VALUES], scale=scale)
    assert [ours.to_phe().decrypt(number + 0) for number in (c * -2).to_phe()[1]] == [-2 * value for value in VALUES]
    assert (c[0, 0] * 0).to_phe().ciphertext(be_secure=False) != 1


def test_lists_in_json_go_both_ways(ours):
    key = ours.to_phe()
    numbers = [key.public_key.encrypt(value) for value in VALUES]
    pairs = [(str(number.ciphertext()), number.exponent) for number in numbers]
    text = json.dumps({"public_key": {"g": key.public_key.g, "n": key.public_key.n}, "values": pairs}, indent=1)
    for saved in text, "\ufeff" + text.replace("\n", "\r\n"), text.encode("utf-16"), text.encode("utf-8-sig"):
        assert ours.decrypt(paillier.from_json(saved)).tolist() == VALUES

    sent = json.loads(ours.public_key.encrypt(VALUES).to_json())
    public_key = phe.PaillierPublicKey(int(sent["public_key"]["n"]))
    assert [key.decrypt(phe.EncryptedNumber(public_key, int(v), e)) for v, e in sent["values"]] == VALUES
    for values in np.eye(2), np.zeros(0), np.zeros((2, 0)):
        assert ours.decrypt(paillier.from_json(ours.encrypt(values).to_json())).tolist() == values.tolist()
    for bad, words in [("[]", "must have"), ('{"v": "1", "e": 0}', "pass public_key"), (text[:-1], "Expecting")]:
        with pytest.raises(ValueError, match=words):
            paillier.from_json(bad)


def test_the_tools_files_go_both_ways(ours, tmp_path):
    def pheutil(*arguments):
        command = [sys.executable, "-c", "from phe.command_line import cli; cli()", *arguments]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    (tmp_path / "ours").write_text(ours.to_json())
    (tmp_path / "ours.pub").write_text(ours.public_key.to_json())
    (tmp_path / "number").write_text(ours.public_key.encrypt(-1.25).to_json())
    assert float(pheutil("decrypt", "ours", "number")) == -1.25
    assert ours.decrypt(paillier.from_json(pheutil("encrypt", "ours.pub", "3.5"), public_key=ours.public_key)) == 3.5

    pheutil("genpkey", "--keysize", "1024", "theirs")
    pheutil("extract", "theirs", "theirs.pub")
    public_text = (tmp_path / "theirs.pub").read_text()
    key = paillier.PrivateKey.from_json((tmp_path / "theirs").read_bytes())
    assert key.public_key == paillier.PublicKey.from_json(public_text)
    with pytest.raises(ValueError, match="not a private one"):
        paillier.PrivateKey.from_json(public_text)

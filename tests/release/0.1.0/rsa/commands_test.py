"""`gpucrypt rsa` as a user runs it, beside the `openssl` program. GPUCRYPT and OPENSSL name the two."""

import os
import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

GPUCRYPT = os.path.abspath(os.environ["GPUCRYPT"])
OPENSSL = os.environ.get("OPENSSL", "openssl")


def run_rsa(arguments, lines=()):
    text = "".join(line + "\n" for line in lines)
    command = [GPUCRYPT, "rsa", *arguments.split()]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def rsa(arguments, lines=()):
    done = run_rsa(arguments, lines)
    assert (done.returncode, done.stderr) == (0, ""), done
    return done.stdout.split()


def openssl(arguments, data=b""):
    done = subprocess.run([OPENSSL, *arguments.split()], input=data, capture_output=True, check=False)
    assert done.returncode == 0, done
    return done.stdout


def openssl_rejects_implicitly():
    return tuple(map(int, re.findall(rb"\d+", openssl("version"))[:2])) >= (3, 2)


class RsaCommands(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        rsa("keygen --bits 1024 --out key")

    def assert_call_fails(self, arguments, words):
        done = run_rsa(arguments, ["00"])
        self.assertEqual((done.returncode, done.stdout), (2, ""), arguments)
        self.assertIn(words, done.stderr)

    def test_keygen_writes_a_pair_that_openssl_accepts(self):
        self.assertEqual(Path("key").stat().st_mode & 0o777, 0o600)
        self.assertTrue(Path("key").read_text().startswith("-----BEGIN PRIVATE KEY-----"))
        self.assertIn(b"1024 bit", openssl("pkey -in key -check -text -noout"))
        self.assertEqual(openssl("pkey -in key -pubout"), Path("key.pub").read_bytes())

    def test_keygen_replaces_files_only_by_force(self):
        before = Path("key").read_text()
        self.assert_call_fails("keygen --bits 512 --out key", "key exists; --force")
        Path("other.pub").write_text("mine")
        self.assert_call_fails("keygen --bits 512 --out other", "other.pub exists")
        self.assert_call_fails("keygen --bits 513 --out key --force", "even number")
        self.assert_call_fails("keygen --bits 512 --out no/key", "cannot write no/key")
        self.assert_call_fails("keygen --bits 512 --out . --force", "not an ordinary file")
        self.assertEqual(Path("key").read_text(), before)

        Path("key").chmod(0o644)
        rsa("keygen --bits 512 --out key --force")
        self.assertEqual(Path("key").stat().st_mode & 0o777, 0o600)
        self.assertIn(b"512 bit", openssl("pkey -pubin -in key.pub -text -noout"))
        self.assertEqual(sorted(os.listdir()), ["key", "key.pub", "other.pub"])

    def test_pkcs1_signatures_equal_openssls(self):
        expected = [openssl("dgst -sha384 -sign key", message).hex() for message in (b"", b"abc")]
        for options in ("", "--no-crt", "--backend reference", "--backend cpu --threads 2"):
            self.assertEqual(rsa(f"sign --key key --scheme pkcs1 --hash sha384 {options}", ["-", "616263"]), expected)

    def test_pss_works_in_both_directions(self):
        theirs = "dgst -sha256 -sigopt rsa_padding_mode:pss"
        signature = openssl(f"{theirs} -sigopt rsa_pss_saltlen:max -sign key", b"abc").hex()
        self.assertEqual(rsa("verify --key key.pub --scheme pss", [f"616263 {signature}"]), ["ok"])
        done = run_rsa("verify --key key.pub --scheme pss --salt-length 32", [f"616263 {signature}"])
        self.assertEqual((done.returncode, done.stdout), (1, "bad\n"))

        [signature] = rsa("sign --key key --scheme pss --mgf1-hash sha1 --salt-length 7", ["616263"])
        Path("sig").write_bytes(bytes.fromhex(signature))
        openssl(f"{theirs} -sigopt rsa_mgf1_md:sha1 -sigopt rsa_pss_saltlen:7 -verify key.pub -signature sig", b"abc")

    def test_encryption_works_in_both_directions(self):
        oaep = "oaep -pkeyopt rsa_oaep_md:sha224 -pkeyopt rsa_mgf1_md:sha1 -pkeyopt rsa_oaep_label:0102"
        for ours, theirs, message in [
            ("oaep --hash sha224 --mgf1-hash sha1 --label 0102", oaep, b"\0abc"),
            ("pkcs1", "pkcs1", b"\0abc"),
            ("raw", "none", bytes(range(128))),
        ]:
            pkeyutl = f"pkeyutl -inkey key -pkeyopt rsa_padding_mode:{theirs}"
            [ciphertext] = rsa(f"encrypt --key key.pub --scheme {ours}", [message.hex()])
            self.assertEqual(openssl(f"{pkeyutl} -decrypt", bytes.fromhex(ciphertext)), message)
            ciphertext = openssl(f"{pkeyutl} -encrypt", message).hex()
            self.assertEqual(rsa(f"decrypt --key key --scheme {ours}", [ciphertext]), [message.hex()])

    def test_an_empty_message_is_a_message(self):
        ciphertexts = rsa("encrypt --key key --scheme oaep", ["-"])
        self.assertEqual(rsa("decrypt --key key --scheme oaep", ciphertexts), ["-"])

    def test_implicit_rejection_equals_openssls(self):
        if not openssl_rejects_implicitly():
            self.assertNotIn("GPUCRYPT_TEST_NEEDS_IMPLICIT_REJECTION", os.environ)
            self.skipTest("needs OpenSSL 3.2")
        for bits, primes in [(512, 2), (1031, 2), (1536, 3), (2048, 2)]:
            openssl(f"genrsa -out key -primes {primes} {bits}")
            ciphertexts = [random.Random(i).getrandbits(bits - 1).to_bytes((bits + 7) // 8, "big") for i in range(12)]
            expected = [openssl("pkeyutl -decrypt -inkey key", text).hex() or "-" for text in ciphertexts]
            self.assertEqual(rsa("decrypt --key key --scheme pkcs1", [text.hex() for text in ciphertexts]), expected)

    def test_a_bad_item_spares_the_rest(self):
        [good] = rsa("encrypt --key key --scheme oaep", ["07"])
        done = run_rsa("decrypt --key key --scheme oaep", [good[2:], good, "ff" * 128, "00" * 128, "xy", good])
        self.assertEqual((done.returncode, done.stdout.split()), (1, ["error", "07", "error", "error", "error", "07"]))
        self.assertEqual(
            done.stderr.splitlines()[:3],
            [
                "line 1: the ciphertext has 127 bytes, not 128",
                "line 3: the ciphertext is not below the modulus",
                "line 4: decryption failed",
            ],
        )

    def test_verify_takes_a_certificate_and_a_header_row(self):
        Path("empty.cnf").touch()
        openssl("req -config empty.cnf -x509 -key key -subj /CN=test -out certificate")
        [signature] = rsa("sign --key key --scheme pkcs1", ["01"])
        lines = ["signature,message", f"{signature},01", f"{signature},02", f"{signature[2:]},01"]
        done = run_rsa("verify --key certificate --scheme pkcs1", lines)
        self.assertEqual((done.returncode, done.stdout.split()), (1, ["ok", "bad", "bad"]))

    def test_passwords(self):
        Path("right").write_bytes("\ufeff p\u00e4ss word\r\nignored\r\n".encode())
        Path("plain").write_bytes(" p\u00e4ss word\n".encode())
        Path("wrong").write_text("password")
        openssl("pkey -in key -aes256 -passout file:plain -out locked")
        sign = "sign --scheme pkcs1 --key"
        self.assertEqual(rsa(f"{sign} locked --password-file right", ["01"]), rsa(f"{sign} key", ["01"]))
        self.assert_call_fails(f"{sign} locked", "needs a password; give it with --password-file")
        self.assert_call_fails(f"{sign} locked --password-file wrong", "the password is wrong")
        Path("wide").write_text("p\u00e4ss", encoding="utf-16")
        self.assert_call_fails("keygen --bits 512 --out new --password-file wide", "not UTF-16")
        self.assert_call_fails(f"{sign} locked --password-file nothing", "cannot read nothing: No such file")
        self.assert_call_fails(f"{sign} locked --password-file .", "Is a directory")
        self.assert_call_fails(f"{sign} locked --password-file -", "cannot both come from standard input")

        rsa("keygen --bits 512 --out new --password-file right")
        self.assertIn("ENCRYPTED", Path("new").read_text())
        self.assertEqual(openssl("pkey -in new -passin file:plain -pubout"), Path("new.pub").read_bytes())

    def test_an_rsa_pss_key_gives_the_defaults(self):
        options = "-pkeyopt rsa_keygen_bits:1024 -pkeyopt rsa_pss_keygen_md:sha384 -pkeyopt rsa_pss_keygen_saltlen:40"
        openssl(f"genpkey -algorithm RSA-PSS {options} -out key")
        [signature] = rsa("sign --key key --scheme pss", ["616263"])
        Path("sig").write_bytes(bytes.fromhex(signature))
        openssl("dgst -sha384 -prverify key -signature sig", b"abc")
        self.assert_call_fails("sign --key key --scheme pss --hash sha256", "allows only sha384")

    def test_a_wrong_call_is_named(self):
        for arguments, words in [
            ("sign --key key.pub --scheme pss", "key.pub: this is a public key"),
            ("sign --key nothing --scheme pss", "nothing: No such file"),
            ("sign --key key", "--scheme is required"),
            ("sign --key key --scheme oaep", "oaep"),
            ("sign --key key --scheme pss --hash md5", "unknown hash 'md5'"),
            ("sign --key key --scheme pss --salt-length 95", "94 fit"),
            ("sign --key key --scheme pss --salt-length -1", "--salt-length"),
            ("sign --key key --scheme pkcs1 --salt-length 0", "--salt-length has no meaning"),
            ("decrypt --key key --scheme pkcs1 --hash sha1", "--hash has no meaning"),
            ("encrypt --key key --scheme raw --label 00", "--label has no meaning"),
            ("encrypt --key key --scheme oaep --label xy", "--label"),
            ("encrypt --key key --scheme oaep --hash sha512", "too short for OAEP"),
        ]:
            self.assert_call_fails(arguments, words)


if __name__ == "__main__":
    unittest.main()

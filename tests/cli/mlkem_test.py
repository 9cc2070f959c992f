"""`gpucrypt mlkem`. The exchange with OpenSSL needs version 3.5 or later, which .ci/steps/mlkem.sh gives it."""

import hashlib
import os
import stat
import unittest
from pathlib import Path

from harness import ToolTest, openssl

SETS = ("ML-KEM-512", "ML-KEM-768", "ML-KEM-1024")


class Commands(ToolTest):
    def test_secrets_come_back_in_every_set(self):
        for option, length in (("--params ML-KEM-512", 768), ("", 1088), ("--params mlkem1024", 1568)):
            self.output(f"mlkem keygen {option} --out key --force")
            self.assertEqual(stat.S_IMODE(os.stat("key").st_mode), 0o600)
            sent = self.output("mlkem encaps --backend cpu --key key.pub --count 20")
            ciphertexts, secrets = zip(*map(str.split, sent.splitlines()), strict=True)
            self.assertEqual(({len(one) for one in ciphertexts}, len(set(secrets))), ({2 * length}, 20))
            received = self.lines("mlkem decaps --backend reference --key key", "ciphertext secret\n" + sent)
            self.assertEqual(received, list(secrets))

    def test_a_bad_line_fails_alone(self):
        Path("seed").write_bytes(bytes(range(64)))
        Path("public").write_bytes(bytes(1184))
        options = "--backend cpu --key seed --params ML-KEM-768"
        self.assert_refused(f"mlkem encaps {options}", "a seed is not read as a public key")
        ciphertext = self.output("mlkem encaps --backend cpu --key public").split()[0]
        secret = hashlib.shake_256(bytes(range(32, 64)) + bytes.fromhex(ciphertext)).hexdigest(32)  # it is rejected
        lines = f"{'00' * 768}\n{ciphertext}\n"
        self.assert_items_fail(f"mlkem decaps {options}", lines, ["error", secret], "fit an ML-KEM-512 ciphertext")

    def test_the_advised_encoding_reads_the_line(self):
        self.output("mlkem keygen --out key")
        for encoding in ("base64", "base64url"):
            sent = self.lines(f"mlkem encaps --backend cpu --key key.pub --encoding {encoding}")[0]
            ciphertext, secret = sent.split()
            decaps = "mlkem decaps --backend cpu --key key"
            self.assert_items_fail(decaps, ciphertext, ["error"], f"pass --encoding {encoding}\n")
            self.assertEqual(self.lines(f"{decaps} --encoding {encoding}", ciphertext), [secret])
        self.assert_items_fail(decaps, "aGVsbG8=", ["error"], "pass --encoding base64\n")

    def test_a_wrong_command_is_told_the_right_ones(self):
        self.assert_refused("mlkem", "`gpucrypt mlkem` needs a command; choose from keygen, encaps, decaps")
        self.assert_refused("mlkem encapsulate --key key", "`gpucrypt mlkem` has no command 'encapsulate'; choose")
        self.assert_refused("kyber keygen", "`gpucrypt` has no command 'kyber'; choose from")
        self.assert_refused("mlkem encaps --kye=key", "`gpucrypt mlkem encaps` has no option --kye;")
        self.assert_refused("mlkem encaps --key key more", "not expected: more")

    def test_a_wrong_call_is_refused(self):
        self.assert_refused("mlkem keygen --params kyber --out key", "the sets are ML-KEM-512")
        self.assert_refused("mlkem encaps --key key.pub", "key.pub: No such file")
        self.output("mlkem keygen --out key")
        self.assert_refused("mlkem keygen --out key", "--force")
        self.assert_refused("mlkem decaps --key key.pub", "a private key is needed")
        self.assert_refused("mlkem encaps --key key.pub --params ML-KEM-512", "is ML-KEM-768, not ML-KEM-512")


class WithOpenssl(ToolTest):
    def setUp(self):
        super().setUp()
        if b"ML-KEM-768" not in openssl("list -kem-algorithms"):
            self.assertNotIn("GPUCRYPT_TEST_NEEDS_MLKEM", os.environ)
            self.skipTest("this OpenSSL has no ML-KEM")

    def secret_by_openssl(self, key, ciphertext):
        return openssl(f"pkeyutl -decap -inkey {key}", bytes.fromhex(ciphertext)).hex()

    def test_it_takes_our_keys_and_ciphertexts(self):
        for name in SETS:
            self.output(f"mlkem keygen --params {name} --out key --force")
            self.assertEqual(openssl("pkey -in key -pubout"), Path("key.pub").read_bytes())
            in_seed_form = openssl("pkey -in key -provparam ml-kem.output_formats=seed-only")
            self.assertEqual(in_seed_form, Path("key").read_bytes())
            for line in self.lines("mlkem encaps --backend cpu --key key.pub --count 33")[::16]:
                ciphertext, secret = line.split()
                self.assertEqual(self.secret_by_openssl("key", ciphertext), secret)

    def test_we_take_its_keys_in_every_form_and_reject_as_it_does(self):
        for name in SETS:
            openssl(f"genpkey -algorithm {name} -out key")
            openssl("pkeyutl -encap -inkey key -out ciphertext -secret secret")
            genuine = Path("ciphertext").read_bytes().hex()
            forged = genuine[2:] + genuine[:2]
            expected = [Path("secret").read_bytes().hex(), self.secret_by_openssl("key", forged)]
            for container in ("PEM", "DER"):
                for form in ("seed-only", "priv-only", "seed-priv"):
                    openssl(f"pkey -in key -provparam ml-kem.output_formats={form} -outform {container} -out copy")
                    self.assertEqual(
                        self.lines("mlkem decaps --backend cpu --key copy", f"{genuine}\n{forged}"), expected
                    )
                openssl(f"pkey -in key -pubout -outform {container} -out public")
                ciphertext, secret = self.output("mlkem encaps --backend cpu --key public").split()
                self.assertEqual(self.secret_by_openssl("key", ciphertext), secret)

    def test_a_certificate_and_the_advice_for_other_forms(self):
        openssl("genpkey -algorithm ML-KEM-768 -aes256 -pass pass:word -out locked")
        self.assert_refused("mlkem decaps --key locked", "`openssl pkey -in FILE -out NEW`")
        openssl("pkey -in locked -out key -passin pass:word")
        openssl("pkey -in key -pubout -out public")
        openssl("genpkey -algorithm ED25519 -out issuer")
        openssl("x509 -new -subj /CN=test -key issuer -force_pubkey public -out certificate")
        ciphertext, secret = self.output("mlkem encaps --backend cpu --key certificate").split()
        self.assertEqual(self.lines("mlkem decaps --backend cpu --key key", ciphertext), [secret])
        Path("both").write_bytes(Path("locked").read_bytes() + Path("certificate").read_bytes())
        self.output("mlkem encaps --backend cpu --key both")
        for form in ("bare-seed", "bare-priv", "oqskeypair"):
            openssl(f"pkey -in key -provparam ml-kem.output_formats={form} -out older")
            self.assert_refused(
                "mlkem decaps --key older", f"{form}, from before the standard; convert it with `openssl pkey"
            )
            openssl("pkey -in older -out newer")
            self.assertEqual(self.lines("mlkem decaps --backend cpu --key newer", ciphertext), [secret])


if __name__ == "__main__":
    unittest.main()

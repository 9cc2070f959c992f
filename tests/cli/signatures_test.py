"""Digests, whole files, base64 and JWK on the command line, beside Python's own and the `openssl` program."""

import base64
import hashlib
import json
import random
import re
import subprocess
import unittest
from pathlib import Path

from harness import GPUCRYPT, ToolTest, openssl, run

SIGN = "rsa sign --key key --scheme pkcs1"
VERIFY = "rsa verify --key key.pub --scheme pkcs1"
ENCODERS = {
    "hex": bytes.hex,
    "base64": lambda data: base64.b64encode(data).decode(),
    "base64url": lambda data: base64.urlsafe_b64encode(data).decode().rstrip("="),
}


class KeyTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.output("rsa keygen --bits 1024 --out key")
        self.signature = openssl("dgst -sha256 -sign key", b"abc")


class Digests(KeyTest):
    def test_each_hash_that_the_help_lists(self):
        hashes = re.search(r"--hash \{(.*?)\}", self.output("rsa sign --help"))[1].split(",")
        self.assertIn("sha3-256", hashes)
        self.assertEqual(re.findall(r"sha[\d-]+", run(f"{SIGN} --hash md5")[2]), hashes)
        Path("file").write_bytes(b"abc")
        for name in hashes:
            expected = openssl(f"dgst -{name} -sign key file")
            self.assertEqual(self.lines(f"{SIGN} --hash {name}", "616263"), [expected.hex()])
            self.assertEqual(
                self.lines(f"{SIGN} --hash {name} --digests", openssl(f"dgst -{name} file")), [expected.hex()]
            )
            self.output(f"{SIGN} --hash {name} --force --files file")
            self.assertEqual(Path("file.sig").read_bytes(), expected)

    def test_lines_of_sha256sum(self):
        names = ["plain", "two words, #1", 'a "quote', "digest", "ab", "back\\", "new\nline", "x) = y"]
        for name in names:
            Path(name).write_bytes(b"abc")
        for options in [[], ["--binary"], ["--tag"]]:
            sums = subprocess.run(["sha256sum", *options, *names], capture_output=True, check=True, text=True).stdout
            self.assertEqual(self.lines(f"{SIGN} --digests", sums), [self.signature.hex()] * len(names))
            for signature, verdict in [(self.signature.hex(), "ok"), (self.signature[::-1].hex(), "bad")]:
                pasted = "".join(f"{line}\t{signature}\n" for line in sums.splitlines())
                self.assertEqual(run(f"{VERIFY} --digests", pasted)[1].split(), [verdict] * len(names))

    def test_lines_that_end_in_zeros_are_not_one_line(self):
        sums = f"{hashlib.sha256(b'abc').hexdigest()}  name\0" * 2
        self.assert_items_fail(f"{SIGN} --digests", sums, ["error"], "without --zero")
        self.assert_items_fail(f"{VERIFY} --digests", f"{sums}\t{self.signature.hex()}", ["error"], "without --zero")

    def test_bare_digests_and_tables(self):
        digest, signature = hashlib.sha256(b"abc").hexdigest(), self.signature.hex()
        self.assertEqual(self.lines(f"{SIGN} --digests", f"{digest}\nfile,digest\nmy file,{digest}\n"), [signature] * 2)
        lines = f"{digest} {signature}\n{digest}  {signature}\n{digest}  {signature} # a note\n"
        self.assertEqual(self.lines(f"{VERIFY} --digests", lines), ["ok"] * 3)
        self.assert_items_fail(f"{SIGN} --digests", f"{digest[:40]}  f\n{digest}\n", ["error", signature], "20 bytes")
        self.assert_items_fail(f"{VERIFY} --digests", f"{digest}  my file\n{digest}  f\n", ["error"] * 2, "signature")
        line = openssl("dgst -sha3-256", b"abc").decode()
        self.assert_items_fail(f"{SIGN} --digests", line, ["error"], "made with SHA3-256, but --hash is sha256")


class Files(KeyTest):
    def test_openssl_and_the_tool_accept_each_others_signatures(self):
        Path("empty").touch()
        Path("big one").write_bytes(random.Random(1).randbytes(1_000_003))
        for scheme, theirs in [("pkcs1", "dgst -sha384"), ("pss", "dgst -sha384 -sigopt rsa_padding_mode:pss")]:
            ours = f"--key key --scheme {scheme} --hash sha384 --files empty 'big one'"
            self.assertEqual(self.lines(f"rsa sign --force {ours}"), ["empty: ok", "big one: ok"])
            for name in ["empty", "big one"]:
                openssl(f"{theirs} -verify key.pub -signature '{name}.sig' '{name}'")
                openssl(f"{theirs} -sign key -out '{name}.sig' '{name}'")
            self.assertEqual(self.lines(f"rsa verify {ours}"), ["empty: ok", "big one: ok"])

    def test_a_file_fails_alone(self):
        for name in "abcd":
            Path(name).write_text("abc")
        self.assert_items_fail(
            f"{SIGN} --files none a . b", "", ["none: error", "a: ok", ".: error", "b: ok"], "'none'"
        )
        Path("b").write_text("abd")
        Path("d.sig").write_text(self.signature.hex())
        verdicts = ["a: ok", "b: bad", "c: error", "d: bad"]
        self.assert_items_fail(f"{VERIFY} --files a b c d", "", verdicts, "d.sig does not have the 128 raw bytes")
        self.assert_items_fail(f"{VERIFY} --files a --signature /dev/zero", "", ["a: bad"])

    def test_nothing_is_replaced_unasked(self):
        Path("a").write_text("abc")
        Path("a.sig").write_text("mine")
        self.assert_items_fail(f"{SIGN} --files a", "", ["a: error"], "a.sig exists; --force replaces it")
        self.assert_items_fail(f"{SIGN} --force --files a --signature ./a", "", ["a: error"], "would replace that file")
        self.assertEqual((Path("a").read_text(), Path("a.sig").read_text()), ("abc", "mine"))
        self.output(f"{SIGN} --force --files a")
        self.assertEqual(Path("a.sig").read_bytes(), self.signature)

    def test_no_signature_replaces_what_the_run_reads(self):
        Path("a").write_text("abc")
        Path("password").write_text("sesame\n")
        for name in ["key", "password"]:
            before = Path(name).read_bytes()
            arguments = f"{SIGN} --password-file password --force --files a --signature ./{name}"
            self.assert_items_fail(arguments, "", ["a: error"], f"would replace {name}")
            self.assertEqual(Path(name).read_bytes(), before)
        Path("a.sig").write_text("old")
        self.assert_items_fail(f"{SIGN} --force --files a ./a.sig", "", ["a: ok", "./a.sig: error"], "replaces it")
        self.assertEqual((Path("a.sig").read_bytes(), Path("a.sig.sig").exists()), (self.signature, False))

    def test_options_and_files_come_in_any_order(self):
        for name in ["a", "b", "-c"]:
            Path(name).write_text("abc")
        for arguments in ["--files --force a b", "a b --files --force", "--force a --files b"]:
            self.assertEqual(self.lines(f"{SIGN} {arguments}"), ["a: ok", "b: ok"])
        self.assertEqual(self.lines(f"{SIGN} --files -- -c"), ["-c: ok"])
        self.assertEqual(Path("-c.sig").read_bytes(), self.signature)

    def test_names_are_taken_as_they_are(self):
        for name in ["[a,b]", "[]", "a,b", "a b", "a=b", "{}", "rsa", "info"]:
            Path(name).write_text("616263")
            self.assertEqual(self.lines(f"{SIGN} '{name}'"), [self.signature.hex()], name)
            self.assertEqual(self.lines(f"{SIGN} --files '{name}'"), [f"{name}: ok"])

    def test_standard_input_and_output(self):
        self.assert_refused(f"{SIGN} --files -", "give one with --signature")
        self.output(f"{SIGN} --files - --signature s", "abc")
        self.assertEqual(self.lines(f"{VERIFY} --files - --signature s", "abc"), ["-: ok"])
        command = [GPUCRYPT, *SIGN.split(), "--files", "-", "--signature", "-"]
        self.assertEqual(subprocess.run(command, input=b"abc", capture_output=True, check=True).stdout, self.signature)

    def test_options_that_do_not_go_together(self):
        for options in [
            "--digests --files a",
            "--encoding base64 --files a",
            "--signature s",
            "--files",
            "a b",
            "--files a b --signature s",
        ]:
            self.assert_refused(f"{SIGN} {options}", "--")


class Encodings(KeyTest):
    def test_they_equal_pythons(self):
        rng = random.Random(2)
        messages = [rng.randbytes(length) for length in [*range(40), 3071, 3072, 3073, 10000]]
        signatures = [bytes.fromhex(line) for line in self.lines(SIGN, "\n".join(m.hex() or "-" for m in messages))]
        for name, encode in ENCODERS.items():
            lines = [encode(message) or "-" for message in messages]
            expected = list(map(encode, signatures))
            self.assertEqual(self.lines(f"{SIGN} --encoding {name}", "\n".join(lines)), expected)
            pairs = "".join(f"{line.rstrip('=')},{text}\n" for line, text in zip(lines, expected, strict=True))
            self.assertEqual(self.lines(f"{VERIFY} --encoding {name}", pairs), ["ok"] * len(lines))
            sealed = self.output(
                f"rsa encrypt --key key --scheme oaep --encoding {name} --output-encoding hex", "\n".join(lines[:40])
            )
            self.assertEqual(
                self.lines(f"rsa decrypt --key key --scheme oaep --output-encoding {name}", sealed), lines[:40]
            )

    def test_what_is_not_base64_fails(self):
        bad = ["YWJjZ", "YWJ", "YQ=", "YWJj=", "YQ==YQ==", "====", "YW*j"]
        self.assert_items_fail(f"{SIGN} --encoding base64", "\n".join(bad), ["error"] * len(bad), "may have been lost")

    def test_the_advice_works(self):
        for text, wrong, right in [("-_-_", "base64", "base64url"), ("+/+/", "base64url", "base64")]:
            self.assert_items_fail(f"{SIGN} --encoding {wrong}", text, ["error"], f"pass --encoding {right}\n")
            self.assertEqual(
                self.lines(f"{SIGN} --encoding {right} --output-encoding hex", text), self.lines(SIGN, "fbffbf")
            )
        self.assert_items_fail(SIGN, "id,message\n1,\n", ["error"], "write - for the empty string")
        self.assertEqual(self.lines(SIGN, "id,message\n1,-\n"), [openssl("dgst -sha256 -sign key").hex()])

    def test_ntru(self):
        self.output("ntru keygen --params ntruhrss701 --out ntru")
        options = "--backend cpu --params ntruhrss701 --encoding base64"
        ciphertext, secret = self.output(f"ntru encaps {options} --key ntru.pub").split()
        expected = [base64.b64decode(secret, validate=True).hex()]
        self.assertEqual(self.lines(f"ntru decaps {options} --output-encoding hex --key ntru", ciphertext), expected)


class Keys(KeyTest):
    def test_the_public_key_as_pem_and_jwk(self):
        self.assertEqual(self.output("rsa public --key key").encode(), openssl("pkey -in key -pubout"))
        modulus = bytes.fromhex(openssl("rsa -in key -noout -modulus").decode().split("=")[1])
        members = {"e": "AQAB", "kty": "RSA", "n": ENCODERS["base64url"](modulus)}
        thumbprint = ENCODERS["base64url"](hashlib.sha256(json.dumps(members, separators=(",", ":")).encode()).digest())
        self.assertEqual(json.loads(self.output("rsa public --jwk --key key.pub")), members | {"kid": thumbprint})

    def test_kid_chooses_from_a_set(self):
        self.output("rsa keygen --bits 1024 --out other")
        keys = [json.loads(self.output(f"rsa public --jwk --key {name}")) | {"kid": name} for name in ("other", "key")]
        Path("set").write_text(json.dumps({"keys": keys}))
        verify, line = "rsa verify --scheme pkcs1 --key set", f"616263 {self.signature.hex()}"
        self.assertEqual(self.lines(f"{verify} --kid key", line), ["ok"])
        self.assert_items_fail(f"{verify} --kid other", line, ["bad"])
        self.assert_refused(verify, '"other", "key"; give it with --kid')
        self.assert_refused(f"{verify} --kid third", "third")

    def test_the_advice_on_a_password_works_for_pkcs12(self):
        Path("password").write_text("sesame\n")
        openssl("pkcs12 -export -nocerts -inkey key -passout file:password -out key.p12")
        sign = "rsa sign --scheme pkcs1 --key key.p12"
        self.assert_refused(sign, "give it with --password-file")
        self.assertEqual(self.lines(f"{sign} --password-file password", "616263"), [self.signature.hex()])


if __name__ == "__main__":
    unittest.main()

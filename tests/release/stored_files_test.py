"""Today's tool and provider on the files that each release wrote with store-files.

GPUCRYPT, GPUCRYPT_MODULES and OPENSSL name the tool, the provider's folder and the openssl program.
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

TOOL, MODULES = (os.path.abspath(os.environ[name]) for name in ("GPUCRYPT", "GPUCRYPT_MODULES"))
NTRU_SETS = ["ntruhps2048509", "ntruhps2048677", "ntruhps4096821", "ntruhrss701"]


class Release010(unittest.TestCase):
    files = Path(__file__).resolve().parent / "0.1.0/files"

    def lines(self, name):
        return (self.files / name).read_text().splitlines()

    def tool(self, arguments, lines=()):
        text = "".join(line + "\n" for line in lines)
        command = [TOOL, *arguments.split()]
        done = subprocess.run(command, cwd=self.files, input=text, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done)
        return done.stdout.splitlines()

    def test_rsa_keys_give_the_same_signatures(self):
        for key, stored in ("rsa", "rsa-pkcs1"), ("rsa-locked --password-file password", "rsa-locked"):
            signatures = self.tool(f"rsa sign --key {key} --scheme pkcs1 messages")
            self.assertEqual(signatures, self.lines(f"{stored}.signatures"))

    def test_rsa_signatures_verify(self):
        for scheme in "pkcs1", "pss":
            pairs = map(" ".join, zip(self.lines("messages"), self.lines(f"rsa-{scheme}.signatures"), strict=True))
            self.assertEqual(self.tool(f"rsa verify --key rsa.pub --scheme {scheme}", pairs), ["ok"] * 4)

    def test_rsa_ciphertexts_decrypt(self):
        for scheme, stored, expected in [
            ("pkcs1", "pkcs1", "messages"),
            ("oaep", "oaep", "messages"),
            ("pkcs1", "oaep", "rsa.substitutes"),
        ]:
            messages = self.tool(f"rsa decrypt --key rsa --scheme {scheme} rsa-{stored}.ciphertexts")
            self.assertEqual(messages, self.lines(expected))

    def test_ntru_keys_open_stored_and_new_ciphertexts(self):
        for name in NTRU_SETS:
            sent = self.lines(f"{name}.sent") + self.tool(f"ntru encaps --params {name} --key {name}.pub --count 1")
            ciphertexts, secrets = zip(*map(str.split, sent), strict=True)
            self.assertEqual(len(secrets), 2)
            self.assertEqual(self.tool(f"ntru decaps --params {name} --key {name}", ciphertexts), list(secrets))

    def test_plans_run_and_are_still_written_with_every_field(self):
        for name in "binary-rtl", "m-ary", "addition-chain", "cmm-sdr":
            power = self.tool(f"modexp --method file:plan-{name}.json", ["1998327 11678 20718393"])
            self.assertEqual(power, [str(pow(1998327, 11678, 20718393))])
            stored = json.loads((self.files / f"plan-{name}.json").read_text())
            written = json.loads("".join(self.tool(f"plan --json --method {stored['method']} 11678")))
            self.assertEqual({field: written.get(field) for field in stored}, stored)

    def test_the_counters_keep_their_format_and_names(self):
        signing = "-provider gpucrypt -provider default -propquery ?provider=gpucrypt -sign rsa messages"
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                [os.environ["OPENSSL"], "dgst", "-provider-path", MODULES, *signing.split()],
                env={**os.environ, "GPUCRYPT_BACKEND": "cpu", "GPUCRYPT_COUNTERS_FILE": f"{folder}/counters"},
                cwd=self.files,
                stdout=subprocess.DEVNULL,
                check=True,
            )
            written = Path(folder, "counters").read_text().splitlines()
        self.assertEqual(written[0], self.lines("counters")[0])
        stored, written = (dict(map(str.split, lines)) for lines in (self.lines("counters"), written))
        self.assertLessEqual(set(stored), set(written))
        self.assertTrue(all(value.isdigit() for value in written.values()), written)
        for name in "signatures", "decryptions", "forwarded_signatures", "faults":
            self.assertEqual(written[name], stored[name], name)


if __name__ == "__main__":
    unittest.main()

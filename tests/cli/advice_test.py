"""Each command that a message advises is taken from the message and run, and what it makes is then read."""

import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import ROOT, ToolTest, need, openssl, run, shell

PASSWORD = "sesame"
LEGACY = "-provider default -provider legacy"


def commands_in_messages():
    """Those of other programs, between backquotes in the strings of the sources."""
    found = set()
    for path in (ROOT / "src").rglob("*.cpp"):
        code = re.sub(r'"\s*\n\s*"', "", re.sub(r"//.*", "", path.read_text()))
        found |= set(re.findall(r"`([^`\n]*\bFILE\b[^`\n]*)`", code))
    return found


class Advice(ToolTest):
    def follow(self, name, command="rsa sign --scheme pkcs1"):
        """Returns the advised command, having checked that the file which it makes holds the same key."""
        status, _, err = run(f"{command} --key {name} --password-file password")
        self.assertEqual(status, 2, name)
        [advice] = re.findall(r"`(.*?)`", err)
        done = shell("bash", advice.replace("FILE", name).replace("NEW", f"{name}.new"), f"{PASSWORD}\n" * 4)
        self.assertEqual(done.returncode, 0, done)
        self.assertEqual(self.output(f"rsa public --key {name}.new --password-file password"), self.public_key)
        self.output(f"{command} --key {name}.new --password-file password")
        return advice

    def test_each_one_works(self):
        need("ssh-keygen")
        Path("password").write_text(f"{PASSWORD}\n")
        subprocess.run(["ssh-keygen", "-q", "-t", "rsa", "-b", "1024", "-N", "", "-f", "ssh"], check=True)
        shutil.copy("ssh", "key")
        subprocess.run(["ssh-keygen", "-qp", "-m", "PEM", "-N", "", "-f", "key"], check=True, capture_output=True)
        self.public_key = openssl("pkey -in key -pubout").decode()
        protect = f"{LEGACY} -passout file:password"
        openssl(f"pkcs8 -topk8 -v1 PBE-SHA1-RC2-40 -in key {protect} -out rc2.pem")
        openssl(f"pkcs8 -topk8 -v1 PBE-MD5-DES -in key {protect} -outform DER -out des.der")
        openssl(f"rsa -traditional -des -in key {protect} -out des.pem")
        openssl(f"pkcs12 -export -nocerts -keypbe PBE-SHA1-RC2-40 -inkey key {protect} -out rc2.p12")

        followed = {self.follow(name) for name in ("ssh", "rc2.pem", "des.der", "des.pem", "rc2.p12")}
        followed.add(self.follow("ssh.pub", "rsa verify --scheme pkcs1"))
        # These need a newer OpenSSL, with which that test follows them.
        followed |= set(re.findall(r"`(openssl [^`]*FILE[^`]*)`", (ROOT / "tests/cli/mlkem_test.py").read_text()))
        self.assertEqual(followed, commands_in_messages())


if __name__ == "__main__":
    unittest.main()

"""The module inside a libcrypto that it is not linked with, which it must leave as it is.

OTHER_OPENSSL names an `openssl` of another major version. Run this with a Python whose `cryptography` has a static
OpenSSL 3.2 or later, as its wheels have. .ci/steps/provider.sh does both.
"""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from support import CONFIG, FLAGS, InFolder, environment, openssl

NOTICE = b"gpucrypt: offering no algorithms"

DECRYPT = """
import sys
from pathlib import Path
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import padding
key = serialization.load_pem_private_key(Path("key").read_bytes(), None)
print(key.decrypt(sys.stdin.buffer.read(), padding.PKCS1v15()).hex())
"""


def run(command, data=b"", **variables):
    done = subprocess.run(command, input=data, capture_output=True, env=environment(**variables), check=False)
    assert done.returncode == 0, done
    return done


class OtherOpenssl(InFolder):
    def setUp(self):
        Path("cnf").write_text(CONFIG)

    def test_a_static_copy_keeps_its_implicit_rejection(self):
        badly_padded = openssl("pkeyutl -encrypt -inkey key -pkeyopt rsa_padding_mode:none", b"\0\3" + bytes(126))
        alone = run([sys.executable, "-c", DECRYPT], badly_padded)
        with_module = run([sys.executable, "-c", DECRYPT], badly_padded, OPENSSL_CONF="cnf")
        self.assertEqual(with_module.stdout, alone.stdout)
        self.assertEqual(with_module.stderr.count(NOTICE), 1)

    def test_another_major_version_works_as_without_the_module(self):
        other = os.environ["OTHER_OPENSSL"]
        signed = run([other, "dgst", "-sign", "key"], b"message", OPENSSL_CONF="cnf")
        self.assertEqual(signed.stdout, openssl("dgst -sign key", b"message"))
        self.assertEqual(signed.stderr.count(NOTICE), 1)
        listed = run([other, "list", *FLAGS.split(), "-key-managers", "-signature-algorithms", "-encoders"])
        self.assertIn(b"@ default", listed.stdout)
        self.assertNotIn(b"@ gpucrypt", listed.stdout)


if __name__ == "__main__":
    unittest.main()

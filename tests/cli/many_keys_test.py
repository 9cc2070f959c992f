"""`rsa keygen --count`."""

import os
import unittest
from pathlib import Path

from harness import ToolTest, openssl


class ManyKeys(ToolTest):
    def test_each_pair_passes_openssl(self):
        self.assertEqual(self.output("rsa keygen --bits 2048 --count 3 --out keys --backend cpu --threads 2"), "")
        names = [f"key-{number}.pem" for number in (1, 2, 3)]
        self.assertEqual(sorted(os.listdir("keys")), sorted(names + [name + ".pub" for name in names]))
        self.assertEqual(os.stat("keys").st_mode & 0o777, 0o700)
        public = {name: Path(f"keys/{name}.pub").read_bytes() for name in names}
        self.assertEqual(len(set(public.values())), 3)
        for name in names:
            self.assertEqual(os.stat(f"keys/{name}").st_mode & 0o777, 0o600)
            self.assertIn(b"Key is valid", openssl(f"pkey -in keys/{name} -check -noout"))
            self.assertEqual(openssl(f"pkey -in keys/{name} -pubout"), public[name])

    def test_a_password_encrypts_every_key(self):
        Path("password").write_text("sesame\n")
        self.output("rsa keygen --bits 512 --count 2 --out . --password-file password")
        for name in ("key-1.pem", "key-2.pem"):
            self.assertIn("ENCRYPTED", Path(name).read_text())
            public = openssl(f"pkey -in {name} -passin pass:sesame -pubout")
            self.assertEqual(public, Path(name + ".pub").read_bytes())

    def test_a_file_in_the_way_stops_it_before_any_is_written(self):
        os.mkdir("keys")
        Path("keys/key-2.pem.pub").write_text("mine")
        self.assert_refused("rsa keygen --bits 512 --count 2 --out keys/", "key-2.pem.pub exists; --force")
        self.assertEqual(os.listdir("keys"), ["key-2.pem.pub"])
        self.output("rsa keygen --bits 512 --count 2 --out keys --force")
        self.assertIn("PUBLIC KEY", Path("keys/key-2.pem.pub").read_text())

    def test_bad_arguments_are_named_and_leave_nothing(self):
        Path("file").write_text("mine")
        self.assert_refused("rsa keygen --bits 512 --count 2 --out file", "cannot make the folder file")
        self.assert_refused("rsa keygen --bits 512 --count 2 --out no/such", "cannot make the folder no/such")
        self.assert_refused("rsa keygen --bits 512 --count 0 --out keys", "--count")
        self.assert_refused("rsa keygen --bits 513 --count 2 --out keys", "even number")
        self.assert_refused("rsa keygen --bits 512 --count 2 --out keys --password-file missing", "missing")
        self.assert_refused("rsa keygen --bits 512 --out keys --threads 1", "--count")
        self.assertEqual(os.listdir(), ["file"])


if __name__ == "__main__":
    unittest.main()

"""Every RSA command of `openssl` with the provider loaded, held to the same program without it."""

import random
import signal
import subprocess
import unittest
from collections import Counter
from pathlib import Path

from support import (
    CONFIG,
    FLAGS,
    OPENSSL,
    InFolder,
    environment,
    openssl,
    program,
    read_counters,
    run_openssl,
    wait_until,
)

MESSAGE = b"a message"
USES = ["signatures", "decryptions", "forwarded_signatures", "forwarded_decryptions"]


def with_flags(arguments):
    command, _, rest = arguments.partition(" ")
    return f"{command} {FLAGS} {rest}"


def take_counters():
    path = Path("counters")
    counters = read_counters(path) if path.exists() else Counter()
    path.unlink(missing_ok=True)
    return counters


class Commands(InFolder):
    def ours(self, arguments, data=b"", **expected):
        """The output, after checking which private operations the provider saw and which of them the library did."""
        output = openssl(with_flags(arguments), data, GPUCRYPT_COUNTERS_FILE="counters")
        counters = take_counters()
        self.assertEqual({use: counters[use] for use in USES if counters[use]}, expected, arguments)
        self.assertEqual(counters["cpu_items"] > 0, "signatures" in expected or "decryptions" in expected, arguments)
        return output

    def same(self, arguments, data=b"", **expected):
        output = self.ours(arguments, data, **expected)
        self.assertEqual(output, openssl(arguments, data), arguments)
        return output

    def same_failure(self, arguments, data, reason):
        for done in run_openssl(arguments, data), run_openssl(with_flags(arguments), data):
            self.assertNotEqual(done.returncode, 0, done)
            self.assertRegex(done.stderr.decode(), reason)

    def test_it_is_listed(self):
        self.assertIn(b"libgpucrypt RSA Provider", self.ours("list -providers"))
        for kind, count in ("key-managers", 2), ("signature-algorithms", 1), ("asymcipher-algorithms", 1):
            self.assertEqual(self.ours(f"list -{kind} -verbose").count(b"@ gpucrypt"), count)

    def test_generated_keys_are_sound(self):
        for command, words in [
            ("genrsa 1024", b"1024 bit, 2 primes"),
            ("genrsa -traditional -3 1024", b"publicExponent: 3 "),
            ("genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:1024 -pkeyopt rsa_keygen_primes:3", b"3 primes"),
            ("genpkey -algorithm RSA-PSS -pkeyopt rsa_keygen_bits:1024 -pkeyopt rsa_pss_keygen_md:sha384", b"SHA2-384"),
        ]:
            self.assertIn(words, openssl("pkey -check -text -noout", self.ours(command)))

    def test_keys_convert(self):
        for command in [
            "rsa -in key -check -text -modulus -traditional",
            "rsa -in key -RSAPublicKey_out",
            "pkey -in key -check -outform DER",
            "pkey -pubin -in pub -text",
            "pkcs8 -topk8 -nocrypt -in key",
        ]:
            self.same(command)
        key = Path("key").read_bytes()
        locked = self.ours("pkcs8 -topk8 -in key -passout pass:word")
        self.assertEqual(self.same("pkcs8 -passin pass:word", locked), key)
        bundle = self.ours("pkcs12 -export -inkey key -in cert -passout pass:word")
        self.assertIn(key, self.same("pkcs12 -noenc -passin pass:word", bundle))

    def test_pkcs1_signatures_are_the_same(self):
        for digest in "sha1", "sha224", "sha256", "sha384", "sha512", "sha512-224", "sha512-256":
            Path("sig").write_bytes(self.same(f"dgst -{digest} -sign key", MESSAGE, signatures=1))
        self.ours("dgst -sha512-256 -verify pub -signature sig", MESSAGE)
        self.same_failure("dgst -sha512-256 -verify pub -signature sig", b"another", "bad signature")
        self.same("pkeyutl -sign -inkey key -pkeyopt digest:SHA2-256", bytes(32), signatures=1)

    def test_what_the_library_lacks_is_forwarded(self):
        pss = "-sigopt rsa_padding_mode:pss -sigopt rsa_pss_saltlen:0"
        for options in "-sha3-256", "-md5", "-sigopt rsa_padding_mode:x931", f"{pss} -sigopt rsa_mgf1_md:sha3-256":
            self.same(f"dgst {options} -sign key", MESSAGE, forwarded_signatures=1)
        openssl("genrsa -primes 3 -out three 1024")
        self.same("dgst -sign three", MESSAGE, forwarded_signatures=1)
        oaep = "-inkey key -pkeyopt rsa_padding_mode:oaep -pkeyopt rsa_oaep_md:sha3-256"
        self.same(f"pkeyutl -decrypt {oaep}", openssl(f"pkeyutl -encrypt {oaep}", MESSAGE), forwarded_decryptions=1)

    def test_legacy_digests_come_with_the_legacy_provider(self):
        Path("cnf").write_text(CONFIG + "[providers]\nlegacy = default_provider\n")
        if run_openssl("dgst -provider legacy -md4").returncode != 0:
            return  # This OpenSSL has none.
        openssl("dgst -md4 -sign key -out sig", MESSAGE, OPENSSL_CONF="cnf", GPUCRYPT_COUNTERS_FILE="counters")
        self.assertEqual(take_counters()["forwarded_signatures"], 1)
        openssl("dgst -md4 -verify pub -signature sig", MESSAGE, OPENSSL_CONF="cnf")
        self.same_failure("pkeyutl -sign -inkey key -pkeyopt digest:md4", bytes(16), "invalid digest")
        pss = "-sigopt rsa_padding_mode:pss -sigopt rsa_mgf1_md:md4"
        openssl(f"dgst -sign key -out sig {pss}", MESSAGE, OPENSSL_CONF="cnf")
        openssl(f"dgst -provider legacy -provider default -verify pub -signature sig {pss}", MESSAGE)
        for use in "rsa_oaep_md", "rsa_mgf1_md":
            oaep = f"-inkey key -pkeyopt rsa_padding_mode:oaep -pkeyopt {use}:md4"
            ciphertext = openssl(f"pkeyutl -encrypt {oaep}", MESSAGE, OPENSSL_CONF="cnf")
            decrypted = openssl(
                f"pkeyutl -decrypt {oaep}", ciphertext, OPENSSL_CONF="cnf", GPUCRYPT_COUNTERS_FILE="counters"
            )
            self.assertEqual((decrypted, take_counters()["forwarded_decryptions"]), (MESSAGE, 1))
        locked = openssl("genpkey -algorithm RSA -pkeyopt bits:1024 -bf-cbc -pass pass:word", OPENSSL_CONF="cnf")
        openssl("pkey -provider legacy -provider default -passin pass:word -check", locked)

    def test_it_draws_from_the_generator_that_is_configured(self):
        # With one that does not exist, nothing that needs random bytes can succeed.
        Path("cnf").write_text(CONFIG + "[openssl_init]\nrandom = random\n[random]\nrandom = NO-SUCH-DRBG\n")
        for command in [
            "genpkey -algorithm RSA -pkeyopt bits:1024",
            "genpkey -algorithm RSA-PSS -pkeyopt bits:1024",
            "pkeyutl -encrypt -inkey key",
            "pkeyutl -encrypt -inkey key -pkeyopt rsa_padding_mode:oaep",
        ]:
            done = run_openssl(command, MESSAGE, OPENSSL_CONF="cnf")
            self.assertNotEqual(done.returncode, 0, command)
            self.assertIn(b"NO-SUCH-DRBG", done.stderr)

    def test_a_damaged_key_is_left_to_openssl(self):
        der = bytearray(openssl("rsa -in key -traditional -outform DER"))
        der[400] ^= 1  # in d
        Path("damaged").write_bytes(der)
        self.same("dgst -sign damaged", MESSAGE, forwarded_signatures=1)
        self.same_failure("pkey -in damaged -check -noout", b"", "d e not congruent to 1")

    def test_pss_salts_follow_openssl(self):
        openssl("genrsa -out odd 1025")  # its encoding is a byte shorter than its modulus
        pss = "-sigopt rsa_padding_mode:pss -sigopt rsa_mgf1_md:sha1"
        for key in "key", "odd":
            for asked, length in ("0", 0), ("7", 7), ("digest", 32), ("max", 94), ("auto", 94):
                self.ours(f"dgst -sign {key} -out sig {pss} -sigopt rsa_pss_saltlen:{asked}", MESSAGE, signatures=1)
                openssl(f"dgst -prverify {key} -signature sig {pss} -sigopt rsa_pss_saltlen:{length}", MESSAGE)
        self.same_failure(f"dgst -sign key {pss} -sigopt rsa_pss_saltlen:95", MESSAGE, "data too large for key size")

    def test_a_pss_key_keeps_its_restrictions(self):
        limits = "-pkeyopt rsa_pss_keygen_md:sha384 -pkeyopt rsa_pss_keygen_saltlen:40"
        openssl(f"genpkey -algorithm RSA-PSS -pkeyopt rsa_keygen_bits:1024 {limits} -out pss")
        self.ours("dgst -sha384 -sign pss -out sig", MESSAGE, signatures=1)
        openssl("dgst -sha384 -prverify pss -signature sig", MESSAGE)
        self.same_failure("dgst -sha256 -sign pss", MESSAGE, "digest not allowed")
        self.same_failure("dgst -sha384 -sign pss -sigopt rsa_pss_saltlen:39", MESSAGE, "saltlen too small")
        self.same_failure("dgst -sha384 -sign pss -sigopt rsa_padding_mode:pkcs1", MESSAGE, "padding mode")
        self.ours("req -x509 -key pss -subj /CN=pss -out pss.crt", signatures=1)
        openssl("verify -check_ss_sig -CAfile pss.crt pss.crt")

    def test_signing_without_a_digest(self):
        signature = self.same("pkeyutl -sign -inkey key", MESSAGE, signatures=1)
        self.assertEqual(self.ours("pkeyutl -verifyrecover -inkey key", signature), MESSAGE)
        self.same("rsautl -sign -inkey key", bytes(117), signatures=1)
        self.same_failure("rsautl -sign -inkey key", bytes(118), "data too large for key size")
        self.same("rsautl -sign -raw -inkey key", b"\0" + random.Random(1).randbytes(127), signatures=1)
        self.same_failure("rsautl -sign -raw -inkey key", b"\xff" * 128, "data too large for modulus")
        self.assertEqual(self.ours("rsautl -verify -inkey key", signature), MESSAGE)

    def test_decryption(self):
        oaep = "-pkeyopt rsa_padding_mode:oaep"
        for options, message in [
            ("", MESSAGE),
            ("-pkeyopt rsa_padding_mode:none", bytes(127) + b"\2"),
            (oaep, MESSAGE),
            (f"{oaep} -pkeyopt rsa_oaep_md:sha256", MESSAGE),
            (f"{oaep} -pkeyopt rsa_oaep_md:sha256 -pkeyopt rsa_mgf1_md:sha1 -pkeyopt rsa_oaep_label:0102", MESSAGE),
        ]:
            ciphertext = self.ours(f"pkeyutl -encrypt -pubin -inkey pub {options}", message)
            self.assertEqual(self.same(f"pkeyutl -decrypt -inkey key {options}", ciphertext, decryptions=1), message)
        self.same_failure(f"pkeyutl -decrypt -inkey key {oaep}", ciphertext, "oaep decoding error")
        self.same_failure("pkeyutl -decrypt -inkey key", b"\xff" * 128, "data too large for modulus")
        ciphertext = self.ours("rsautl -encrypt -inkey key", MESSAGE)
        self.assertEqual(self.ours("rsautl -decrypt -inkey key", ciphertext, decryptions=1), MESSAGE)

    def test_bad_pkcs1_padding_ends_as_in_this_openssl(self):
        ciphertext = openssl("pkeyutl -encrypt -inkey key -pkeyopt rsa_padding_mode:none", b"\0\3" + bytes(126))
        if run_openssl("pkeyutl -decrypt -inkey key", ciphertext).returncode == 0:
            self.same("pkeyutl -decrypt -inkey key", ciphertext, decryptions=1)
            options = "-pkeyopt rsa_pkcs1_implicit_rejection:0"
        else:
            options = ""
        self.same_failure(f"pkeyutl -decrypt -inkey key {options}", ciphertext, "pkcs decoding error")

    def test_certificates(self):
        self.same("req -new -key key -subj /CN=leaf", signatures=1)
        request = self.ours("req -new -newkey rsa:1024 -noenc -keyout leaf.key -subj /CN=leaf", signatures=1)
        self.ours("req -verify -noout", request)
        for options, name in ("", b"sha256WithRSAEncryption"), ("-sigopt rsa_padding_mode:pss", b"rsassaPss"):
            self.ours(f"x509 -req -CA cert -CAkey key -set_serial 2 -out leaf {options}", request, signatures=1)
            self.assertIn(name, self.same("x509 -in leaf -text"))
            self.same("verify -CAfile cert leaf")

    def test_cms(self):
        for options in "", "-keyopt rsa_padding_mode:pss":
            signed = self.ours(f"cms -sign -nodetach -signer cert -inkey key {options}", MESSAGE, signatures=1)
            self.assertEqual(self.same("cms -verify -CAfile cert", signed), MESSAGE)
        for options in "", "-keyopt rsa_padding_mode:oaep":
            sealed = self.ours(f"cms -encrypt -aes128 -recip cert {options}", MESSAGE)
            self.assertEqual(self.same("cms -decrypt -recip cert -inkey key", sealed, decryptions=1), MESSAGE)

    def test_speed_batches_its_jobs(self):
        # Its own alarm would make the count depend on the machine. Ours end each of its measurements instead.
        command = [program(OPENSSL), *with_flags("speed -elapsed -seconds 3600 -async_jobs 64 rsa2048").split()]
        with open("log", "w") as log:
            speed = subprocess.Popen(
                command, env=environment(GPUCRYPT_COUNTERS_FILE="counters"), stdout=log, stderr=log
            )
        self.addCleanup(speed.wait)
        self.addCleanup(speed.kill)

        def has_signed_enough():
            return Path("counters").exists() and read_counters("counters")["signatures"] > 512

        def ends_on_an_alarm():
            speed.send_signal(signal.SIGALRM)
            return speed.poll() is not None

        wait_until(lambda: speed.poll() is not None or has_signed_enough())
        wait_until(ends_on_an_alarm)
        self.assertEqual(speed.poll(), 0, Path("log").read_text())
        counters = take_counters()
        self.assertGreater(counters["signatures"], 512)
        self.assertLess(counters["batches"], counters["signatures"])
        self.assertEqual(counters["forwarded_signatures"], 0)


class Settings(InFolder):
    def sign(self, settings, **variables):
        Path("cnf").write_text(CONFIG + settings)
        return run_openssl("dgst -sign key", MESSAGE, OPENSSL_CONF="cnf", **variables)

    def test_the_environment_overrides_the_file(self):
        settings = "backend = reference\nthreads = 1\ndevices = 0, 1\nwait_us = 0\ncounters_file = counters\n"
        self.assertEqual(self.sign(settings).stdout, openssl("dgst -sign key", MESSAGE))
        self.assertEqual(take_counters()["reference_items"], 1)
        self.sign(settings, GPUCRYPT_BACKEND="cpu")
        self.assertEqual(take_counters()["cpu_items"], 1)

    def test_a_bad_setting_is_named(self):
        for name, value in [
            ("backend", "gpu"),
            ("threads", "-1"),
            ("threads", "2x"),
            ("threads", "99999999999"),
            ("devices", "0,,1"),
            ("devices", "0,0"),
            ("wait_us", "1ms"),
            ("counters_file", "missing/counters"),
        ]:
            variable = f"GPUCRYPT_{name.upper()}"
            self.assertIn(f"gpucrypt: {name} is '{value}'", self.sign(f"{name} = {value}\n").stderr.decode())
            done = run_openssl(with_flags("dgst -sign key"), MESSAGE, **{variable: value})
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(f"gpucrypt: {variable} is '{value}'", done.stderr.decode())

    def test_a_bad_variable_of_the_engine_keeps_it_from_loading(self):
        for variable, value in ("GPUCRYPT_CPU", "avx"), ("GPUCRYPT_TUNING", "no"):
            done = run_openssl(with_flags("list -providers"), **{variable: value})
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(f"gpucrypt: {variable} is '{value}'", done.stderr.decode())

    def test_a_missing_gpu_is_an_error_if_one_was_asked_for(self):
        done = self.sign("backend = cuda\ndevices = 999\n")
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stderr.decode(), "gpucrypt: .*(CUDA|cuda|device)")


if __name__ == "__main__":
    unittest.main()

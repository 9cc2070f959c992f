"""Numeric options, endless or huge input, pipes, and what `keygen` leaves when it cannot finish."""

import io
import os
import resource
import select
import shlex
import signal
import subprocess
import sys
import threading
import time
import unittest
from pathlib import Path

from harness import GPUCRYPT, ToolTest, openssl

MIB = 1 << 20
KEYGENS = ["rsa keygen --bits 512", "ntru keygen --params ntruhrss701"]
SANITIZED = any(name in Path(GPUCRYPT).read_bytes() for name in (b"__asan_init", b"__tsan_init"))


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def start(arguments, **options):
    return subprocess.Popen([GPUCRYPT, *shlex.split(arguments)], **options)


def folder_contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


class Numbers(ToolTest):
    def test_they_are_decimal_or_hex(self):
        for bits, expected in [("01024", 1024), ("0x200", 512), ("+512", 512)]:
            self.output(f"rsa keygen --force --out key --bits {bits}")
            self.assertIn(f"({expected} bit".encode(), openssl("pkey -in key -text -noout"))
        for method in ["m-ary:010", "m-ary:0xA"]:
            self.assertIn("digits, base 10 ", self.output(f"plan --method {method} 100"))
        for method in ["m-ary:0x", "m-ary:0x-4", "m-ary:0xfffffffff", "vlnw:4:"]:
            self.assert_refused(f"plan --method {method} 100", "must be written")
        self.assertIn("10 threads", self.output("info --backend cpu --threads 010"))
        self.output("ntru keygen --params ntruhrss701 --out ntru")
        self.assertEqual(
            len(self.lines("ntru encaps --backend cpu --params ntruhrss701 --key ntru.pub --count 010")), 10
        )

    def test_they_are_range_checked(self):
        for command, option, beyond in [
            ("rsa keygen --out key", "--bits", 16386),
            ("rsa sign --key key --scheme pss", "--salt-length", 2049),
            ("ntru encaps --params ntruhrss701 --key key", "--count", 2**63),
            ("modexp", "--threads", 4097),
            ("speed", "--batch", 2**24 + 1),
        ]:
            for value in [beyond, 2**64 + 512, -1, "0x", "0x-1", "1e3", "1024.0", "1,024", "0b1", "true", "''"]:
                self.assert_refused(f"{command} {option} {value}", f"{option}: '")
        for value in ["nan", "inf", "-1", "3601", "1,5", "''"]:
            self.assert_refused(f"speed --seconds {value}", "--seconds: '")


class Sizes(ToolTest):
    def test_what_has_no_end_is_refused(self):
        self.assert_refused("modexp /dev/zero", "line 1 seems endless")
        self.assert_refused("modexp --method file:/dev/zero", "cannot read the plan")
        self.assert_refused("rsa keygen --bits 512 --out key --password-file /dev/zero", "zero byte")
        self.assert_refused("rsa keygen --bits 512 --out key --password-file -", "64 KiB", "x" * MIB)
        for text in ['{"method": "' + "x" * 2 * MIB, "\n" * 2 * MIB, "[" + "1," * MIB, '{"steps": [[' + "1," * MIB]:
            self.assert_refused("modexp --method file:/dev/stdin /dev/null", "too large", text)

    def peak_mib(self, arguments):
        # A small parent, since a child's peak starts at its parent's.
        script = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
        command = [sys.executable, "-c", script, GPUCRYPT, *shlex.split(arguments)]
        return int(subprocess.run(command, capture_output=True, check=True).stdout.split()[-1]) / 1024

    @unittest.skipIf(SANITIZED, "a sanitizer has its own use of memory")
    def test_a_long_line_costs_about_its_size(self):
        self.output("rsa keygen --bits 512 --out key")
        most = self.peak_mib("modexp /dev/null") + 70
        for start_of_line, piece in [("", "1 "), ("base,exponent,modulus\n", ","), ("2 3 ", "7"), ("2 3 0x", "f")]:
            Path("long").write_text(start_of_line + piece * (60 * MIB // len(piece)))
            self.assertLess(self.peak_mib("modexp long"), most, piece)
        self.assertLess(self.peak_mib("modexp --method file:long /dev/null"), most)
        Path("long").write_text("ab" * 30 * MIB)
        self.assertLess(self.peak_mib("rsa sign --key key --scheme pkcs1 long"), most + 30)  # the message's bytes
        self.assertLess(self.peak_mib("rsa sign --key key --scheme pkcs1 --files long"), most - 50)

    @unittest.skipIf(SANITIZED, "a sanitizer has its own use of memory")
    def test_running_out_of_memory_is_said_plainly(self):
        too_little = limit(resource.RLIMIT_DATA, 48 * MIB)
        self.assert_refused("modexp --threads 1 /dev/zero", "gpucrypt: out of memory\n", preexec_fn=too_little)
        arguments = "speed --json --backend cpu --threads 1 --batch 0x1000000 modexp512"
        self.assert_refused(arguments, "gpucrypt: out of memory\n", preexec_fn=too_little)


class Pipes(ToolTest):
    def talk(self):
        """A tool whose ends of all three pipes do not block, and our ends."""
        (its_input, questions), (answers, its_output), (causes, its_errors) = os.pipe(), os.pipe(), os.pipe()
        for end in (its_input, its_output, its_errors):
            os.set_blocking(end, False)
        tool = start("modexp --backend cpu", stdin=its_input, stdout=its_output, stderr=its_errors)
        for end in (its_input, its_output, its_errors):
            os.close(end)
        self.addCleanup(tool.wait)
        self.addCleanup(tool.kill)
        ends = [os.fdopen(questions, "wb", 0), os.fdopen(answers, "rb", 0), os.fdopen(causes, "rb", 0)]
        for end in ends:
            self.addCleanup(end.close)
        return tool, *ends

    def read_line(self, end):
        self.assertTrue(select.select([end], [], [], 120)[0], "no answer")
        return end.readline()

    def test_each_line_is_answered_before_the_next(self):
        tool, questions, answers, _ = self.talk()
        for question, answer in [(b"what\n", b"error\n"), (b"4 13 497\r", b"445\n"), (b"\n5 3 13\n2 3\\\n", b"8\n")]:
            questions.write(question)
            self.assertEqual(self.read_line(answers), answer)
        questions.write(b"0 1000")
        questions.close()
        self.assertEqual((answers.read(), tool.wait()), (b"824\n", 1))

    def test_a_writer_that_never_pauses_is_answered(self):
        _, questions, answers, _ = self.talk()
        questions.write(b"2 3 5\n" * 10000)  # after which a batch could hold thousands of lines
        for _ in range(10000):
            self.read_line(answers)
        for _ in range(4000):
            questions.write(b"4 13 497\n")
            if select.select([answers], [], [], 0.002)[0]:
                return
        self.fail("no answer")

    def test_nothing_is_lost_to_a_slow_reader(self):
        tool, questions, answers, causes = self.talk()
        results = {}

        def ask():
            with io.BufferedWriter(questions) as whole:  # a raw write ends early if the process is stopped meanwhile
                whole.write(f"{10**50} 1 {10**51}\n2 3 0\n".encode() * 5000)

        threads = [threading.Thread(target=ask), threading.Thread(target=lambda: results.update(err=causes.read()))]
        threads[0].start()
        time.sleep(0.2)  # so that its output fills
        threads[1].start()
        self.assertEqual(answers.read(), f"{10**50}\nerror\n".encode() * 5000)
        for thread in threads:
            thread.join()
        self.assertEqual((tool.wait(), results["err"].count(b"the modulus is 0\n")), (1, 5000))


class Keygen(ToolTest):
    def test_the_folder_is_checked_first(self):
        # The password would be read next, and the key made after that.
        for path in ["no/key", "/proc/key", "x" * 253]:
            self.assert_refused(f"rsa keygen --bits 16384 --password-file missing --out {path}", f"cannot write {path}")
            self.assert_refused(f"ntru keygen --params ntruhrss701 --out {path}", f"cannot write {path}")

    def test_a_full_disk_leaves_what_was_there(self):
        full = limit(resource.RLIMIT_FSIZE, 300)
        for index, keygen in enumerate(KEYGENS):
            for _ in ("without a pair", "with one"):
                before = folder_contents()
                self.assert_refused(f"{keygen} --force --out {index}", "File too large", preexec_fn=full)
                self.assertEqual(folder_contents(), before)
                self.output(f"{keygen} --force --out {index}")

    def test_a_name_that_is_taken_meanwhile_is_kept(self):
        os.mkfifo("password")
        tool = start("rsa keygen --bits 512 --out key --password-file password", stderr=subprocess.DEVNULL)
        with open("password", "w") as password:  # which returns once the tool has checked the names
            Path("key").write_text("mine")
            password.write("sesame\n")
        self.assertEqual((tool.wait(), sorted(os.listdir()), Path("key").read_text()), (2, ["key", "password"], "mine"))

    def test_a_signal_leaves_a_pair_that_matches(self):
        began = time.monotonic()
        self.output("ntru keygen --params ntruhrss701 --out key")
        duration = time.monotonic() - began
        for step in range(60):
            tool = start("ntru keygen --params ntruhrss701 --out key --force")
            time.sleep(min(duration, 0.2) * step / 50)
            tool.send_signal([signal.SIGINT, signal.SIGTERM, signal.SIGHUP][step % 3])
            tool.wait()
            self.assertEqual(sorted(os.listdir()), ["key", "key.pub"])
            ciphertext, secret = self.output("ntru encaps --backend cpu --params ntruhrss701 --key key.pub").split()
            self.assertEqual(
                self.lines("ntru decaps --backend cpu --params ntruhrss701 --key key", ciphertext), [secret]
            )


if __name__ == "__main__":
    unittest.main()

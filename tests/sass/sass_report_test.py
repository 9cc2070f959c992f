"""scripts/sass-report must find planted faults on every architecture. This needs nvcc, or $CUDACXX, and cuobjdump."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SCRIPTS = HERE.parents[1] / "scripts"
sys.path.insert(0, str(SCRIPTS))

from sass import SassError
from sass.blocks import parse_code
from sass.budgets import costs
from sass.kernels import Kernel
from sass.safety import safety_faults

ARCHITECTURES = ("75", "80", "90", "100", "120")
WIDE = "IMAD.WIDE.U32 R0, R2, R3, R0"
MOVE = "MOV R0, R1"


def listing(lines):
    return "".join(f"/*{16 * i:04x}*/ {line} ;" for i, line in enumerate(lines))


def report(*arguments):
    return subprocess.run([SCRIPTS / "sass-report", *arguments], capture_output=True, text=True, check=False)


class CompiledFaults(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory() as build:
            output = Path(build, "CMakeFiles", "planted.cu.o")
            output.parent.mkdir()
            targets = [f"-gencode=arch=compute_{one},code=sm_{one}" for one in ARCHITECTURES]
            nvcc = os.environ.get("CUDACXX", "nvcc")
            subprocess.run([nvcc, "-std=c++17", "-fatbin", *targets, HERE / "planted.cu", "-o", output], check=True)
            cls.result = report(build, "--require", "75,87,120")

    def faults(self, architecture, label):
        self.assertEqual(self.result.returncode, 1)
        return "\n".join(re.findall(rf"sm_{architecture}: {re.escape(label)}: (.*)", self.result.stderr))

    def test_each_fault_is_named_on_each_architecture(self):
        expected = {
            "checksum_results<(Fault)0>": r"\A\Z",
            "checksum_results<(Fault)1>": r"depends on a secret at .*BRA",
            "checksum_results<(Fault)2>": r"depends on a secret at \w+: LDG",
            "checksum_results<(Fault)3>": r"depends on a secret at \w+: @!?P\d LDG",
            "checksum_results<(Fault)4>": r"depends on a secret at \w+: SHFL",
            "checksum_results<(Fault)5>": r"has a stack frame of 256 bytes",
            "checksum_results<(Fault)6>": r"takes for public",
            "checksum_results<(Fault)7>": r"does not know: FADD",
            "convolve_sparse": r"yet the check found nothing",
            "newcomer": r"has no rule",
            "power_by_rows<64>": r"was not found",
        }
        self.assertEqual(self.result.stdout.count("checksum_results<(Fault)0>"), len(ARCHITECTURES))
        for architecture in ARCHITECTURES:
            for label, pattern in expected.items():
                with self.subTest(architecture=architecture, kernel=label):
                    self.assertRegex(self.faults(architecture, label), pattern)

    def test_budgets_count_on_sm_90_alone(self):
        for kernel in ("convolve_ternary", "checksum_chunks"):
            over = [one for one in ARCHITECTURES if "breaks its budget" in self.faults(one, kernel)]
            self.assertEqual(over, ["90"], kernel)
        self.assertRegex(self.faults("90", "checksum_chunks"), r"budget: \d+ clocks for 16 bytes")

    def test_a_required_architecture_must_be_there(self):
        self.assertEqual(re.findall(r"holds no code for sm_(\w+)", self.result.stderr), ["87"])

    def test_a_folder_without_kernels_fails(self):
        with tempfile.TemporaryDirectory() as build:
            result = report(build)
        self.assertEqual(result.returncode, 1)
        self.assertIn("holds no kernel", result.stderr)


class WrittenFaults(unittest.TestCase):
    """Forms that a compiler cannot be made to emit. Each program starts at 0x10, with a secret in R5."""

    def faults(self, program):
        code = parse_code(listing(["LDS R5, [R0]", *program.split(";"), "EXIT"]))
        return list(safety_faults(Kernel("checksum_results", 0, 0, code)))

    def test_secrets_are_followed(self):
        for program in (
            "LDG.E.SYS R0, [R4]",
            "STG.E desc[UR4][R4.64], RZ",
            "LDC R0, c[0x3][R5]",
            "IADD.64 R8, R4, UR6; LDS R0, [R9]",
            "IMAD.WIDE R8, R0, 0x4, R4; LDS R0, [R9]",
            "IMNMX.U64 PT, PT, R8, R4, 0x1000, PT, !PT; LDS R0, [R9]",
            "ISETP.GE.S64.AND P0, PT, R4, UR4, PT; @P0 EXIT",
            "LDS.128 R8, [R0]; LDS R0, [R11]",
            "R2UR UR4, R5; UISETP.NE.AND UP0, UPT, UR4, URZ, UPT; BRA.U UP0, 0x40",
            "ISETP.NE.AND P1, PT, R5, RZ, PT; P2R R2, PR, RZ, 0x2; R2P PR, R2, 0x4; @P2 STS [R0], RZ",
            "ISETP.NE.AND P1, PT, R5, RZ, PT; LDG.E R0, desc[UR4][R8.64], P1",
            "ISETP.NE.AND P1, PT, R5, RZ, PT; @P1 MOV R2, 0x4; LDS R0, [R2]",
            "@P0 MOV R5, RZ; LDS R0, [R5]",
            "PRMT R5, RZ, 0x7610, R5; LDS R0, [R5]",
            "PRMT R5, RZ, 0x7610, R5; PRMT R2, R5, 0x4412, RZ; LDS R0, [R2]",
            "PRMT R5, RZ, 0x7610, R5; LOP3.LUT P0, RZ, R5, 0x10000, RZ, 0xc0, !PT; @P0 EXIT",
            "LOP3.LUT P0, RZ, R5, 0xff, RZ, 0xc0, !PT; @P0 EXIT",
            "LDS R0, [R2]; MOV R2, R5; @P0 BRA 0x10",
            "BRA.CONV 0x30; LDS R0, [R5]",
            "@P0 CALL.REL.NOINC 0x30; EXIT; LDS R0, [R5]",
            "CALL.REL.NOINC 0x40; LDS R0, [R2]; EXIT; MOV R2, R5; RET.REL.NODEC R20 0x0",
        ):
            with self.subTest(program):
                self.assertRegex("".join(self.faults(program)), "depends on a secret")

    def test_harmless_uses_pass(self):
        for program in (
            "STG.E desc[UR4][R2.64], R5",
            "LDS R0, [R4]",
            "MOV R5, RZ; LDS R0, [R5]",
            "PRMT R5, RZ, 0x7610, R5; PRMT R2, R5, 0x9910, RZ; LDS R0, [R2]",
            "PRMT R5, RZ, 0x7610, R5; LOP3.LUT P0, RZ, R5, 0xff, RZ, 0xc0, !PT; @P0 EXIT",
            "@P0 MOV R5, RZ; @!P0 MOV R5, 0x4; LDS R0, [R5]",
            "ISETP.NE.AND P1, PT, R5, RZ, PT; @P1 MOV R0, R2",
            "CALL.REL.NOINC 0x60; LDS R0, [R2]; MOV R2, R5; CALL.REL.NOINC 0x60; EXIT; RET.REL.NODEC R20 0x0",
        ):
            with self.subTest(program):
                self.assertEqual(self.faults(program), [])

    def test_what_is_not_known_fails(self):
        for program in ("BRX R2 -0x20", "LDG.E.ENL2.256 R8, R12, desc[UR4][R2.64]", "MOV.128 R8, R4"):
            with self.subTest(program):
                self.assertRegex("".join(self.faults(program)), "does not know")
        for program in ("BRA 0x900", "RET.REL.NODEC R20 0x0"):
            with self.subTest(program), self.assertRaises(SassError):
                self.faults(program)


class WrittenBudgets(unittest.TestCase):
    @staticmethod
    def kernel(label, loops, registers=0):
        """An endless loop around `loops`, each of which is a list of instructions that repeats."""
        lines = []
        for body in loops:
            lines += [*body, f"@P0 BRA {16 * len(lines):#x}"]
        return Kernel(label, registers, 0, parse_code(listing([*lines, "BRA 0x0"])))

    def broken(self, kernel, *others):
        return [figure for figure, holds in costs(kernel, [kernel, *others]) if not holds]

    def test_a_cios_loop_is_held_to_the_budget_of_its_kind(self):
        def plans(in_thread, in_team):
            loops = [[WIDE] * 50 + [MOVE] * in_thread, [WIDE] * 50 + ["SHFL.IDX PT, R0, R1, R2, R3"] * in_team]
            return self.kernel("plan_by_thread<32>", loops)

        self.assertEqual(self.broken(plans(39, 89)), [])
        self.assertEqual(self.broken(plans(49, 89)), ["CIOS by a thread 1.25 (1.2)"])
        self.assertEqual(self.broken(plans(39, 99)), ["CIOS by a team 1.50 (1.45)"])

    def test_a_power_and_karatsuba_are_held_to_their_budgets(self):
        def power(name, moves, registers=200):
            limbs = 24 if name == "karatsuba" else 48
            loops = [[WIDE] * limbs**2 + [MOVE] * moves, ["LDG.E.128.STRONG.SYS R0, [R2]"] * 84]
            return self.kernel(f"power_by_{name}<48>", loops, registers)

        # Beside its moves, a step of the one takes 9,303 clocks and of the other 2,391.
        slow = power("matrix", 0)
        self.assertEqual(self.broken(slow), ["square 9303 (+12.9%)"])
        self.assertEqual(self.broken(power("karatsuba", 5000), slow), [])
        self.assertEqual(self.broken(power("karatsuba", 5000, 201), slow), ["saves 20.6% with +1 registers"])
        self.assertIn("saves 7.7% with +0 registers", self.broken(power("karatsuba", 6200), slow))

    def test_two_digits_are_held_to_their_gain(self):
        def two_digits(moves, loops=3):
            cios = [WIDE] * 512 + ["SHFL.IDX PT, R0, R1, R2, R3"] + [MOVE] * moves
            return self.kernel("two_digit_power<16>", [["LDG.E.128.STRONG.SYS R0, [R2]"] * 8, *[cios] * loops])

        team = self.kernel("power_by_team<16>", [[WIDE] * 512 + [MOVE] * 1403, ["LDS R0, [R2]"]])
        self.assertEqual(self.broken(two_digits(400), team), [])
        self.assertEqual(self.broken(two_digits(700), team), ["1.78 times power_by_team at 4096 bits (1.8)"])
        with self.assertRaises(SassError):
            self.broken(two_digits(0, loops=2), team)


if __name__ == "__main__":
    unittest.main()

"""What the kernels may cost on sm_90. A budget keeps a kernel's speed where no GPU can show it."""

from collections.abc import Iterator

from .cost import (
    cios_overhead,
    clocks,
    clocks_per_16_bytes,
    clocks_per_keccak_round,
    instructions_per_dp2a,
    step_clocks,
    two_digit_step_clocks,
)
from .kernels import Kernel

ARCHITECTURE = "90"
MARGIN = 1.05

# Modelled clocks of a squaring step and of a multiplying one, by kernel and limbs a lane. They are those of the same
# inner loops when they were timed on an H100. The ones that were never timed are held to their own cost.
POWER_BUDGETS = {
    ("power_by_rows", 16): (1970, 2965),  # never timed
    ("power_by_rows", 32): (6935, 9842),
    ("power_by_rows", 48): (14983, 21100),
    ("power_by_rows", 64): (26915, 37859),
    ("power_by_matrix", 32): (3946, 6486),
    ("power_by_matrix", 48): (8241, 14421),
    ("power_by_matrix", 64): (14079, 24536),
    ("power_by_karatsuba", 48): (7560, 12380),  # never timed
    ("power_by_karatsuba", 64): (12630, 20430),  # never timed
    ("power_by_team", 2): (913, 1042),
    ("power_by_team", 4): (2963, 3158),
    ("power_by_team", 6): (6020, 6281),
    ("power_by_team", 8): (5118, 5438),
    ("power_by_team", 12): (10788, 11020),
    ("power_by_team", 16): (18473, 18769),
}

# The most that a CIOS loop may cost, as a multiple of its multiplies alone.
CIOS_BUDGETS = {"thread": 1.2, "team": 1.45}

# The most clocks in which a lane of checksum_chunks may sum 16 bytes. Its four wide multiplies alone take 16.
CHECKSUM_BUDGET = 30

# The most instructions that the loop of a ternary product may take for each dp2a.
DP2A_BUDGET = 1.5
DP2A_KERNELS = ("convolve_ternary", "kem_encrypt", "kem_decrypt")

# The most clocks for a round of Keccak. In halves of 32 bits it needs 122 logical operations and 58 shifts.
KECCAK_BUDGET = 207
KECCAK_KERNELS = ("mlkem_hash", "mlkem_matrix")

# Modelled clocks of ML-KEM's arithmetic, with each loop over polynomials taken once. They were never timed.
MLKEM_BUDGETS = {"mlkem_make_keys": 745, "mlkem_encrypt": 1701, "mlkem_decrypt": 1350}

# The share of power_by_matrix's clocks that power_by_karatsuba must save to be worth its code.
KARATSUBA_SAVING = 0.08

# How many times as fast as power_by_team on a square of 4096 bits two_digit_power must be, at 16 limbs a lane.
TWO_DIGIT_GAIN = 1.8


def window_clocks(kernel: Kernel) -> int:
    """Of a kernel with a 3-bit window, for three bits of an exponent."""
    square, multiply = step_clocks(kernel.blocks, kernel.name, kernel.lane_limbs)
    return 3 * square + multiply


def two_digit_costs(kernel: Kernel, kernels: list[Kernel]) -> Iterator[tuple[str, bool]]:
    """It is compared by the clocks for one item and one bit of an exponent. A warp has 32 / team items."""

    def own(team: int) -> float:
        square, multiply = two_digit_step_clocks(kernel.blocks, kernel.lane_limbs, team)
        return (4 * square + multiply) / 4 * team / 32

    for other in kernels:
        if (other.name, other.lane_limbs) == ("power_by_team", 16):
            gain = window_clocks(other) / 3 * 8 / 32 / own(team=4)
            yield f"{gain:.2f} times power_by_team at 4096 bits ({TWO_DIGIT_GAIN})", gain >= TWO_DIGIT_GAIN
        if (other.name, other.lane_limbs) == ("power_by_matrix", 64):
            # This is why a large batch at that size goes to the tensor cores.
            gain = window_clocks(other) / 3 / 32 / own(team=2)
            yield f"{gain:.2f} times power_by_matrix at 2048 bits (under 1)", gain < 1


def cios_loops(kernel: Kernel) -> list[str]:
    """The kinds that it must have. Above 16 limbs plan_by_thread forms teams to invert."""
    if kernel.name == "plan_by_thread":
        return ["thread", "team"] if kernel.lane_limbs > 16 else ["thread"]
    return ["team"] if kernel.name.startswith(("plan_by_team", "residue_", "two_digit_")) else []


def costs(kernel: Kernel, kernels: list[Kernel]) -> Iterator[tuple[str, bool]]:
    """Each of its figures in words, and whether that is within its budget."""
    for kind in cios_loops(kernel):
        overhead, limit = cios_overhead(kernel.blocks, by_team=kind == "team"), CIOS_BUDGETS[kind]
        yield f"CIOS by a {kind} {overhead:.2f} ({limit})", overhead <= limit
    if kernel.name == "checksum_chunks":
        per_load = clocks_per_16_bytes(kernel.blocks)
        yield f"{per_load:.0f} clocks for 16 bytes ({CHECKSUM_BUDGET})", per_load <= CHECKSUM_BUDGET
    if kernel.name in DP2A_KERNELS:
        instructions = instructions_per_dp2a(kernel.blocks)
        yield f"{instructions:.2f} instructions for two products ({DP2A_BUDGET})", instructions <= DP2A_BUDGET
    if (kernel.name, kernel.lane_limbs) == ("two_digit_power", 16):
        yield from two_digit_costs(kernel, kernels)
    if kernel.name in KECCAK_KERNELS:
        per_round = clocks_per_keccak_round(kernel.blocks)
        yield f"{per_round:.0f} clocks for a round of Keccak ({KECCAK_BUDGET})", per_round <= KECCAK_BUDGET
    if kernel.name in MLKEM_BUDGETS:
        once, budget = sum(map(clocks, kernel.blocks)), MLKEM_BUDGETS[kernel.name]
        yield f"{once} clocks with each loop once ({once / budget - 1:+.1%})", once <= MARGIN * budget
    if not kernel.name.startswith("power_by"):
        return
    key = kernel.name, kernel.lane_limbs
    if key not in POWER_BUDGETS:
        yield "there is none for its size", False
        return
    steps = zip(("square", "multiply"), step_clocks(kernel.blocks, *key), POWER_BUDGETS[key], strict=True)
    for step, taken, budget in steps:
        yield f"{step} {taken} ({taken / budget - 1:+.1%})", taken <= MARGIN * budget
    for other in kernels:
        if kernel.name == "power_by_karatsuba" and (other.name, other.lane_limbs) == ("power_by_matrix", key[1]):
            saving, more = 1 - window_clocks(kernel) / window_clocks(other), kernel.registers - other.registers
            yield f"saves {saving:.1%} with {more:+} registers", saving >= KARATSUBA_SAVING and more <= 0

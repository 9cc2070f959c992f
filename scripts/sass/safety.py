"""What must hold on every architecture: no stack frame, and no branch or address that depends on a secret."""

from collections.abc import Iterator
from dataclasses import dataclass

from .kernels import Kernel
from .leaks import leaks


@dataclass(frozen=True)
class Rule:
    # The most loads that come from load_public(). One more could be a secret that the compiler found to be read-only.
    public_loads: int = 0
    # The most branches on a secret. Plans also check private results, so only their inverse may have any.
    secret_branches: int = 0
    # It is not meant to take constant time.
    leaky: bool = False


RULES = {
    "power_by_rows": Rule(public_loads=6),
    "power_by_matrix": Rule(public_loads=3),
    "power_by_karatsuba": Rule(public_loads=3),
    "power_by_team": Rule(public_loads=1),
    "plan_by_thread": Rule(public_loads=7, secret_branches=5),
    "plan_by_team": Rule(public_loads=7, secret_branches=5),
    "combine": Rule(public_loads=1),
    "residue_elementwise": Rule(),
    "residue_power": Rule(),
    "residue_list_product": Rule(public_loads=1),
    "residue_table_product": Rule(public_loads=1),
    "residue_split_product": Rule(public_loads=1),
    "two_digit_power": Rule(),
    "checksum_results": Rule(),
    "verify_results": Rule(),
    "checksum_chunks": Rule(),
    "probe": Rule(),
    "convolve_ternary": Rule(),
    "convolve_wide": Rule(),
    "convolve_naive": Rule(),
    "convolve_sparse": Rule(leaky=True),
    "kem_encrypt": Rule(),
    "kem_decrypt": Rule(),
    "kem_secret": Rule(),
    "mlkem_hash": Rule(),
    "mlkem_matrix": Rule(leaky=True),  # it reads only public keys
    "mlkem_make_keys": Rule(),
    "mlkem_encrypt": Rule(),
    "mlkem_decrypt": Rule(),
}


def safety_faults(kernel: Kernel) -> Iterator[str]:
    if kernel.stack:
        yield f"has a stack frame of {kernel.stack} bytes"
    if kernel.name not in RULES:
        yield "has no rule in scripts/sass/safety.py"
        return
    if unknown := sorted({instruction.opcode for instruction in kernel.code if not instruction.is_known}):
        yield f"has instructions that scripts/sass/instructions.py does not know: {', '.join(unknown)}"
        return

    rule, found = RULES[kernel.name], leaks(kernel.blocks)
    if (rule.leaky or rule.secret_branches) and not found:
        yield "is known to depend on a secret, yet the check found nothing"
    if rule.leaky:
        return
    if sum(instruction.is_public_load for instruction in kernel.code) > rule.public_loads:
        yield "has a load that the check on secrets takes for public"
    branches = [instruction for instruction in found if instruction.name == "BRA"]
    if len(branches) <= rule.secret_branches:
        found = [instruction for instruction in found if instruction not in branches]
    yield from (f"depends on a secret at {instruction}" for instruction in found[:8])

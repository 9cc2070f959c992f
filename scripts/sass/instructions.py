"""What each instruction reads, writes and reveals.

NVIDIA lists the instructions (CUDA Binary Utilities), but not their operands, which are known here from compiled code.
A modifier can change an operand's width, so an instruction is known only with the modifiers that are listed for it.
"""

import re
from functools import cache, cached_property

COMPARISON = "EQ NE LT LE GT GE AND OR XOR EX U32 S64 U64"
GLOBAL_ACCESS = "E U8 S8 U16 S16 64 128 SYS GPU STRONG"
LOCAL_ACCESS = "U8 S8 U16 S16 64 128"

# Their time does not depend on their operands. Those that also exist with a U in front work on uniform registers.
ARITHMETIC = {
    "BMSK": "",
    "BREV": "",
    "CS2R": "32",
    "F2I": "FTZ U32 TRUNC NTZ",
    "FLO": "U32 SH",
    "HFMA2": "MMA",
    "I2F": "U32 RP",
    "IABS": "",
    "IADD": "X 64",
    "IADD3": "X 64",
    "IDP": "2A 4A HI LO S16 S8 U16 U8",
    "IMAD": "U32 X HI WIDE IADD MOV SHL",
    "IMMA": "16832 U8",
    "IMNMX": "U32 U64",
    "ISETP": COMPARISON,
    "LEA": "HI X SX32",
    "LOP3": "LUT",
    "MOV": "64",
    "MUFU": "RCP",
    "P2R": "",
    "PLOP3": "LUT",
    "POPC": "",
    "PRMT": "",
    "R2P": "",
    "R2UR": "",
    "S2R": "",
    "S2UR": "",
    "SEL": "64",
    "SGXT": "U32",
    "SHF": "L R W HI U32 S32 U64 S64",
    "SHFL": "IDX UP DOWN BFLY",
    "VIADD": "",
    "VIADDMNMX": "U32",
    "VIMNMX": "U32 S32",
    "VOTE": "ANY ALL",
    "VOTEU": "ANY ALL",
}
PARAMETER_LOADS = {"LDC": LOCAL_ACCESS, "LDCU": LOCAL_ACCESS}
LOADS = {
    "LD": GLOBAL_ACCESS,
    "LDG": f"{GLOBAL_ACCESS} CONSTANT",
    "LDL": f"{LOCAL_ACCESS} LU",
    "LDS": f"{LOCAL_ACCESS} U",
    "LDSM": "16 M88 4",
}
STORES = {"ST": GLOBAL_ACCESS, "STG": GLOBAL_ACCESS, "STL": LOCAL_ACCESS, "STS": LOCAL_ACCESS}
CONTROL = {
    "BAR": "SYNC DEFER_BLOCKING",
    "BMOV": "32 CLEAR",
    "BRA": "U CONV DIV",
    "BREAK": "RELIABLE",
    "BSSY": "RECONVERGENT RELIABLE",
    "BSYNC": "RECONVERGENT RELIABLE",
    "CALL": "REL NOINC",
    "DEPBAR": "LE",  # waits for earlier loads, and names no register
    "ENDCOLLECTIVE": "",
    "EXIT": "",
    "NOP": "",
    "RET": "REL NODEC",
    "WARPSYNC": "ALL COLLECTIVE",
    "YIELD": "",
}
MODIFIERS = {
    name: set(modifiers.split())
    for name, modifiers in (ARITHMETIC | PARAMETER_LOADS | LOADS | STORES | CONTROL).items()
}

REGISTER = re.compile(r"\b(U?[RP])(\d+)(\.64|\.U32)?")
PREDICATE = re.compile(r"!?U?P[0-9T]")
AND_WITH_16_BITS = re.compile(r"([^ ]+), 0x[0-9a-f]{1,4}, U?RZ, 0xc0, !U?PT$")


@cache
def registers(operand: str, width: int = 1) -> frozenset[str]:
    """`width` counts the registers of a number, where the operand does not say so itself.

    ptxas keeps a bool in one half of a register, whatever is left in the other, so each half has a name: R5l and R5h.
    """
    return frozenset(
        f"{kind}{int(first) + i}{half}"
        for kind, first, suffix in REGISTER.findall(operand)
        for i in range({".64": 2, ".U32": 1}.get(suffix, width if kind.endswith("R") else 1))
        for half in ("lh" if kind.endswith("R") else [""])
    )


def half_of(operand: str, half: str) -> frozenset[str]:
    return frozenset(register for register in registers(operand) if register.endswith(half))


class Instruction:
    def __init__(self, address: int, text: str) -> None:
        self.address, self.text = address, text
        self.guard, _, rest = text.partition(" ") if text.startswith("@") else ("", "", text)
        self.opcode, _, operands = rest.strip().partition(" ")
        name, *modifiers = self.opcode.split(".")
        self.name, self.modifiers = name.removeprefix("U"), set(modifiers)
        self.operands = [operand.strip() for operand in operands.split(",")]
        self.is_known = self.name in MODIFIERS and self.modifiers <= MODIFIERS[self.name]
        self.is_wide = name == "IMAD" and bool({"WIDE", "HI"} & self.modifiers)
        self.target = int(self.operands[-1], 16) if self.is_known and self.name in ("BRA", "CALL") else None
        self.ends_block = self.name in ("BRA", "CALL", "RET", "EXIT")

    def __str__(self) -> str:
        return f"{self.address:#x}: {self.text}"

    @property
    def falls_through(self) -> bool:
        tests_a_predicate = any(PREDICATE.fullmatch(operand) for operand in self.operands)
        return not self.ends_block or bool(self.guard or self.modifiers & {"CONV", "DIV"}) or tests_a_predicate

    @property
    def is_public_load(self) -> bool:
        """Whether it comes from load_public()."""
        return "CONSTANT" in self.modifiers

    @property
    def yields_secret(self) -> bool:
        """Kernels read sizes and addresses only as parameters or through load_public()."""
        return (self.name in LOADS and not self.is_public_load) or self.name == "IMMA"

    @cached_property
    def flows(self) -> list[tuple[frozenset[str], frozenset[str]]]:
        """Pairs of registers that it writes, and the registers on which those depend."""
        guard = registers(self.guard)
        if self.name == "PRMT" and self.operands[2].startswith("0x"):
            # Each digit of the selector picks a byte of the two sources.
            result, first, selector, second = self.operands
            halves = [half_of(source, half) for source in (first, second) for half in "lh"]
            picked = [halves[int(selector, 16) >> 4 * byte + 1 & 3] for byte in range(4)]
            return [(half_of(result, half), guard | picked[i] | picked[i + 1]) for half, i in (("l", 0), ("h", 2))]
        if self.name == "LOP3" and (masked := AND_WITH_16_BITS.search(self.text)):
            return [(self._written, guard | half_of(masked[1], "l"))]
        return [(self._written, self._read)]

    @cached_property
    def _written(self) -> frozenset[str]:
        if self.name == "R2P":
            return self._packed_predicates
        if "128" in self.modifiers or self.name == "IMMA" or (self.name == "LDSM" and "4" in self.modifiers):
            width = 4
        else:
            width = 2 if {"64", "WIDE"} & self.modifiers or self.opcode in ("CS2R", "IMNMX.U64", "UIMNMX.U64") else 1
        return registers(" ".join(self.operands[: self._outputs]), width)

    @cached_property
    def _read(self) -> frozenset[str]:
        found = registers(self.guard) | (self._packed_predicates if self.name == "P2R" else frozenset())
        for i, operand in enumerate(self.operands[self._outputs :]):
            found |= registers(operand, self._source_width(i, operand))
        return found

    @cached_property
    def observable(self) -> frozenset[str]:
        """The registers on which its time or its accesses depend."""
        if self.name == "SHFL":
            return registers(" ".join([self.guard, *self.operands[3:]]))
        if self.name in STORES:
            return registers(self.guard) | registers(self.operands[0], self._source_width(0, self.operands[0]))
        return frozenset() if self.name in ARITHMETIC else self._read

    @cached_property
    def _outputs(self) -> int:
        """How many of the operands it writes: a predicate and the next, or a register and the predicates after it."""
        if self.name in STORES or (self.name in CONTROL and self.name != "BMOV"):
            return 0
        if self.name.startswith("VOTE"):
            return len(self.operands) - 1
        if PREDICATE.fullmatch(self.operands[0]):
            return 3 if self.name.endswith("MNMX") else 2  # on sm_120, a minimum comes after two predicates
        sources = (i for i, operand in enumerate(self.operands) if i and not PREDICATE.fullmatch(operand))
        return next(sources, len(self.operands))

    def _source_width(self, index: int, operand: str) -> int:
        if "[" in operand:  # sm_75 shows a 64-bit address by the E alone
            return 2 if "E" in self.modifiers else 1
        if self.name == "IMAD":
            return 2 if index == 2 and {"WIDE", "HI"} & self.modifiers else 1
        if self.name == "SHF":  # it names both halves of its 64 bits
            return 1
        return 2 if {"64", "S64", "U64"} & self.modifiers else 1

    @property
    def _packed_predicates(self) -> frozenset[str]:
        """Those that P2R or R2P moves, by the mask that is its last operand."""
        mask = int(self.operands[-1], 16) if self.operands[-1].startswith("0x") else 0x7F
        prefix = "UP" if "UPR" in self.operands else "P"
        return frozenset(f"{prefix}{i}" for i in range(7) if mask >> i & 1)

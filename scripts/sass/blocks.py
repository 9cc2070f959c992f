"""A kernel's machine code as a graph of basic blocks."""

import re
from dataclasses import dataclass, field

from . import SassError
from .instructions import Instruction

INSTRUCTION_BYTES = 16


@dataclass(eq=False)
class Block:
    code: list[Instruction] = field(default_factory=list)
    successors: list["Block"] = field(default_factory=list)

    @property
    def loops(self) -> bool:
        return self in self.successors

    def count(self, part_of_opcode: str) -> int:
        return sum(part_of_opcode in instruction.opcode for instruction in self.code)


def parse_code(sass: str) -> list[Instruction]:
    """Reads one function as cuobjdump prints it."""
    return [Instruction(int(at, 16), text) for at, text in re.findall(r"/\*([0-9a-f]{4,})\*/\s+(.*?)\s*;", sass)]


def flow_graph(code: list[Instruction]) -> list[Block]:
    """The blocks that can run, with the entry first. Each call gets a copy of its subroutine."""
    starts = {i.target for i in code} | {i.address + INSTRUCTION_BYTES for i in code if i.ends_block}
    runs: dict[int, list[Instruction]] = {}
    run: list[Instruction] = []
    for instruction in code:
        if not runs or instruction.address in starts:
            run = runs[instruction.address] = []
        run.append(instruction)

    def run_at(address: int) -> list[Instruction]:
        if address not in runs:
            raise SassError(f"it goes to {address:#x}, where no instruction was found")
        return runs[address]

    def exits(last: Instruction) -> list[int]:
        following = [last.address + INSTRUCTION_BYTES] if last.falls_through else []
        return following if last.target is None else [last.target, *following]

    def is_subroutine(address: int) -> bool:
        """sm_80 also leaves long loops by a CALL, which never returns."""
        reached = [address]
        for start in reached:
            last = run_at(start)[-1]
            if last.name == "RET":
                return True
            if last.name != "CALL":
                reached += [at for at in exits(last) if at not in reached]
        return False

    # A block is named by its address and by where a RET would lead.
    blocks: dict[tuple[int, int | None], Block] = {(0, None): Block(run_at(0))}
    pending = list(blocks)
    for address, back in pending:
        last = runs[address][-1]
        places = [(at, back) for at in exits(last)]
        if last.name == "CALL" and is_subroutine(places[0][0]):
            if back is not None:
                raise SassError(f"a subroutine calls another at {last}")
            places[0] = places[0][0], last.address + INSTRUCTION_BYTES
        if last.name == "RET":
            if back is None:
                raise SassError(f"no call was found for {last}")
            places.append((back, None))
        for place in places:
            if place not in blocks:
                blocks[place] = Block(run_at(place[0]))
                pending.append(place)
            blocks[address, back].successors.append(blocks[place])
    return list(blocks.values())

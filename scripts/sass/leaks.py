"""Follows secrets from the loads that yield them through a kernel's registers."""

from collections.abc import Iterator

from .blocks import Block
from .instructions import Instruction

Cleared = set[tuple[str, str]]  # a guard, and a register that is public wherever that guard holds


def follow_secrets(block: Block, secret: set[str], cleared: Cleared) -> Iterator[Instruction]:
    """Bring both sets up to the block's end, and yield each instruction whose branch or address depends on a secret."""
    for instruction in block.code:
        guard = instruction.guard
        seen = secret - {r for other, r in cleared if other == guard} if guard else secret
        if not seen.isdisjoint(instruction.observable):
            yield instruction
        flows = [
            (written, instruction.yields_secret or not seen.isdisjoint(read)) for written, read in instruction.flows
        ]
        for written, is_secret in flows:
            if is_secret:
                secret |= written
                cleared -= {(other, r) for other, r in cleared if r in written}
            elif guard:
                cleared |= {(guard, r) for r in written}
                opposite = guard.replace("!", "") if "!" in guard else guard.replace("@", "@!")
                secret -= {r for r in written if (opposite, r) in cleared}
            else:
                secret -= written
            cleared -= {(other, r) for other, r in cleared if other.lstrip("@!") in written}


def leaks(blocks: list[Block]) -> list[Instruction]:
    """The instructions whose branch, address, shuffle lane or access depends on a secret. All must be known ones."""
    on_entry: dict[Block, tuple[set[str], Cleared]] = {blocks[0]: (set(), set())}
    found: dict[int, Instruction] = {}
    pending = {blocks[0]}
    while pending:
        block = min(pending, key=lambda block: block.code[0].address)  # in this order few blocks are seen twice
        pending.remove(block)
        secret, cleared = set(on_entry[block][0]), set(on_entry[block][1])
        found |= {instruction.address: instruction for instruction in follow_secrets(block, secret, cleared)}
        for successor in block.successors:
            before = on_entry.get(successor)
            merged = (before[0] | secret, before[1] & cleared) if before else (secret, cleared)
            if merged != before:
                on_entry[successor] = merged
                pending.add(successor)
    return [found[address] for address in sorted(found)]

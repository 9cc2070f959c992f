"""The cost model: the clocks for which a warp holds its scheduler on sm_90."""

import heapq
from collections.abc import Callable

from . import SassError
from .blocks import Block

WIDE_CLOCKS = 4
IMMA_CLOCKS = 8

# The size at which a team's steps are counted, by its limbs a lane.
TEAM_LIMBS = {2: 32, 4: 64, 6: 96, 8: 64, 12: 96, 16: 128}


def wide(block: Block) -> int:
    """Its multiplies of 32 by 32 bits to 64."""
    return sum(instruction.is_wide for instruction in block.code)


def clocks(block: Block) -> int:
    return sum(WIDE_CLOCKS if i.is_wide else IMMA_CLOCKS if i.name == "IMMA" else 1 for i in block.code)


def cheapest_cycle(anchor: Block, cost_of: Callable[[Block], float]) -> list[Block]:
    """The blocks of one pass of the main loop that goes through `anchor`."""
    queue: list[tuple[float, int, list[Block]]] = [(0, 0, [anchor])]
    seen = {anchor}
    while queue:
        cost, _, path = heapq.heappop(queue)
        for block in path[-1].successors:
            if block is anchor and len(path) > 1:
                return path
            if block not in seen:
                seen.add(block)
                heapq.heappush(queue, (cost + cost_of(block), len(seen), [*path, block]))
    raise SassError("its main loop no longer has the shape that the cost model knows")


def cycle_clocks(anchor: Block, passes: Callable[[Block, list[Block]], float]) -> int:
    """Of the cheapest pass through `anchor`, where passes(block, path) says how often a block runs."""
    path = cheapest_cycle(anchor, lambda block: clocks(block) * passes(block, []))
    return round(sum(clocks(block) * passes(block, path) for block in path))


def step_clocks(blocks: list[Block], name: str, lane_limbs: int) -> tuple[int, int]:
    """A fixed-window kernel's clocks for a step that squares, and for one that scans the table and multiplies."""
    is_team = name == "power_by_team"
    if is_team:
        wide_in_loop = 2 * lane_limbs * TEAM_LIMBS[lane_limbs]
    else:
        wide_in_loop = (lane_limbs // 2 if name == "power_by_karatsuba" else lane_limbs) ** 2
    scan_loads = ((16 if name == "power_by_rows" else 8) - 1) * lane_limbs // 4

    def passes(block: Block, path: list[Block]) -> float:
        if not block.loops:
            return 1
        if block.count("IMMA"):
            return lane_limbs / 16
        if block.count("STRONG"):  # ptxas may have moved the first pass in front of the loop
            return (scan_loads - sum(b.count("STRONG") for b in path if b is not block)) / block.count("STRONG")
        return round(wide_in_loop / wide(block)) if wide(block) else 1

    squaring = max(blocks, key=lambda block: (wide(block), -clocks(block)))
    scan = max(blocks, key=lambda block: block.count("LDS") if is_team else block.loops * block.count("STRONG"))
    return cycle_clocks(squaring, passes), cycle_clocks(scan, passes)


def two_digit_step_clocks(blocks: list[Block], lane_limbs: int, team: int) -> tuple[int, int]:
    """The same for two_digit_power. Its squaring step has two CIOS loops, and the other a scan and three."""
    loops = [block for block in blocks if block.loops and wide(block)]
    scans = [block for block in blocks if block.loops and block.count("STRONG")]
    if len(loops) != 3 or len(scans) != 1 or any(wide(block) < 2 * lane_limbs**2 for block in loops):
        raise SassError("its main loop no longer has the shape that the cost model knows")

    def passes(block: Block, _path: list[Block]) -> float:
        if block in scans:
            return 16 * (2 * lane_limbs // 4) / block.count("STRONG")
        return team if block in loops else 1

    return min(cycle_clocks(block, passes) for block in loops), cycle_clocks(scans[0], passes)


def cios_overhead(blocks: list[Block], by_team: bool) -> float:
    """The clocks of the worst CIOS loop of one kind, as a multiple of its multiplies alone. A team's has shuffles."""
    loops = [block for block in blocks if block.loops and wide(block) >= 32 and bool(block.count("SHFL")) == by_team]
    return max((clocks(block) / (WIDE_CLOCKS * wide(block)) for block in loops), default=float("inf"))


def clocks_per_16_bytes(blocks: list[Block]) -> float:
    """In the worst loop that loads 16 bytes at a time from global memory."""
    loops = [block for block in blocks if block.loops and block.count("LDG.E.128")]
    return max((clocks(block) / block.count("LDG.E.128") for block in loops), default=float("inf"))


def instructions_per_dp2a(blocks: list[Block]) -> float:
    """In the worst loop of an NTRU kernel. One dp2a is two products of coefficients."""
    loops = [block for block in blocks if block.loops and block.count("IDP.2A")]
    return max((len(block.code) / block.count("IDP.2A") for block in loops), default=float("inf"))


def clocks_per_keccak_round(blocks: list[Block]) -> float:
    """In the worst loop of the permutation, which takes two rounds. A round has at least 120 logical operations."""
    loops = [block for block in blocks if block.loops and block.count("LOP3") >= 2 * 120]
    return max((clocks(block) / 2 for block in loops), default=float("inf"))

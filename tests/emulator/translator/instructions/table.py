"""The table of handlers. A handler takes one instruction and returns its C."""

from __future__ import annotations

from collections.abc import Callable

from context import Op

Handler = Callable[[Op], str]
INTEGER: dict[str, Handler] = {}  # also everything that only moves bits
FLOAT: dict[str, Handler] = {}
INTEGER_TYPES = [f"{kind}{bits}" for kind in "bus" for bits in (16, 32, 64)]
FLOAT_TYPES = ("f16", "f16x2", "f32", "f64")
CLASSES = ("total", "mul_lo32", "mul_hi32", "mul_wide32", "mul64", "mul16", "dot", "mma",
           "fma_f64", "divide", "shuffle", "vote", "barrier", "branch", "mov")  # fmt: skip


def handles(names: str, table: dict[str, Handler] = INTEGER) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        table.update(dict.fromkeys(names.split(), handler))
        return handler

    return register

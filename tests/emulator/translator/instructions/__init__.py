"""The meaning of each PTX instruction, as C. Helpers named here are in runtime/ops.h."""

from __future__ import annotations

from context import Op
from parse import Unsupported

from . import control, floats, integers, memory  # noqa: F401 (they fill the table)
from .table import FLOAT, FLOAT_TYPES, INTEGER


def translate(op: Op) -> None:
    """Fills in `op.code`. An unsupported instruction stops the program if it is reached."""
    guard = op.get(op.instruction.guard, "pred") if op.instruction.guard else ""
    is_float = op.name in FLOAT and any(m in FLOAT_TYPES for m in op.modifiers)
    handler = (FLOAT if is_float else INTEGER).get(op.name)
    try:
        if not handler:
            raise Unsupported("the instruction")
        op.code = handler(op)
        if op.modifiers:
            raise Unsupported(f"modifier .{op.modifiers[0]}")
    except Unsupported as what:
        op.code = f"ptx_unsupported(t, {op.site(f'{what} in ')});"
    if guard:
        op.code = f"if ({guard}) {{ {op.code} }}"

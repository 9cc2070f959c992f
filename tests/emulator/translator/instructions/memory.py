"""Loads, stores, atomics and address spaces."""

from __future__ import annotations

from context import Op, c_type, constant, elements
from parse import WIDTHS, Variable, integer

from .floats import as_bits, as_float
from .table import INTEGER_TYPES, handles


def state_space(op: Op) -> str:
    spaces = ("global", "shared", "shared::cta", "local", "const", "param", "param::entry", "param::func")
    return op.take(*spaces).split(":")[0] or "generic"


def take_ordering(op: Op) -> str:
    """Drops scopes and cache hints; returns the memory ordering, if any."""
    op.take("cta", "gpu", "sys")
    op.take("weak")
    op.take("nc")
    op.take("ca", "cg", "cs", "lu", "cv", "wb", "wt")
    if op.take("L2::cache_hint"):
        op.args = op.args[:-1]  # the policy
    op.modifiers = [m for m in op.modifiers if not m.startswith(("L1::", "L2::"))]
    return op.take("volatile", "relaxed", "acquire", "release", "acq_rel", "sc")


def to_generic(space: str, address: str) -> str:
    base = {"shared": "PTX_SHARED_BASE", "local": "PTX_LOCAL_BASE", "param": "PTX_LOCAL_BASE"}
    return f"({address} + {base[space]})" if space in base else address


def pointer(op: Op, space: str, text: str, size: int, access: str) -> str:
    """A checked host pointer for a memory operand."""
    base, offset = op.memory_operand(text)
    variable = op.lookup(base)
    if isinstance(variable, Variable) and variable.space == space == "param":
        if not 0 <= offset <= variable.size - size:
            return f"({{ {op.fault('PTX_ILLEGAL_ADDRESS', 'out-of-bounds parameter access')} NULL; }})"
        if offset % size:
            return f"({{ {op.fault('PTX_MISALIGNED', 'misaligned parameter access')} NULL; }})"
        return f"(void *)({op.state.storage(variable)} + {constant(offset)})"
    address = f"{op.get(base, 'u64')} + {constant(offset)}"
    if isinstance(variable, Variable) and variable.space == "reg" and WIDTHS[variable.type] == 32:
        address = f"(u32)({address})"
    elif isinstance(variable, Variable) and space == "generic":
        address = to_generic(variable.space, address)
    return f"ptx_{'local' if space == 'param' else space}(t, {address}, {size}, {access}, {op.site()})"


@handles("ld ldu st")
def load_store(op: Op) -> str:
    space, ordering, type_ = state_space(op), take_ordering(op), op.type()
    op.take("v2", "v4")
    is_store = op.name == "st"
    values = elements(op.args[is_store])
    size = len(values) * WIDTHS[type_] // 8
    where = pointer(op, space, op.args[not is_store], size, "PTX_STORE" if is_store else "PTX_LOAD")
    if is_store:
        moves = "".join(f"p[{i}] = {op.get(v, type_)};" for i, v in enumerate(values))
    else:
        moves = "".join(op.put(v, f"p[{i}]") for i, v in enumerate(values))
    may_spin = "ptx_yield(t);" if ordering and not is_store and space != "local" else ""
    return f"{{ {c_type(type_)} *p = {where}; {moves} }}{may_spin}"


@handles("cp")
def copy_async(op: Op) -> str:
    op.need("async")
    commit = "t->copy_groups++;"
    if op.take("commit_group"):
        return commit
    if op.take("wait_all"):
        return f"{commit} ptx_wait_copies(t, 0);"
    if op.take("wait_group"):
        return f"ptx_wait_copies(t, {op.get(op.args[0], 'u32')});"
    for choices in (("ca", "cg"), ("shared", "shared::cta"), ("global",)):
        op.need(*choices)
    take_ordering(op)
    size = integer(op.args[2])
    valid = op.get(op.args[3], "u32") if len(op.args) > 3 else str(size)
    if (register := op.register(op.args[-1])) and register.type == "pred":
        valid = f"{valid} ? 0 : {size}"
    base, offset = op.memory_operand(op.args[1])
    source = f"{op.get(base, 'u64')} + {constant(offset)}"
    target = pointer(op, "shared", op.args[0], size, "PTX_STORE")
    return f"ptx_start_copy(t, {target}, {source}, {size}, {valid}, {op.site()});"


ATOMICS = {"add": "old + b", "and": "old & b", "or": "old | b", "xor": "old ^ b", "exch": "b",
           "min": "MIN(old, b)", "max": "MAX(old, b)", "inc": "old >= b ? 0 : old + 1",
           "dec": "old == 0 || old > b ? b : old - 1", "cas": "old == b ? c : old"}  # fmt: skip


@handles("atom red")
def atomic(op: Op) -> str:
    space, _, name = state_space(op), take_ordering(op), op.need(*ATOMICS)
    type_ = op.need(*INTEGER_TYPES, "f32", "f64")
    address, *inputs = op.args[op.name == "atom" :]
    update = ATOMICS[name]
    if type_[0] == "f" and name == "add":
        flush = "ftz" if type_ == "f32" and space != "shared" else ""
        update = as_bits(f"{as_float('old', type_, flush)} + {as_float('b', type_, flush)}", type_, flush)
    operands = "".join(f", {n} = {op.get(x, type_)}" for n, x in zip("bc", inputs, strict=False))
    finish = op.result("old") + "ptx_yield(t);" if op.name == "atom" else ""
    return (
        f"{{ {c_type(type_)} *p = {pointer(op, space, address, WIDTHS[type_] // 8, 'PTX_ATOMIC')}, "
        f"old = *p{operands}; while (!COMPARE_EXCHANGE(p, &old, {update})); {finish} }}"
    )


@handles("cvta")
def convert_address(op: Op) -> str:
    space, (address,) = state_space(op), op.sources(op.need("u64"))
    return op.result(f"{address} - {to_generic(space, '0')}" if op.take("to") else to_generic(space, address))


@handles("isspacep")
def is_space(op: Op) -> str:
    space, (address,) = op.need("global", "shared", "local"), op.sources("u64")
    if space == "global":
        return op.result(f"{address} < PTX_SHARED_BASE")
    return op.result(f"{address} >> 32 == {to_generic(space, '0')} >> 32")


@handles("membar fence")
def fence(op: Op) -> str:
    take_ordering(op)
    op.take("gl")
    return "__atomic_thread_fence(__ATOMIC_SEQ_CST);"


@handles("prefetch prefetchu createpolicy")
def cache_hint(op: Op) -> str:
    op.modifiers.clear()
    return op.result("0") if op.name == "createpolicy" else ""

"""Branches, calls, and the instructions through which threads work together."""

from __future__ import annotations

from context import Op, elements, number
from parse import Label, Unsupported, Variable

from .memory import pointer, state_space
from .table import INTEGER_TYPES, handles


@handles("bra")
def branch(op: Op) -> str:
    op.take("uni")
    op.counted_as = "branch"
    return op.goto(op.args[0])


@handles("brx")
def indexed_branch(op: Op) -> str:
    op.need("idx")
    op.take("uni")
    op.counted_as = "branch"
    table = op.lookup(op.args[1])
    assert isinstance(table, Label)
    cases = "".join(f"case {i}: {op.goto(name)}" for i, name in enumerate(table.targets))
    fault = op.fault("PTX_ILLEGAL_INSTRUCTION", "branch index out of range")
    return f"switch ({op.get(op.args[0], 'u32')}) {{ {cases} default: {fault} }}"


@handles("ret exit trap nanosleep")
def leave(op: Op) -> str:
    op.take("uni", "u32")
    if op.name == "trap":
        return op.fault("PTX_LAUNCH_FAILURE", "trap")
    return {"ret": "RETURN();", "exit": "ptx_exit(t);", "nanosleep": "ptx_yield(t);"}[op.name]


@handles("call")
def call(op: Op) -> str:
    op.take("uni")
    results, name, *rest = op.args if op.args[0][0] == "(" else ["()", *op.args]
    kernel = op.state.kernel
    if name in kernel.module.functions:
        callee = f"function{number(kernel.functions, kernel.module.functions[name])}(t, args)"
    elif name in ("vprintf", "__assertfail"):
        callee = f"ptx_{name.strip('_')}(t, args, {op.site()})"
    else:
        raise Unsupported("an indirect or external call")
    pointers = []
    for text in elements(rest[0] if rest else "()") + elements(results):
        variable = op.lookup(text)
        if not isinstance(variable, Variable) or variable.space != "param":
            raise Unsupported(f"call argument {text}")
        pointers.append(op.state.storage(variable))
    op.state.carry = ""  # the flag does not survive a call
    return f"{{ u8 *args[] = {{{', '.join(pointers) or 'NULL'}}}; {callee}; cf_kind = UNSET; }}"


def collective(op: Op, name: str, mask: str, a: str = "0", b: str = "0") -> str:
    return f"ptx_collective(t, PTX_{name.upper()}, {mask}, {a}, {b}, {op.site()})"


@handles("bar barrier")
def barrier(op: Op) -> str:
    op.counted_as = "barrier"
    op.take("cta")
    if op.take("warp"):
        op.need("sync")
        return collective(op, "syncwarp", op.get(op.args[0], "u32")) + ";"
    kind = op.need("sync", "arrive", "red")
    aligned = op.take("aligned") or op.name == "bar"
    args, vote = op.args, "0"
    if kind == "red":
        kind, _ = op.need("popc", "and", "or"), op.type()
        args, vote = args[1:-1], op.get(args[-1], "pred")
    count = op.get(args[1], "u32") if len(args) > 1 else "0"
    code = (
        f"ptx_barrier(t, PTX_BAR_{kind.upper()}, {op.get(args[0], 'u32')}, {count}, {vote}, "
        f"{int(bool(aligned))}, {op.site()})"
    )
    return f"{code};" if kind in ("sync", "arrive") else op.result(code)


@handles("shfl")
def shuffle(op: Op) -> str:
    _, mode, _ = op.need("sync"), op.need("up", "down", "bfly", "idx"), op.need("b32")
    op.counted_as = "shuffle"
    a, b, c, mask = op.sources("u32", "u32", "u32", "u32")
    exchange = collective(op, f"shfl_{mode}", mask, a, "j < 0 ? t->laneid : j")
    return (
        f"{{ int j = shuffle_source(PTX_SHFL_{mode.upper()}, t->laneid, {b}, {c}); "
        f"u32 v = {exchange}; {op.results('v', 'j >= 0')} }}"
    )


@handles("vote match redux")
def vote(op: Op) -> str:
    op.need("sync")
    op.counted_as = "vote"
    mode = op.need("all", "any", "uni", "ballot", "add", "min", "max", "and", "or", "xor")
    type_ = op.need(*INTEGER_TYPES, "pred")
    a, mask = op.sources("pred" if op.name == "vote" else type_, "u32")
    exchange = collective(op, f"{op.name}_{mode}", mask, a)
    return f"{{ u32 v = {exchange}; {op.results('v', 'v != 0')} }}"


@handles("activemask")
def active_mask(op: Op) -> str:
    op.need("b32")
    return op.result(f"ptx_activemask(t, {op.site()})")


@handles("mma")
def matrix_multiply(op: Op) -> str:
    for modifier in ("sync", "aligned", "row", "col"):
        op.need(modifier)
    op.counted_as = "mma"
    shape, saturate = op.need("m8n8k16", "m16n8k8", "m16n8k16", "m16n8k32"), op.take("satfinite")
    d_type, a_type = op.need("s32", "f32", "f16"), op.need("s8", "u8", "f16")
    b_type, c_type_ = op.need("s8", "u8", "f16"), op.need("s32", "f32", "f16")
    rows, depth = shape[1:].split("n8k")
    d, *inputs = (elements(text) for text in op.args)
    types = ", ".join(f"PTX_{t.upper()}" for t in (a_type, b_type, c_type_, d_type))
    fragments = ", ".join("{" + ", ".join(op.get(x, "b32") for x in part) + "}" for part in inputs)
    outputs = "".join(op.put(x, f"m.d[{i}]") for i, x in enumerate(d))
    return (
        f"{{ ptx_mma m = {{{rows}, {depth}, {int(bool(saturate))}, {types}, {fragments}}}; "
        f"{collective(op, 'mma', '~0u', '(u64)&m')}; {outputs} }}"
    )


@handles("ldmatrix")
def load_matrix(op: Op) -> str:
    for modifier in ("sync", "aligned", "m8n8", "b16"):
        op.need(modifier)
    count, name = int(op.need("x1", "x2", "x4")[1]), "ldmatrix_trans" if op.take("trans") else "ldmatrix"
    row = pointer(op, state_space(op), op.args[1], 16, "PTX_LOAD")
    outputs = "".join(op.put(x, f"m.d[{i}]") for i, x in enumerate(elements(op.args[0])))
    return (
        f"{{ ptx_ldmatrix m = {{t->laneid < {8 * count} ? {row} : NULL}}; "
        f"{collective(op, name, '~0u', '(u64)&m', str(count))}; {outputs} }}"
    )

"""Integer arithmetic, bit operations, comparison, selection and moves."""

from __future__ import annotations

from collections.abc import Callable

from context import Op, elements
from parse import WIDTHS, Unsupported, integer

from .floats import as_float
from .table import INTEGER_TYPES, handles


def halves(op: Op, type_: str, combine: Callable[[str, str], str]) -> str:
    a, b = op.sources("u32", "u32")
    half = type_[:3]
    low, high = (combine(f"({half})({a} >> {n})", f"({half})({b} >> {n})") for n in (0, 16))
    return op.result(f"(u16)({low}) | (u32)(u16)({high}) << 16")


def carry_chain(op: Op, width: int, a: str, sign: str, b: str) -> str:
    """`a sign b`, with CC.CF as an input (addc, subc, madc) or an output (.cc) or both."""
    kind = "CARRY" if sign == "+" else "BORROW"
    total = f"(u{2 * width})(u{width}){a} {sign} (u{width}){b}"
    reads_flag, code = op.name.endswith("c"), ""
    if op.state.carry != kind:
        if reads_flag:
            code = f"if (cf_kind != {kind}) ptx_foreign_carry(t, cf_kind == UNSET, {op.site()}), cf ^= 1;"
        code += f"cf_kind = {kind};"
        op.state.carry = "" if op.instruction.guard else kind
    if reads_flag:
        total += f" {sign} cf"
    if not op.take("cc"):
        return code + op.result(total)
    flag_bit = width if sign == "+" else 2 * width - 1
    return f"{code}{{ u{2 * width} x = {total}; {op.result('x')} cf = x >> {flag_bit}; }}"


@handles("add sub addc subc")
def add(op: Op) -> str:
    sign = "+" if op.name.startswith("add") else "-"
    type_ = op.need(*INTEGER_TYPES, "u16x2", "s16x2")
    if type_.endswith("x2"):
        return halves(op, type_, lambda a, b: f"{a} {sign} {b}")
    a, b = op.sources(type_, type_)
    if op.name.endswith("c") or "cc" in op.modifiers:
        return carry_chain(op, WIDTHS[type_], a, sign, b)
    return op.result(f"saturate_s32((s64){a} {sign} {b})" if op.take("sat") else f"{a} {sign} {b}")


@handles("mul mad madc")
def multiply(op: Op) -> str:
    mode, type_ = op.need("lo", "hi", "wide"), op.need(*INTEGER_TYPES)
    width = WIDTHS[type_]
    wide = f"{type_[0]}{2 * width}"
    op.counted_as = f"mul_{mode}32" if width == 32 else f"mul{width}"
    addend = [] if op.name == "mul" else [wide if mode == "wide" else type_]
    a, b, *c = op.sources(type_, type_, *addend)
    product = {"lo": f"({a} * {b})", "wide": f"(({wide}){a} * {b})", "hi": f"(({wide}){a} * {b} >> {width})"}[mode]
    if not c:
        return op.result(product)
    if op.name == "madc" or "cc" in op.modifiers:
        return carry_chain(op, width, product, "+", c[0])
    total = f"{product} + {c[0]}"
    return op.result(f"saturate_s32({total})" if op.take("sat") else total)


@handles("mul24 mad24")
def multiply24(op: Op) -> str:
    mode, type_ = op.need("lo", "hi"), op.need("u32", "s32")
    op.counted_as = f"mul_{mode}32"
    a, b, *c = op.sources(*[type_] * (2 if op.name == "mul24" else 3))
    product = f"((s64)({a} << 8 >> 8) * ({b} << 8 >> 8) >> {16 if mode == 'hi' else 0})"
    return op.result(" + ".join([product, *c]))


@handles("div rem")
def divide(op: Op) -> str:
    type_ = op.need(*INTEGER_TYPES)
    op.counted_as = "divide"
    a, b = op.sources(type_, type_)
    value = f"{a} {'/' if op.name == 'div' else '%'} {b}"
    if type_[0] == "s":  # the host traps on INT_MIN / -1
        value = f"{b} == -1 ? {f'-{a}' if op.name == 'div' else 0} : {value}"
    return op.result(f"{b} == 0 ? PTX_POISON64 : {value}")


@handles("min max")
def extreme(op: Op) -> str:
    type_, relu = op.need(*INTEGER_TYPES, "u16x2", "s16x2"), op.take("relu")

    def pick(a: str, b: str) -> str:
        value = f"{op.name.upper()}({a}, {b})"
        return f"MAX({value}, 0)" if relu else value

    if type_.endswith("x2"):
        return halves(op, type_, pick)
    return op.result(pick(*op.sources(type_, type_)))


@handles("dp2a dp4a")
def dot_product(op: Op) -> str:
    first = 2 if op.name == "dp2a" and op.need("lo", "hi") == "hi" else 0
    a_sign, b_sign = op.need("u32", "s32")[0], op.need("u32", "s32")[0]
    op.counted_as = "dot"
    a, b, c = op.sources("u32", "u32", "u32")
    bits = 16 if op.name == "dp2a" else 8
    terms = [f"({a_sign}{bits})({a} >> {bits * i}) * ({b_sign}8)({b} >> {8 * (first + i)})" for i in range(32 // bits)]
    return op.result(" + ".join([c, *terms]))


@handles("vabsdiff2 vabsdiff4")
def packed_distance(op: Op) -> str:
    _, a_sign, b_sign = (op.need("u32", "s32")[0] for _ in range(3))
    a, b, c = op.sources("u32", "u32", "u32")
    bits = 32 // int(op.name[-1])
    parts = [f"__builtin_abs(({a_sign}{bits})({a} >> {n}) - ({b_sign}{bits})({b} >> {n}))" for n in range(0, 32, bits)]
    if op.take("add"):
        return op.result(" + ".join([c, *parts]))
    return op.result(" | ".join(f"(u32)(u{bits}){x} << {bits * i}" for i, x in enumerate(parts)))


# name: (source types, where T is the instruction's type; C expression)
SIMPLE = {
    "and": ("T T", "{0} & {1}"),
    "or": ("T T", "{0} | {1}"),
    "xor": ("T T", "{0} ^ {1}"),
    "cnot": ("T", "!{0}"),
    "neg": ("T", "-{0}"),
    "abs": ("T", "{0} < 0 ? -{0} : {0}"),
    "sad": ("T T T", "{2} + ({0} < {1} ? {1} - {0} : {0} - {1})"),
    "shl": ("T u32", "{1} >= {width} ? 0 : {0} << {1}"),
    "shr": ("T u32", "{1} >= {width} ? -({0} < 0) : {0} >> {1}"),
    "popc": ("T", "__builtin_popcountll({0})"),
    "clz": ("T", "{0} ? __builtin_clzll({0}) - (64 - {width}) : {width}"),
    "brev": ("T", "reverse_bits({0}) >> (64 - {width})"),
    "fns": ("T u32 s32", "find_nth_set({0}, {1}, {2})"),
    "bfe": ("T u32 u32", "extract_field({0}, {1}, {2}, {width}, {signed})"),
    "bfi": ("T T u32 u32", "insert_field({0}, {1}, {2}, {3}, {width})"),
}


@handles(" ".join(SIMPLE))
def simple(op: Op) -> str:
    type_ = op.need(*INTEGER_TYPES, "pred")
    types, template = SIMPLE[op.name]
    values = op.sources(*types.replace("T", type_).split())
    return op.result(template.format(*values, width=WIDTHS[type_], signed=int(type_[0] == "s")))


@handles("not")
def invert(op: Op) -> str:
    type_ = op.type()
    return op.result(("!" if type_ == "pred" else "~") + op.sources(type_)[0])


@handles("bfind")
def find_bit(op: Op) -> str:
    type_ = op.need(*INTEGER_TYPES)
    (a,) = op.sources(type_)
    value = f"(u64)({a} < 0 ? ~{a} : {a})"
    index = f"(63 - __builtin_clzll({value}))"
    if op.take("shiftamt"):
        index = f"{WIDTHS[type_] - 1} - {index}"
    return op.result(f"{value} ? {index} : -1")


def bit_count(mode: str, value: str) -> str:
    return f"MIN({value}, 32)" if mode == "clamp" else f"({value} & 31)"


@handles("shf")
def funnel_shift(op: Op) -> str:
    direction, mode, _ = op.need("l", "r"), op.need("clamp", "wrap"), op.need("b32")
    a, b, c = op.sources("u32", "u32", "u32")
    pair, n = f"((u64){b} << 32 | {a})", bit_count(mode, c)
    return op.result(f"{pair} << {n} >> 32" if direction == "l" else f"{pair} >> {n}")


@handles("bmsk")
def bit_mask(op: Op) -> str:
    mode, _ = op.need("clamp", "wrap"), op.need("b32")
    start, length = (bit_count(mode, value) for value in op.sources("u32", "u32"))
    return op.result(f"((1ull << {length}) - 1) << {start}")


@handles("szext")
def extend(op: Op) -> str:
    mode, signed = op.need("clamp", "wrap"), op.need("u32", "s32") == "s32"
    a, b = op.sources("u32", "u32")
    return op.result(f"extract_field({a}, 0, {bit_count(mode, b)}, 32, {int(signed)})")


@handles("lop3")
def lookup_logic(op: Op) -> str:
    op.need("b32")
    *inputs, _ = op.sources("u32", "u32", "u32", "u32")
    table = integer(op.args[4])
    terms = [
        " & ".join(("" if row >> (2 - i) & 1 else "~") + x for i, x in enumerate(inputs))
        for row in range(8)
        if table >> row & 1
    ]
    return op.result(" | ".join(f"({term})" for term in terms) or "0")


# The generic selector that each prmt mode applies for c = 3, 2, 1, 0.
PERMUTE_MODES = {"f4e": 0x6543_5432_4321_3210, "b4e": 0x0123_7012_6701_5670,
                 "rc8": 0x3333_2222_1111_0000, "ecl": 0x3333_3222_3211_3210,
                 "ecr": 0x3210_2210_1110_0000, "rc16": 0x3232_1010_3232_1010}  # fmt: skip


@handles("prmt")
def permute(op: Op) -> str:
    op.need("b32")
    a, b, c = op.sources("u32", "u32", "u32")
    if mode := op.take(*PERMUTE_MODES):
        c = f"{PERMUTE_MODES[mode]:#x}ull >> 16 * ({c} & 3)"
    return op.result(f"permute_bytes({a}, {b}, {c})")


RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
UNSIGNED_RELATIONS = {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}


def comparison(op: Op, type_: str) -> tuple[str, str]:
    """The result of set or setp, and the result with the comparison negated."""
    a, b = (op.get(text, type_) for text in op.args[1:3])
    if type_ in INTEGER_TYPES:
        relations = RELATIONS | UNSIGNED_RELATIONS
        test = f"({a} {relations[op.need(*relations)]} {b})"
    elif type_ in ("f16", "f32", "f64"):
        flush = op.take("ftz")
        a, b = as_float(a, type_, flush), as_float(b, type_, flush)
        name = op.need(*RELATIONS, *(r + "u" for r in RELATIONS), "num", "nan")
        unordered = f"__builtin_isunordered({a}, {b})"
        if name in ("num", "nan"):
            test = unordered if name == "nan" else f"!{unordered}"
        else:
            test = f"({unordered} ? {int(name[-1] == 'u')} : {a} {RELATIONS[name[:2]]} {b})"
    else:
        raise Unsupported(f"type .{type_}")
    logic = {"and": "&", "or": "|", "xor": "^"}.get(op.take("and", "or", "xor"))
    tail = f" {logic} {op.get(op.args[3], 'pred')}" if logic else ""
    return f"({test}{tail})", f"(!{test}{tail})"


@handles("setp")
def set_predicate(op: Op) -> str:
    p, q = comparison(op, op.type())
    return f"{{ u8 p = {p}, q = {q}; {op.results('p', 'q')} }}" if "|" in op.args[0] else op.result(p)


@handles("set")
def set_value(op: Op) -> str:
    true = "0x3f800000" if op.need("u32", "s32", "f32") == "f32" else "-1"
    return op.result(f"{comparison(op, op.type())[0]} ? {true} : 0")


@handles("selp slct")
def select(op: Op) -> str:
    type_ = op.type()
    a, b, c = op.sources(type_, type_, "pred" if op.name == "selp" else op.need("s32"))
    return op.result(f"{c}{'' if op.name == 'selp' else ' >= 0'} ? {a} : {b}")


@handles("mov")
def move(op: Op) -> str:
    type_ = op.type()
    op.counted_as = "mov"
    targets, parts = elements(op.args[0]), elements(op.args[1])
    if len(targets) == len(parts) == 1:
        return op.put(targets[0], op.get(parts[0], type_))
    width = WIDTHS[type_] // max(len(targets), len(parts))
    if len(parts) > 1:
        shifted = (f"(u64){op.get(p, f'u{width}')} << {i * width}" for i, p in enumerate(parts))
        return op.result(" | ".join(shifted))
    pieces = "".join(op.put(d, f"(u{width})(v >> {i * width})") for i, d in enumerate(targets))
    return f"{{ u64 v = {op.get(parts[0], type_)}; {pieces} }}"

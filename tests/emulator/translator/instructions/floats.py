"""Floating-point arithmetic and conversions."""

from __future__ import annotations

from collections.abc import Callable

from context import Op, c_type
from parse import WIDTHS, Unsupported

from .table import FLOAT, FLOAT_TYPES, handles


def as_float(bits: str, type_: str, flush: str = "") -> str:
    """A float (.f32) or a double (.f16, .f64) from its bits."""
    return f"from_{type_}({f'flush_{type_}({bits})' if flush else bits})"


def as_bits(value: str, type_: str, flush: str = "", saturate: str = "") -> str:
    bits = f"to_{type_}({f'saturate_unit({value})' if saturate else value})"
    return f"flush_{type_}({bits})" if flush else bits


def rounded(mode: str, inputs: list[str], compute: Callable[..., str]) -> str:
    """Evaluates `compute`, from bits to bits, under a directed rounding mode."""
    if mode in ("", "rn"):
        return compute(*inputs)
    names = [f"v{i}" for i in range(len(inputs))]
    pinned = "".join(f"__auto_type {n} = {x}; PIN({n});" for n, x in zip(names, inputs, strict=False))
    return (
        f"({{ set_rounding({mode.upper()}); {pinned} __auto_type r = {compute(*names)}; "
        "PIN(r); set_rounding(RN); r; })"
    )


FLOAT_FORMULAS = {
    "add": "{0} + {1}", "sub": "{0} - {1}", "mul": "{0} * {1}", "div": "{0} / {1}",
    "fma": "FMA({0}, {1}, {2})", "mad": "FMA({0}, {1}, {2})", "rcp": "1 / {0}", "neg": "-{0}",
    "abs": "__builtin_fabs({0})", "min": "float_min({0}, {1})", "max": "-float_min(-{0}, -{1})",
    "sqrt": "__builtin_sqrt({0})", "rsqrt": "1 / __builtin_sqrt({0})",
    "ex2": "__builtin_exp2({0})", "lg2": "__builtin_log2({0})", "sin": "__builtin_sin({0})",
    "cos": "__builtin_cos({0})", "tanh": "__builtin_tanh({0})",
    "copysign": "__builtin_copysign({1}, {0})",
}  # fmt: skip


@handles(" ".join(FLOAT_FORMULAS), FLOAT)
def float_arithmetic(op: Op) -> str:
    type_, formula = op.need(*FLOAT_TYPES), FLOAT_FORMULAS[op.name]
    mode, flush, saturate = op.take("rn", "rz", "rm", "rp"), op.take("ftz"), op.take("sat")
    op.take("approx", "full")
    if type_ == "f64" and op.name in ("fma", "mad"):
        op.counted_as = "fma_f64"
    elif op.name == "div":
        op.counted_as = "divide"
    inputs = op.sources(*[type_] * formula.count("{"))
    scalar = type_[:3]

    def compute(*bits: str) -> str:
        value = formula.format(*(as_float(x, scalar, flush) for x in bits))
        return as_bits(value, scalar, flush, saturate)

    if type_ == "f16x2":
        return op.result(f"{compute(*inputs)} | (u32){compute(*(x + ' >> 16' for x in inputs))} << 16")
    return op.result(rounded(mode, inputs, compute))


@handles("cvt")
def convert(op: Op) -> str:
    to, source = op.type(), op.type()
    mode, saturate, flush = op.take("rn", "rz", "rm", "rp"), op.take("sat"), op.take("ftz")
    whole = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}.get(op.take("rni", "rzi", "rmi", "rpi"))
    if (to, source) == ("f16x2", "f32"):
        return op.result(
            rounded(
                mode,
                op.sources("f32", "f32"),
                lambda a, b: f"((u32)to_f16(from_f32({a})) << 16 | to_f16(from_f32({b})))",
            )
        )
    if to.endswith("x2") or source.endswith("x2"):
        raise Unsupported("this conversion")

    def compute(value: str) -> str:
        if source[0] == "f":
            value = as_float(value, source, flush if source == "f32" else "")
            value = f"__builtin_{whole}({value})" if whole else value
        if to[0] == "f":
            return as_bits(value, to, flush if to == "f32" else "", saturate)
        if source[0] == "f":
            nan = f"1ull << {WIDTHS[to] - 1}" if source == "f64" or WIDTHS[to] == 64 else "0"
            value = f"(__builtin_isnan({value}) ? {nan} : clamp(float_to_integer({value}), {limits(to)}))"
        elif saturate:
            value = f"clamp({value}, {limits(to)})"
        return f"({c_type(to)}){value}"

    return op.result(rounded(mode, op.sources(source), compute))


def limits(type_: str) -> str:
    top = f"((s128)1 << {WIDTHS[type_] - (type_[0] == 's')})"
    return f"{f'-{top}' if type_[0] == 's' else 0}, {top} - 1"

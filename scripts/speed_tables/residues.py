"""Vectors of residues beside GMP, in about a minute."""

from .measuring import built, on_every_path, rounded, table, version_of

# By their names in bench/residues_bench.cpp: our call, and GMP's.
CALLS = {
    "ratio/residues-product": ("`x * y`", "`mpz_mul` and `mpz_mod`"),
    "ratio/residues-inverse": ("`inverse`", "`mpz_invert`"),
    "ratio/residues-pow": ("`pow`", "`mpz_powm`"),
    "ratio/residues-fixed-base": ("`FixedBase::pow`", "`mpz_powm`"),
    "ratio/residues-multi-pow": ("`multi_pow`", "`mpz_powm` for each base"),
    "ratio/residues-multi-pow-vartime": ("`multi_pow_vartime`", "the same"),
}


def tables() -> str:
    runs = on_every_path(built("residues_bench"), list(CALLS))
    paths = [f"`{run.path}`" for run in runs]
    rows = [["Call", f"GMP {version_of('gmp')}", f"A second, {paths[0]}", *(f"× GMP, {path}" for path in paths)]]
    for name, calls in CALLS.items():
        rows.append([*calls, rounded(runs[0][name]["per_second"]), *(rounded(run[name]["GMP"], 2) for run in runs)])
    return table(rows, 2)

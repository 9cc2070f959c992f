"""ML-KEM-768 beside the newest OpenSSL, in about a minute. It needs micromamba."""

from .measuring import PATHS, Run, built, measure, rounded, shell, table

# By their names in bench/ratio_bench.cpp.
OPERATIONS = {
    "mlkem768-keygen": "Generate",
    "mlkem768-encaps": "Encapsulate, used keys",
    "mlkem768-decaps": "Decapsulate, used keys",
    "mlkem768-encaps-new-keys": "Encapsulate, new keys",
}
CASES = [(name, batch) for batch in (256, 1) for name in OPERATIONS]


def cell(run: Run, name: str, batch: int) -> str:
    counters = run[f"ratio/{name}/{batch}"]
    return f"{rounded(counters['per_second'] / 1000)} ({rounded(counters['other_OpenSSL'], 2)}×)"


def tables() -> str:
    program = built("ratio_bench")
    peer = shell('install_conda_tools openssl openssl\necho "$tools_dir/openssl/lib/libcrypto.so"')
    names = [f"ratio/{name}/{batch}" for name, batch in CASES]
    runs: list[Run] = []
    for path in PATHS[1:]:  # ML-KEM has no use for IFMA
        if not runs or PATHS.index(path) > PATHS.index(runs[-1].path):
            runs.append(measure(program, names, {"GPUCRYPT_CPU": path, "GPUCRYPT_BENCH_LIBCRYPTO": peer}))
    title = f"Thousands a second (× OpenSSL {runs[0].context['other_OpenSSL']})"
    rows = [[title, "In a call", *(f"`{run.path}`" for run in runs)]]
    rows += [[OPERATIONS[name], str(batch), *(cell(run, name, batch) for run in runs)] for name, batch in CASES]
    return table(rows, 1)

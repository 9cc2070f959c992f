"""RSA, powers and NTRU beside OpenSSL, GMP and crypto_mb, in about two minutes. It needs micromamba."""

from .measuring import PATHS, Run, built, measure, rounded, shell, slower_paths, table

WITHOUT_IFMA = ":~0x200000"  # for OPENSSL_ia32cap: bit 21 of CPUID leaf 7's EBX

# By their names in bench/ratio_bench.cpp.
OPERATIONS = {
    "rsa1024-sign": "RSA-1024 signing",
    "rsa2048-sign": "RSA-2048 signing",
    "rsa3072-sign": "RSA-3072 signing",
    "rsa4096-sign": "RSA-4096 signing",
    "rsa2048-verify": "RSA-2048 verifying",
    "modexp1024": "1024-bit power",
    "modexp2048": "2048-bit power",
    "modexp4096": "4096-bit power",
}
BLINDED = "rsa2048-sign-blinded"
BATCH = 16
ON_THE_FASTEST_PATH = [(name, BATCH) for name in OPERATIONS] + [
    (name, 1) for name in ("rsa2048-sign", "rsa3072-sign", "rsa4096-sign", "modexp2048")
]
ON_SLOWER_PATHS = [(name, BATCH) for name in ("rsa2048-sign", "rsa4096-sign", "modexp2048")]
NTRU_SETS = ("ntruhps2048509", "ntruhps2048677", "ntruhps4096821", "ntruhrss701")
NTRU_BATCH = 128
NTRU_ROWS = {f"`{name}`: encapsulate / decapsulate": (f"{name}-encaps", f"{name}-decaps") for name in NTRU_SETS} | {
    "r·h at N = 401: `constant_time` / `naive` / `sparse`": tuple(
        f"ntru401-convolve{method}" for method in ("", "-naive", "-sparse")
    )
}
NTRU = [(name, NTRU_BATCH) for names in NTRU_ROWS.values() for name in names]

INSTALL_PEERS = """
install_conda_tools openssl openssl
if grep -qw avx512ifma /proc/cpuinfo; then
  install_python_tools crypto_mb ipp-crypto{,-static,-include}==2026.2.0
  build gpucrypt_speed
  cmake -DGPUCRYPT_CRYPTO_MB_ROOT="$tools_dir/crypto_mb" "$build_dir" >/dev/null
fi
echo "$tools_dir/openssl/lib/libcrypto.so"
"""


def benchmark(name: str, batch: int) -> str:
    return f"ratio/{name}/{batch}"


def rate(run: Run, name: str, batch: int, unit: float = 1) -> str:
    return rounded(run[benchmark(name, batch)]["per_second"] / unit)


def ntru_table(runs: list[Run]) -> str:
    runs = [run for run in runs if benchmark(*NTRU[0]) in run.repetitions]
    rows = [["NTRU, thousands a second", *(f"`{run.path}`" for run in runs)]]
    for title, names in NTRU_ROWS.items():
        rows.append([title, *(" / ".join(rate(run, name, NTRU_BATCH, 1000) for name in names) for run in runs)])
    return table(rows, 1)


def ratio_table(runs: list[Run]) -> str:
    context = runs[0].context
    peers = {
        "OpenSSL": f"OpenSSL {context['OpenSSL']}",
        "other_OpenSSL": f"OpenSSL {context['other_OpenSSL']}",
        "GMP": f"GMP {context['GMP']}",
    }
    if any("crypto_mb" in runs[0][name] for name in runs[0].repetitions):
        peers["crypto_mb"] = "crypto_mb"
    rows = [["Path", "Operation", "Batch", "A second", *(f"× {title}" for title in peers.values())]]
    for run in runs:
        for name, batch in ON_THE_FASTEST_PATH if run is runs[0] else ON_SLOWER_PATHS:
            counters = run[benchmark(name, batch)]
            shown = counters.keys() - (set() if run is runs[0] else {"crypto_mb"})  # it always uses IFMA
            ratios = [f"{counters[peer]:.2f}" if peer in shown else "" for peer in peers]
            rows.append([f"`{run.path}`", OPERATIONS[name], str(batch), rate(run, name, batch), *ratios])
    return table(rows, 2)


def tables() -> str:
    settings = {"GPUCRYPT_BENCH_LIBCRYPTO": shell(INSTALL_PEERS)}
    program = built("ratio_bench")

    def on(path: str, cases: list[tuple[str, int]]) -> Run:
        return measure(program, [benchmark(*case) for case in cases], settings | {"GPUCRYPT_CPU": path})

    fastest = on(PATHS[0], [*ON_THE_FASTEST_PATH, (BLINDED, 1), (BLINDED, BATCH)])
    if fastest.path == PATHS[0]:
        settings["OPENSSL_ia32cap"] = WITHOUT_IFMA
    else:  # NTRU has no use for IFMA
        fastest.repetitions |= on(fastest.path, NTRU).repetitions
    runs = [fastest, *(on(path, [*ON_SLOWER_PATHS, *NTRU]) for path in slower_paths(fastest))]

    alone, batched = (1 / fastest[benchmark(BLINDED, batch)]["unblinded"] - 1 for batch in (1, BATCH))
    blinding = f"Blinding changes an RSA-2048 signature's time by {alone:+.1%} alone, and by {batched:+.1%} in a batch."
    return f"{ratio_table(runs)}\n{blinding}\n\n{ntru_table(runs)}"

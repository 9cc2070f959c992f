#!/usr/bin/env bash
# scripts/reproduce: a tiny run with the PTX emulator as its GPU, the launch shapes of Wong et al., and its own tests.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fail() { echo "papers: $*" >&2 && exit 1; }
emulate() { tests/emulator/ptxrun --stats "$scratch/$1" "${@:2}"; }
launched() { grep -Fq "\"grid\": [$2, 1, 1], \"block\": [$3, 1, 1]" "$scratch/$1" || fail "no launch of $2 blocks of $3"; }
export GPUCRYPT_BUILD_DIR=$BUILD

emulate tiny scripts/reproduce --tiny --out "$scratch/report"
report=$scratch/report/report.md
grep -q '^| GPU | \*\*EMULATED' "$report" || fail "the report does not say that its GPU was emulated"
! grep -q cuda "$scratch/report/times.csv" || fail "an emulated time was kept"
for claim in 'The examples are right' "Table 1's counts" 'It takes (2N + 4)N + 1 cycles' \
  'One Montgomery multiplier serves all three'; do
  [[ $(grep -F "| $claim |" "$report") == *'**holds**'* ]] || fail "'$claim' does not hold"
done
launched tiny 128 401
launched tiny 1 256

# The paper's whole batch, with the least arithmetic.
echo power/512/3/binary-rtl/cuda-256/32000 >"$scratch/cases"
GPUCRYPT_BENCH_CASES=$scratch/cases emulate whole "$BUILD/bin/papers_bench" --benchmark_min_time=0 >/dev/null
launched whole 125 256

PYTHONPATH=scripts "$tools_dir/reproduce/bin/pytest" --quiet -p no:cacheprovider tests/reproduce

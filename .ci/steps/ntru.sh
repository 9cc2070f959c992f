#!/usr/bin/env bash
# NTRU's constant time and wiping under valgrind. Then its kernels under the PTX emulator: other thread orders, and
# traces that must not depend on a secret. Both checks must catch the sparse method.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fail() { echo "ntru: $*" >&2 && exit 1; }

echo "Secrets under valgrind"
export GPUCRYPT_TEST_NEEDS_VALGRIND=1
memcheck=(valgrind --quiet --default-suppressions=no --soname-synonyms=somalloc=nouserintercepts)
passes 'NtruSecrets.*' "${memcheck[@]}" --error-exitcode=1 "$BUILD/bin/constant_time_tests"
passes 'NtruWideTwin.*Secret*' "${memcheck[@]}" --error-exitcode=1 "$BUILD/bin/ntru_tests"
# This one passes only if valgrind complains.
passes 'NtruSparseMethod.*' "${memcheck[@]}" "$BUILD/bin/constant_time_tests"

# trace NAME FILTER VARIABLE=VALUE...: leaves each launch's hashes, which no thread order changes, in $scratch/NAME.
trace() {
  passes "NtruCudaTrace.$2" env GPUCRYPT_TEST_NEEDS_CUDA=1 "${@:3}" \
    tests/emulator/ptxrun --stats "$scratch/$1.json" "$BUILD/bin/ntru_tests"
  grep -oE '"(name|branch_hash|address_hash)": *"?[^,}]+' "$scratch/$1.json" >"$scratch/$1"
}

echo "Branches and addresses under different secrets, each in another thread order"
trace first 'ConstantTime*' GPUCRYPT_TEST_SEED=1 PTXRUN_ORDER=reverse PTXRUN_SHARED_KB=64
for kernel in convolve_{ternary,wide,naive} kem_{encrypt,decrypt,secret}; do
  grep -q "$kernel" "$scratch/first" || fail "$kernel is not in the trace"
done
for seed in 2 3; do
  trace "seed$seed" 'ConstantTime*' GPUCRYPT_TEST_SEED=$seed PTXRUN_ORDER=random PTXRUN_SEED=$seed
  diff "$scratch/first" "$scratch/seed$seed" || fail "a kernel's trace depends on its secrets"
done

trace sparse TheSparseMethodShowsR GPUCRYPT_TEST_SEED=1 PTXRUN_ORDER=reverse
trace same TheSparseMethodShowsR GPUCRYPT_TEST_SEED=1 PTXRUN_ORDER=random
trace other TheSparseMethodShowsR GPUCRYPT_TEST_SEED=2 PTXRUN_ORDER=reverse
cmp "$scratch/sparse" "$scratch/same" || fail "a trace depends on the thread order"
! cmp -s "$scratch/sparse" "$scratch/other" || fail "the sparse method was not caught"

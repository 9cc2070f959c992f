#!/usr/bin/env bash
# Residues take constant time: on the CPU by valgrind, and on the GPU by the emulator's traces, in several orders of
# threads. Both checks must catch Pippenger's method.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fail() { echo "residues: $*" >&2 && exit 1; }

export GPUCRYPT_TEST_NEEDS_VALGRIND=1
memcheck=(valgrind --quiet --default-suppressions=no --soname-synonyms=somalloc=nouserintercepts)
passes 'ResidueSecrets.*' "${memcheck[@]}" --error-exitcode=1 "$BUILD/bin/constant_time_tests"
# This one passes only if valgrind complains.
passes 'ResiduesInVariableTime.*' "${memcheck[@]}" --error-limit=no "$BUILD/bin/constant_time_tests"

# trace CASE SEED ORDER: prints each launch's hashes.
trace() {
  passes "CudaResidueTrace.$1" env GPUCRYPT_TEST_NEEDS_CUDA=1 GPUCRYPT_TEST_SEED="$2" PTXRUN_ORDER="$3" \
    tests/emulator/ptxrun --stats "$scratch/$1$2.json" "$BUILD/bin/residues_tests"
  grep -oE '"(name|branch_hash|address_hash)": *"?[^,}]+' "$scratch/$1$2.json" >"$scratch/$1$2"
}
for case in ConstantTime PippengerShowsItsExponents; do
  trace $case 1 reverse
  trace $case 2 random
done
for kernel in residue_{elementwise,power,list_product,table_product,split_product} two_digit_power; do
  grep -q "$kernel" "$scratch/ConstantTime1" || fail "$kernel is not in the trace"
done
diff "$scratch"/ConstantTime{1,2} || fail "a kernel's trace depends on its secrets"
! cmp -s "$scratch"/PippengerShowsItsExponents{1,2} || fail "Pippenger's method was not caught"

passes 'CudaSquares.RaiseALargeBatchOnTheTensorCores' env GPUCRYPT_TEST_NEEDS_CUDA=1 \
  tests/emulator/ptxrun --stats "$scratch/tensor.json" "$BUILD/bin/residues_tests"
grep -q power_by_matrix "$scratch/tensor.json" || fail "a large batch modulo a square did not reach the tensor cores"

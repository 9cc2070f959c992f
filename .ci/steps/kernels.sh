#!/usr/bin/env bash
# The largest tensor kernels under the PTX emulator, with the 99 KB of shared memory that an L4 has.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fail() { echo "kernels: $*" >&2 && exit 1; }
export GPUCRYPT_TEST_NEEDS_CUDA=1 GPUCRYPT_TUNING=off PTXRUN_SHARED_KB=99

# emulate COMMAND...: leaves its output and trace in $scratch.
emulate() {
  rm -f "$scratch/trace"
  tests/emulator/ptxrun --stats "$scratch/trace" "$@" >"$scratch/output" || { cat "$scratch/output" && fail "$* failed"; }
}
passes() {
  emulate "$BUILD/bin/cuda_tests" --gtest_brief=1 --gtest_filter="CudaKernels.$1"
  grep -q 'PASSED  \] 1 test' "$scratch/output" || fail "$1 did not run"
}

for order in forward reverse random; do
  PTXRUN_ORDER=$order passes TheLargestTensorKernelsFitIn99Kilobytes
done

echo "The tool takes the tensor kernel for a batch of 2048-bit powers"
python3 - "$scratch" <<'PYTHON'
import sys
modulus = 2**2048 - 1557
bases = [pow(3, 5000 + i, modulus) for i in range(256)]
with open(f"{sys.argv[1]}/batch", "w") as batch, open(f"{sys.argv[1]}/powers", "w") as powers:
    for base in bases:
        print(base, 91, modulus, file=batch)
        print(pow(base, 91, modulus), file=powers)
PYTHON
emulate "$BUILD/bin/gpucrypt" modexp --backend cuda --method fixed-window "$scratch/batch"
cmp "$scratch/output" "$scratch/powers" || fail "the tool gave wrong powers"
grep power_by_matrix "$scratch/trace" | grep -Fq '"block": [128, 1, 1]' || fail "the tensor kernel was not chosen"

echo "Karatsuba's branches and addresses under different secrets"
for seed in 1 2; do
  GPUCRYPT_TEST_SEED=$seed passes KaratsubaProductsAreRight
  grep power_by_karatsuba "$scratch/trace" | grep -oE '"(branch|address)_hash": *"?[^,}]+' >"$scratch/hashes$seed"
done
diff "$scratch/hashes1" "$scratch/hashes2" || fail "the trace of power_by_karatsuba depends on its secrets"
for order in reverse random; do PTXRUN_ORDER=$order passes KaratsubaProductsAreRight; done

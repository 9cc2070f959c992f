#!/usr/bin/env bash
# The largest tensor kernels under the PTX emulator, with the 99 KB of shared memory that an L4 has.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fail() { echo "kernels: $*" >&2 && exit 1; }
export GPUCRYPT_TEST_NEEDS_CUDA=1 GPUCRYPT_TUNING=off PTXRUN_SHARED_KB=99

for order in reverse random; do
  PTXRUN_ORDER=$order passes CudaKernels.TheLargestTensorKernelsFitIn99Kilobytes \
    tests/emulator/ptxrun "$BUILD/bin/cuda_tests"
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
tests/emulator/ptxrun --stats "$scratch/trace" \
  "$BUILD/bin/gpucrypt" modexp --backend cuda --method fixed-window "$scratch/batch" >"$scratch/output"
cmp "$scratch/output" "$scratch/powers" || fail "the tool gave wrong powers"
grep power_by_matrix "$scratch/trace" | grep -Fq '"block": [128, 1, 1]' || fail "the tensor kernel was not chosen"

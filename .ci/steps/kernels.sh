#!/usr/bin/env bash
# The largest tensor kernels under the PTX emulator, with the 99 KB of shared memory that an L4 has.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
fail() { echo "kernels: $*" >&2 && exit 1; }
export GPUCRYPT_TEST_NEEDS_CUDA=1 GPUCRYPT_TUNING=off PTXRUN_SHARED_KB=99

for order in reverse random; do
  PTXRUN_ORDER=$order passes CudaKernels.TheLargestTensorKernelsFitIn99Kilobytes \
    tests/emulator/ptxrun "$BUILD/bin/cuda_tests"
done

# choices KB: the kernels that an engine takes for 2048-bit powers.
choices() { PTXRUN_SHARED_KB=$1 tests/emulator/ptxrun "$BUILD/bin/gpucrypt" info | sed -n '/2048-bit powers/,$p'; }
[[ $(choices 99) == *power_by_matrix* ]] || fail "the tensor kernel is not chosen with 99 KB"
smaller=$(choices 98)
[[ $smaller == *power_by_rows* && $smaller != *power_by_matrix* ]] || fail "with 98 KB the choices are: $smaller"

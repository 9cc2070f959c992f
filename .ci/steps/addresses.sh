#!/usr/bin/env bash
# The CPU's tests under AddressSanitizer and UndefinedBehaviorSanitizer.
set -euo pipefail
cmake --preset sanitize
cmake --build --preset sanitize -j "$(nproc)" --target test_programs
ctest=(ctest --preset sanitize -j "$(nproc)")
# The preset says why it leaves out forks. The next two repeat other cases, at a length that takes minutes here.
"${ctest[@]}" -E 'Child|BothSidesOfAFork|^Tool\.limits$|TakesFullLengthExponents|Provider'
# Instrumented SIMD kernels have frames too large for an ASYNC job's stack.
GPUCRYPT_CPU=portable "${ctest[@]}" -R Provider

#!/usr/bin/env bash
# The CPU kernels under valgrind, with base, exponent and modulus marked secret: any report is a branch or an address
# that depends on them. valgrind has no AVX-512, so that kernel's logic runs over its plain twin.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
passes '*Secret*' valgrind --quiet --error-exitcode=1 "$BUILD/bin/cpu_tests"

# The guard that the steps share: one pattern that matches nothing must fail the whole filter.
if passes '*Secret*avx2*:NoSuchCase' echo '[       OK ] Lanes.Secret/avx2 (1 ms)' 2>/dev/null; then
  echo "cpu: a pattern that matches nothing passed" >&2 && exit 1
fi

#!/usr/bin/env bash
# The CPU's tests under AddressSanitizer and UndefinedBehaviorSanitizer.
set -euo pipefail
cmake --preset sanitize
cmake --build --preset sanitize -j "$(nproc)" --target test_programs
# These repeat what other cases do, at a length that takes minutes here.
ctest --preset sanitize -j "$(nproc)" -E '^Tool\.limits$|TakesFullLengthExponents'

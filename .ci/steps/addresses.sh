#!/usr/bin/env bash
# The CPU's tests under AddressSanitizer and UndefinedBehaviorSanitizer.
set -euo pipefail
cmake --preset sanitize
cmake --build --preset sanitize -j "$(nproc)" --target test_programs
ctest --preset sanitize -j "$(nproc)"

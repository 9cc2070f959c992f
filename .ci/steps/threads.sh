#!/usr/bin/env bash
# The tests under ThreadSanitizer, which instruments every folder and the provider.
set -euo pipefail
sanitized=$BUILD/thread-sanitized
cmake --preset cpu -B "$sanitized" -DGPUCRYPT_BUILD_BENCH=OFF -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='-Og -fsanitize=thread'
cmake --build "$sanitized" -j "$(nproc)"
TSAN_OPTIONS=halt_on_error=1 ctest --test-dir "$sanitized" -j "$(nproc)" --output-on-failure --no-tests=error

#!/usr/bin/env bash
# The tests under ThreadSanitizer. Every folder is instrumented, with the CUDA back end, the provider and the tool.
set -euo pipefail
cmake --preset sanitize-threads -DGPUCRYPT_CUDA=ON
cmake --build --preset sanitize-threads -j "$(nproc)" --target test_programs
ctest --preset sanitize-threads -j "$(nproc)" -LE cuda
GPUCRYPT_TEST_NEEDS_CUDA=1 tests/emulator/ptxrun ctest --preset sanitize-threads -j "$(nproc)" -R '^Cuda(Queue|Pipeline)\.'

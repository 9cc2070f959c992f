#!/usr/bin/env bash
# The kernels' machine code keeps to its rules and budgets, and scripts/sass-report finds planted faults. This build has
# one architecture; package.sh checks the others, as it has to compile them anyway.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
scripts/sass-report "$BUILD"
CUDACXX=$(cmake_setting CMAKE_CUDA_COMPILER) python3 tests/sass/sass_report_test.py

#!/usr/bin/env bash
# The kernels' machine code keeps to its rules and budgets, and scripts/sass-report finds planted faults.
set -euo pipefail
scripts/sass-report "$BUILD"
CUDACXX=$(sed -n 's/^CMAKE_CUDA_COMPILER:[A-Z]*=//p' "$BUILD/CMakeCache.txt") python3 tests/sass/sass_report_test.py

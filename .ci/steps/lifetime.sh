#!/usr/bin/env bash
# What is made from a temporary keeps it, under AddressSanitizer, or draws a warning from g++ and from clang.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
command -v clang++ >/dev/null || install_packages clang
install_python_tools lifetime pytest==9.2.0
build lifetime_kept
"$tools_dir/lifetime/bin/pytest" -q -p no:cacheprovider tests/lifetime

#!/usr/bin/env bash
# The C library once it is installed: its names, the manual's examples, pkg-config, CMake, Rust and valgrind.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
rustc --version || install_packages rustc
install_python_tools c pytest==9.2.0
"$tools_dir/c/bin/pytest" -q -p no:cacheprovider tests/capi/installed_test.py

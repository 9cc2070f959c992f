#!/usr/bin/env bash
# The manual's examples compile, and a stock library accepts the example server's tokens.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
install_python_tools examples pytest 'pyjwt[crypto]'
"$tools_dir/examples/bin/pytest" -q -p no:cacheprovider tests/examples

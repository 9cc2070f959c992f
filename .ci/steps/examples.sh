#!/usr/bin/env bash
# The manual's examples compile, and stock libraries accept the example server's tokens, keys and metrics.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
install_python_tools examples pytest 'pyjwt[crypto]' prometheus-client
"$tools_dir/examples/bin/pytest" -q -p no:cacheprovider tests/examples

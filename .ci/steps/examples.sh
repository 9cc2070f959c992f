#!/usr/bin/env bash
# The manual's examples compile, and stock libraries accept the example server's tokens, keys and metrics.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
install_python_tools examples pytest==9.2.0 pyjwt==2.15.1 cryptography==51.0.1 prometheus-client==0.27.0
"$tools_dir/examples/bin/pytest" -q -p no:cacheprovider tests/examples

#!/usr/bin/env bash
# The tool's tests that skip without other programs: its completions in each shell, its man page, and its advice.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
install_packages fish groff-base openssh-client zsh

export GPUCRYPT_TEST_NEEDS_PROGRAMS=1 GPUCRYPT=$BUILD/bin/gpucrypt
python3 -B tests/cli/manual_test.py Describing
python3 -B tests/cli/advice_test.py

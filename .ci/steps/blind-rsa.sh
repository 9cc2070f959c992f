#!/usr/bin/env bash
# Blind RSA's constant time and wiping under valgrind.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

export GPUCRYPT_TEST_NEEDS_VALGRIND=1
memcheck=(valgrind --quiet --default-suppressions=no --soname-synonyms=somalloc=nouserintercepts)
passes 'BlindRsaSecrets.*' "${memcheck[@]}" --error-exitcode=1 "$BUILD/bin/constant_time_tests"
# This one passes only if valgrind complains.
passes 'OrdinaryVerifying.*portable' "${memcheck[@]}" "$BUILD/bin/constant_time_tests"

#!/usr/bin/env bash
# Constant time and wiping under valgrind, and the rsa commands beside an OpenSSL that has implicit rejection.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

export GPUCRYPT_TEST_NEEDS_VALGRIND=1
memcheck=(valgrind --quiet --default-suppressions=no --soname-synonyms=somalloc=nouserintercepts)
passes 'ConstantTime.*:DeclaredSecrets.*:KeyLoading.*:WipingByMarks.*' "${memcheck[@]}" --error-exitcode=1 "$BUILD/bin/constant_time_tests"
# These pass only if valgrind complains.
passes 'VariableTime.*' "${memcheck[@]}" "$BUILD/bin/constant_time_tests"

install_conda_tools openssl openssl
GPUCRYPT_TEST_NEEDS_IMPLICIT_REJECTION=1 GPUCRYPT="$BUILD/bin/gpucrypt" OPENSSL="$tools_dir/openssl/bin/openssl" \
  python3 tests/rsa/commands_test.py

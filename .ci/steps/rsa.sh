#!/usr/bin/env bash
# Constant time and wiping under valgrind, and the rsa commands beside an OpenSSL that has implicit rejection.
set -euo pipefail

export GPUCRYPT_TEST_NEEDS_VALGRIND=1
memcheck=(valgrind --quiet --default-suppressions=no --soname-synonyms=somalloc=nouserintercepts)
"${memcheck[@]}" --error-exitcode=1 "$BUILD/bin/constant_time_tests" --gtest_brief=1 \
  --gtest_filter='ConstantTime.*:WipingByMarks.*'
# These pass only if valgrind complains, so its complaints are kept out of sight.
"${memcheck[@]}" --log-file="$BUILD/variable_time.log" "$BUILD/bin/constant_time_tests" --gtest_brief=1 \
  --gtest_filter='VariableTime.*'

new_openssl=${XDG_CACHE_HOME:-$HOME/.cache}/gpucrypt/openssl
[[ -x $new_openssl/bin/openssl ]] || micromamba create --yes --quiet --prefix "$new_openssl" -c conda-forge 'openssl>=3.2'
GPUCRYPT_TEST_NEEDS_IMPLICIT_REJECTION=1 GPUCRYPT="$BUILD/bin/gpucrypt" OPENSSL="$new_openssl/bin/openssl" \
  python3 tests/rsa/commands_test.py

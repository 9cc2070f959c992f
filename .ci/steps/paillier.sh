#!/usr/bin/env bash
# Paillier under valgrind, from a new key to decoded values: no secret may steer a branch or an address.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

export GPUCRYPT_TEST_NEEDS_VALGRIND=1
memcheck=(valgrind --quiet --default-suppressions=no --soname-synonyms=somalloc=nouserintercepts)
passes 'PaillierSecrets.*' "${memcheck[@]}" --error-exitcode=1 "$BUILD/bin/constant_time_tests"
# This passes only if valgrind complains.
passes 'PaillierWithASecretBound.*/portable' "${memcheck[@]}" "$BUILD/bin/constant_time_tests"

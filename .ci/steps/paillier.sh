#!/usr/bin/env bash
# Paillier under valgrind, from a new key to decoded values: no secret may steer a branch or an address. Then its
# examples and benchmarks, which check their own results.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

export GPUCRYPT_TEST_NEEDS_VALGRIND=1
memcheck=(valgrind --quiet --default-suppressions=no --soname-synonyms=somalloc=nouserintercepts)
passes 'PaillierSecrets.*' "${memcheck[@]}" --error-exitcode=1 "$BUILD/bin/constant_time_tests"
# This passes only if valgrind complains.
passes 'PaillierWithASecretBound.*/portable' "${memcheck[@]}" "$BUILD/bin/constant_time_tests"

use_python
export PYTHONPATH=$BUILD/python
plots=$(mktemp -d)
trap 'rm -rf "$plots"' EXIT
"$python" examples/paillier/tally.py --voters 1000 --plot "$plots/tally.png"
"$python" examples/paillier/federated_regression.py --rounds 30 --plot "$plots/regression.png"
[[ $("$python" examples/paillier/dask_sum.py --rows 50) == '400 rows on 2 worker processes'* ]]
"$python" bench/paillier/compare.py --items 16 --rounds 1 --plot "$plots/rates.png"
"$python" bench/paillier/scaling.py 100
for name in tally regression rates; do [[ -s $plots/$name.png ]]; done

#!/usr/bin/env bash
# The IFMA kernels on a processor that has AVX-512 without IFMA, with those two instructions emulated
# (tests/emulated_ifma). With IFMA, scripts/test has run the real ones.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

has() { grep -qw "$1" /proc/cpuinfo; }
if has avx512ifma || ! { has avx512bw && has avx512dq && has avx512vl; }; then
  echo "Skipped: this processor has IFMA, or lacks AVX-512."
  exit 0
fi

unset GPUCRYPT_CPU
build cpu_tests_on_ifma rsa_tests_on_ifma constant_time_tests_on_ifma
passes 'EmulatedIfma.*:*/avx512_ifma*:LoneCall.*:CallersStack.*' "$BUILD/bin/cpu_tests_on_ifma"
passes 'EmulatedIfma.*:*/ifma:RsaBlindingPairs.*' "$BUILD/bin/rsa_tests_on_ifma"
passes 'EmulatedIfma.*:WipingByPattern.*' "$BUILD/bin/constant_time_tests_on_ifma"

#!/usr/bin/env bash
# What the CUDA back end needs beyond one run of its tests under the PTX emulator: budgets, other thread orders and
# other cards, planted faults, and traces that must not depend on a secret.
set -euo pipefail
ptxrun=tests/emulator/ptxrun
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fail() { echo "cuda: $*" >&2 && exit 1; }

# emulate FILTER [VARIABLE=VALUE...]: runs some of the tests, and leaves their output and trace in $scratch.
emulate() {
  local filter=$1
  shift
  rm -f "$scratch/trace"
  env "$@" "$ptxrun" --stats "$scratch/trace" "$BUILD/bin/cuda_tests" --gtest_brief=1 --gtest_filter="$filter" \
    >"$scratch/output" 2>&1 || { cat "$scratch/output" && fail "$filter failed with $*"; }
  grep -q 'PASSED  \] [1-9]' "$scratch/output" || fail "$filter ran no test with $*"
}

# expect OUTCOME FILTER VARIABLE=VALUE...: OUTCOME is a regular expression.
expect() {
  emulate "${@:2}"
  grep -Eq "^outcome: ($1)" "$scratch/output" || fail "$2 with ${*:3} gave '$(grep outcome "$scratch/output")', not '$1'"
}

scripts/sass-report "$BUILD"

echo "Other thread orders, and the shared memory of other cards"
export GPUCRYPT_TEST_NEEDS_CUDA=1 GPUCRYPT_TUNING=off
kernels='CudaKernels.*AreRight:CudaKernels.Largest*:CudaCrt.TakesKeysOfEveryShape:CudaCrt.GivesOnlyBusy*'
emulate "$kernels" PTXRUN_ORDER=reverse PTXRUN_SHARED_KB=99
emulate "$kernels" PTXRUN_ORDER=random PTXRUN_SEED=1 PTXRUN_SHARED_KB=64
emulate 'CudaKernels.TensorCoresAreRight' PTXRUN_ORDER=random PTXRUN_SEED=2

echo "Two devices, and none"
emulate 'CudaPipeline.*:CudaCrt.TakesAKeyForEachItem:CudaCrt.Wipes*:CudaTuner.*' PTXRUN_DEVICES=2 PTXRUN_SMS=3
signing=CudaFaults.SigningIsRightOrFails
automatic=CudaFaults.AutomaticIsAlwaysRight
expect 'unavailable: .*cudaErrorNoDevice' $signing PTXRUN_DEVICES=0
expect 'cpu after 0' $automatic PTXRUN_DEVICES=0
expect 'gpu after 0' $automatic

echo "Failing calls"
for call in cudaGetDeviceCount cudaGetDevice cudaGetDeviceProperties cudaFuncGetAttributes; do
  expect unavailable $signing PTXRUN_FAIL=$call:1
done
for call in cudaMalloc:{1..4} cudaHostAlloc:{1,2} cudaStreamCreateWithFlags:{1,2} cudaEventCreateWithFlags:{1,4} \
  cudaFuncSetAttribute:{1,3} cudaMemcpyAsync:{1,2,4,12} cudaLaunchKernel:{1,5,12,18} cudaEventRecord:{1,2,3} \
  cudaMemsetAsync:1 cudaEventSynchronize:{1,6} cudaEventElapsedTime:1; do
  expect 'failed: CUDA could not' $signing PTXRUN_FAIL="$call"
done
for call in cudaMalloc:1 cudaLaunchKernel:2 cudaEventSynchronize:2; do
  expect 'cpu after 1' $automatic PTXRUN_FAIL=$call
done
for call in cudaStreamCreateWithFlags:3 cudaLaunchKernel:1; do
  expect 'defaults: CUDA could not' CudaFaults.TuningIsNeverFatal GPUCRYPT_TUNING=on PTXRUN_FAIL=$call
done

# The first three copies back are those of known-answer tests. The fourth holds two results of 64 bytes, of which 16
# are in use, and then their checksums.
echo "Flipped bits in the copies back"
for copy in 1 2 3; do expect 'failed: .*known-answer test' $signing PTXRUN_FLIP=$copy; done
for bit in 0 127 512 600 1024 1088 1279; do expect 'right after 1 faults' $signing PTXRUN_FLIP=4:$bit; done
expect 'cpu after 1' $automatic PTXRUN_FLIP=1

echo "Branches and addresses under different secrets"
hashes() {
  emulate "$@"
  grep -oE '"(name|branch_hash|address_hash)": *"?[^,}]+' "$scratch/trace"
}
hashes CudaTrace.ConstantTime GPUCRYPT_TEST_SEED=1 >"$scratch/first"
hashes CudaTrace.ConstantTime GPUCRYPT_TEST_SEED=2 GPUCRYPT_TEST_DAMAGE_KEY=1 >"$scratch/second"
diff "$scratch/first" "$scratch/second" || fail "a kernel's trace depends on its secrets"
for leaky in CudaTrace.APlanShowsItsExponent CudaTrace.AnInverseShowsItsBase; do
  hashes $leaky GPUCRYPT_TEST_SEED=1 >"$scratch/first"
  hashes $leaky GPUCRYPT_TEST_SEED=2 >"$scratch/second"
  ! cmp -s "$scratch/first" "$scratch/second" || fail "$leaky was not caught"
done

echo "The tool as a user runs it, and a bundle for a GPU machine"
unset GPUCRYPT_TUNING
[[ $(echo 1998327 11678 20718393 | "$ptxrun" "$BUILD/bin/gpucrypt" modexp --method cmm-sdr --backend cuda) == 14020776 ]] ||
  fail "the tool gave a wrong power"
GPUCRYPT_BUILD_DIR=$BUILD scripts/gpu-check --bundle "$scratch/bundle"
"$ptxrun" "$scratch/bundle/gpu-check" --report "$scratch/report" || { cat "$scratch/report" && fail "the bundle failed"; }
for words in EMULATED 'power_by_team' "clock does not keep time"; do
  grep -q "$words" "$scratch/report" || fail "the bundle's report lacks '$words'"
done

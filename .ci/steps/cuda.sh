#!/usr/bin/env bash
# What the CUDA back end needs beyond one run of its tests under the PTX emulator: other thread orders and other cards,
# a fault in each call to CUDA, and traces that must not depend on a secret.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
ptxrun=tests/emulator/ptxrun
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fail() { echo "cuda: $*" >&2 && exit 1; }
export GPUCRYPT_TEST_NEEDS_CUDA=1 GPUCRYPT_TUNING=off

# emulate FILTER VARIABLE=VALUE...
emulate() { passes "$1" env "${@:2}" "$ptxrun" "$BUILD/bin/cuda_tests"; }

# expect OUTCOME TEST VARIABLE=VALUE...: OUTCOME is a regular expression for the line that the test prints.
expect() {
  local output
  output=$(env "${@:3}" "$ptxrun" "$BUILD/bin/cuda_tests" --gtest_brief=1 --gtest_filter="CudaFaults.$2" 2>&1) &&
    grep -Eq "^outcome: ($1)" <<<"$output" && return
  echo "$output" >&2
  fail "$2 with ${*:3} did not give '$1'"
}

echo "Other thread orders, and the shared memory of other cards"
kernels='CudaKernels.*AreRight:CudaKernels.Largest*:CudaCrt.TakesKeysOfEveryShape:CudaCrt.GivesOnlyBusy*'
emulate "$kernels" PTXRUN_ORDER=reverse PTXRUN_SHARED_KB=99
emulate "$kernels" PTXRUN_ORDER=random PTXRUN_SEED=1 PTXRUN_SHARED_KB=64
emulate 'CudaKernels.TensorCoresAreRight' PTXRUN_ORDER=random PTXRUN_SEED=2

echo "Two devices, and none"
emulate 'CudaPipeline.*:CudaGuest.*:CudaCrt.TakesAKeyForEachItem:CudaCrt.Wipes*:CudaTuner.*' PTXRUN_DEVICES=2 PTXRUN_SMS=3
signing=SigningIsRightOrFails
automatic=AutomaticIsAlwaysRight
expect 'unavailable: .*cudaErrorNoDevice' $signing PTXRUN_DEVICES=0
expect 'cpu after 0' $automatic PTXRUN_DEVICES=0
expect 'gpu after 0' $automatic

echo "Failing calls"
for call in cudaGetDeviceCount cudaGetDeviceProperties cudaSetDevice cudaGetDriverEntryPointByVersion cudaFuncGetAttributes; do
  expect unavailable $signing PTXRUN_FAIL=$call:1
done
# These run out of memory, which passes.
for call in cudaMalloc:{1..3} cudaHostAlloc:{1,2} cudaStreamCreateWithFlags:{1,2} cudaEventCreateWithFlags:{1,3}; do
  expect 'right after 0 faults and 0 failures.*short of memory' $signing PTXRUN_FAIL="$call"
done
expect 'failed: .*out of memory' $signing PTXRUN_FAIL=cudaMalloc:1+
expect 'cpu after 1' $automatic PTXRUN_FAIL=cudaMalloc:1+
# These fail with an error that is not sticky, and two then with one that is.
for call in cudaMemGetInfo:1 cudaFuncSetAttribute:{1,3} cudaMemcpyAsync:{1,2,4,12} cudaLaunchKernel:{1,5,12,18} \
  cudaEventRecord:{1,2,3} cudaMemsetAsync:1 cudaStreamQuery:1 cudaEventElapsedTime:1; do
  expect 'failed: CUDA could not.*cudaErrorUnknown\)$' $signing PTXRUN_FAIL="$call:999"
done
for call in cudaLaunchKernel:2 cudaStreamQuery:1; do
  expect 'failed: .*only a new process can use a GPU' $signing PTXRUN_FAIL=$call:700
  expect 'cpu after 1' $automatic PTXRUN_FAIL=$call:700
done
for call in cudaStreamCreateWithFlags:3 cudaLaunchKernel:1; do
  expect 'defaults: CUDA could not' TuningIsNeverFatal GPUCRYPT_TUNING=on PTXRUN_FAIL=$call
done

# The first four copies back are those of known-answer tests, and the fifth is the checksum of the key's upload. The
# sixth holds two results of 64 bytes, of which 16 are in use, and from byte 256 on their checksums.
echo "Flipped bits in the copies"
for flip in PTXRUN_FLIP{,_UPLOAD}={1..5}; do
  expect 'right after 0 faults and 1 failures.*failed its checksum' $signing "$flip"
done
for bit in 0 127 512 600 2048 2112 2303; do expect 'right after 1 faults' $signing PTXRUN_FLIP=6:$bit; done
expect 'right after 1 faults' $signing PTXRUN_FLIP_UPLOAD=6
expect 'gpu after 1' $automatic PTXRUN_FLIP=1
expect 'cpu after 3' $automatic PTXRUN_FLIP=1+

echo "Branches and addresses under different secrets"
# hashes TEST VARIABLE=VALUE...
hashes() {
  passes "CudaTrace.$1" env "${@:2}" "$ptxrun" --stats "$scratch/trace" "$BUILD/bin/cuda_tests"
  grep -oE '"(name|branch_hash|address_hash)": *"?[^,}]+' "$scratch/trace"
}
hashes ConstantTime GPUCRYPT_TEST_SEED=1 >"$scratch/first"
hashes ConstantTime GPUCRYPT_TEST_SEED=2 GPUCRYPT_TEST_DAMAGE_KEY=1 >"$scratch/second"
diff "$scratch/first" "$scratch/second" || fail "a kernel's trace depends on its secrets"
for leaky in APlanShowsItsExponent AnInverseShowsItsBase; do
  hashes $leaky GPUCRYPT_TEST_SEED=1 >"$scratch/first"
  hashes $leaky GPUCRYPT_TEST_SEED=2 >"$scratch/second"
  ! cmp -s "$scratch/first" "$scratch/second" || fail "$leaky was not caught"
done

echo "The tool as a user runs it"
unset GPUCRYPT_TUNING
modexp() { "$ptxrun" "$BUILD/bin/gpucrypt" modexp --backend cuda "$@"; }
[[ $(echo 1998327 11678 20718393 | modexp --method cmm-sdr) == 14020776 ]] || fail "the tool gave a wrong power"
[[ $(echo 4 13 497 | PTXRUN_FLIP=2 modexp) == 445 ]] || fail "a flipped bit reached the tool's output"

echo "The model of a busy card runs, and the library accepts its results"
"$BUILD/bin/cuda_busy_model" --quick | tee "$scratch/model"
[[ $(grep -c '% |' "$scratch/model") == 4 ]] || fail "the model left out a call"

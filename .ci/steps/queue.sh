#!/usr/bin/env bash
# What the queue needs beyond one run of its tests: two devices, and failing devices.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fail() { cat "$scratch/output" && echo "queue: $*" >&2 && exit 1; }

# emulate TEST VARIABLE=VALUE...
emulate() {
  env GPUCRYPT_TEST_NEEDS_CUDA=1 "${@:2}" tests/emulator/ptxrun "$BUILD/bin/queue_tests" --gtest_brief=1 \
    --gtest_filter="CudaQueue.$1" >"$scratch/output" 2>&1 || fail "$1 failed with ${*:2}"
  says 'PASSED  \] 1 test'
}
says() { grep -Eq "$1" "$scratch/output" || fail "no line says '$1'"; }

# survives DEVICES FAILURES LOST
survives() {
  emulate IsRightWhateverFails PTXRUN_DEVICES="$1" PTXRUN_FAIL="$2" GPUCRYPT_TEST_DEVICES_LOST="$3"
  says "^outcome: $3 lost after [1-9]"
}

echo "Two devices"
for test in UnderLoadTheCpuAndEveryGpuWork ChildrenUseTheGpuIfTheirParentHasNot NothingHangsAtExitWhileTheGpuWorks; do
  emulate $test PTXRUN_DEVICES=2
done

# A lack of memory passes. Any other failure lasts, as on a real device.
echo "Failing devices"
survives 1 cudaMalloc:1 0
says '^device 0 failed: .*out of memory.*moves to the CPU'
survives 2 cudaMalloc:1 0
says '^device [01] failed: .*out of memory.*moves to another device'
for call in cudaLaunchKernel:3 cudaMemcpyAsync:4 cudaEventSynchronize:3; do
  survives 1 $call 1
  says '^device 0 failed: .*moves to the CPU'
  survives 2 $call 1
  says '^device [01] failed: .*moves to another device'
  says '^device [01] is given up'
done
survives 2 cudaLaunchKernel:2,cudaLaunchKernel:10 2
says 'moves to the CPU'

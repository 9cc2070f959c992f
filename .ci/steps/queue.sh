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
  says "^outcome: $3 lost after"
}

echo "Two devices"
for test in UnderLoadTheCpuAndEveryGpuWork ChildrenUseTheGpuIfTheirParentHasNot NothingHangsAtExitWhileTheGpuWorks; do
  emulate $test PTXRUN_DEVICES=2
done

echo "A lack of memory costs no device"
survives 1 cudaMalloc:1 0
says '^device 0 is short of memory'
PTXRUN_FAULTY_DEVICE=0 GPUCRYPT_TEST_AWAITED_WORDS='moves to another device' survives 2 cudaMalloc:1+ 0
says '^device 0 failed: .*out of memory.*moves to another device'

echo "A device that keeps failing is given up, and the other goes on"
survives 1 cudaLaunchKernel:3+:999 1
says '^device 0 failed: .*moves to the CPU'
for call in cudaLaunchKernel:3+ cudaMemcpyAsync:4+; do
  PTXRUN_FAULTY_DEVICE=0 survives 2 $call:999 1
  says '^device 0 failed: .*moves to another device'
  says '^device 0 is given up: it failed three times in a row'
done

echo "A sticky error ends all devices"
for call in cudaLaunchKernel:3 cudaStreamQuery:3; do
  survives 2 $call:700 2
  says '^device [01] failed: .*moves to the CPU'
  for device in 0 1; do says "^device $device is given up: .*only a new process can use a GPU"; done
done

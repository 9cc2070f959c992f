# shellcheck shell=bash disable=SC2154,SC2034 # the files of gpu-check share their variables
# Finds and runs the tests that use a GPU. The working directory holds bin/.

gpu_tests='*cuda*:*Cuda*'
# An emulator cannot show races, so the sanitizer matters most for the kernels whose lanes exchange through shared memory.
exchanging_tests='CudaKernels.TensorCoresAreRight:CudaKernels.RowsAreRight:CudaKernels.ThreadPlansAreRight:NtruCudaTrace.*'
exchanging_tests+=':MlKemCudaTrace.*:CudaKernels.KaratsubaProductsAreRight'
kernel_tests='CudaKernels.*AreRight:CudaCrt.TakesKeysOfEveryShape:CudaCrt.GivesOnlyBusyKeysAMatrix:NtruCudaTrace.*'
kernel_tests+=':CudaResidueTrace.ConstantTime'
kernel_tests+=':MlKemCudaTrace.*'

# list_tests PROGRAM FILTER: prints their full names.
list_tests() {
  local listing line suite=
  listing=$("$1" --gtest_list_tests --gtest_filter="$2") || return
  while IFS= read -r line; do
    line=${line%%  #*}
    if [[ $line == '  '* ]]; then echo "$suite${line#  }"; else suite=$line; fi
  done <<<"$listing"
}

# run_tests FILTER [WRAPPER...]: one process at a time, so that each has the card to itself, and a process for each
# suite, so that a crash loses no other. A test that watches free device memory is named Suite.Alone..., and gets a
# process of its own. Of each program's tests, the first $most_tests run.
run_tests() {
  local program names name taken group status=0 ran=0
  for program in bin/*_tests; do
    names=$(list_tests "$program" "$1") || status=1
    local -a groups=()
    local -A filters=()
    taken=0
    for name in $names; do
      ((taken++ < most_tests)) || break
      if [[ $name == *.Alone* ]]; then group=$name; else group=${name%%.*}; fi
      [[ -n ${filters[$group]:-} ]] || groups+=("$group")
      filters[$group]+=$name:
    done
    for group in "${groups[@]}"; do
      echo "== ${program##*/} $group"
      ran=1
      "${@:2}" "$program" --gtest_brief=1 --gtest_filter="${filters[$group]}" ||
        { echo "$failure_mark $group ended with status $?" && status=1; }
    done
  done
  ((ran)) || { echo "No test matches $1." && status=1; }
  return "$status"
}

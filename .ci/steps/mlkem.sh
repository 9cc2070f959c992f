#!/usr/bin/env bash
# ML-KEM: constant time and wiping under valgrind, no division under g++ or clang, the kernels' traces under the PTX
# emulator, and the exchange with the newest OpenSSL. The first three each have something that they must catch.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fail() { echo "mlkem: $*" >&2 && exit 1; }

echo "Secrets under valgrind"
export GPUCRYPT_TEST_NEEDS_VALGRIND=1
memcheck=(valgrind --quiet --default-suppressions=no --soname-synonyms=somalloc=nouserintercepts)
passes 'MlKemSecrets.*' "${memcheck[@]}" --error-exitcode=1 "$BUILD/bin/constant_time_tests"
passes 'MlKemWideTwin.*' "${memcheck[@]}" --error-exitcode=1 "$BUILD/bin/mlkem_tests"
# This one passes only if valgrind complains.
passes 'MlKemMatrix.*' "${memcheck[@]}" "$BUILD/bin/constant_time_tests"

# A division's time depends on its operands. These files hold all arithmetic on secrets, and may have none at all.
sources=(src/primitives/mlkem/{plain,lane_kem}.cpp kernels/cpu/mlkem/kernels_{portable,avx2,avx512}.cpp)
install_conda_tools clang clang-tools=22 clang-22
clang=$tools_dir/clang/bin/clang-22

# compile COMPILER LEVEL SOURCE: into $scratch/NAME.o
compile() {
  local wider=()
  [[ $3 != *_avx* ]] || wider=(-mavx2 -mfma -mbmi2)
  [[ $3 != *_avx512* ]] || wider+=(-mavx512{f,bw,dq,vl})
  "$1" -std=c++20 "$2" "${wider[@]}" -fPIC -DGPUCRYPT_VALGRIND -I. -Iinclude -Isrc -c "$3" -o "$scratch/$(basename "$3" .cpp).o"
}
# Prints those of an object file, and fails if it has none.
divisions() { objdump --disassemble --reloc --no-show-raw-insn "$1" | grep -E $'\t''(v?[fi]*div|__u?(div|mod))'; }

echo "No division"
# When they optimise for size, compilers divide even by a constant.
echo 'int planted(int secret) { return secret / 3329; }' >"$scratch/planted.cpp"
compile g++ -Os "$scratch/planted.cpp"
divisions "$scratch/planted.o" >/dev/null || fail "a division was not caught"
for object in "$BUILD"/CMakeFiles/gpucrypt_objects.dir/kernels/cpu/mlkem/*.o; do
  [[ -f $object ]] || fail "the build's kernels were not found"
  ! divisions "$object" || fail "$object divides"
done
for way in "g++ -Os" "$clang -Oz" "$clang -O3"; do
  for source in "${sources[@]}"; do
    compile "${way% *}" "${way##* }" "$source"
    ! divisions "$scratch/$(basename "$source" .cpp).o" || fail "$source divides under $way"
  done
  [[ -f $scratch/mlkem_check.o ]] || compile g++ -O0 tests/compilers/mlkem_check.cpp
  g++ "$scratch"/*.o "$BUILD/libgpucrypt.a" -lcrypto -lgmp -o "$scratch/check"
  "${memcheck[@]}" --error-exitcode=1 "$scratch/check" || fail "a secret steers the code of $way"
done

# trace SEED ORDER: leaves a line for each launch in $scratch/SEED, with hashes that no thread order changes.
trace() {
  passes 'MlKemCudaTrace.*' env GPUCRYPT_TEST_NEEDS_CUDA=1 GPUCRYPT_TEST_SEED="$1" PTXRUN_ORDER="$2" \
    tests/emulator/ptxrun --stats "$scratch/$1.json" "$BUILD/bin/mlkem_tests"
  grep -oE '"(name|branch_hash|address_hash)": *"?[^,}]+' "$scratch/$1.json" | paste - - - >"$scratch/$1"
}

echo "The GPU's branches and addresses under different secrets, each in another thread order"
trace 1 reverse
trace 2 random
for kernel in mlkem_{hash,matrix,make_keys,encrypt,decrypt}; do
  grep -q "$kernel" "$scratch/1" || fail "$kernel is not in the trace"
done
diff <(grep -v mlkem_matrix "$scratch/1") <(grep -v mlkem_matrix "$scratch/2") || fail "a trace depends on secrets"
! cmp -s "$scratch/1" "$scratch/2" || fail "the sampling of the matrix was not caught"

echo "The newest OpenSSL"
install_conda_tools openssl openssl
GPUCRYPT_TEST_NEEDS_MLKEM=1 GPUCRYPT=$BUILD/bin/gpucrypt OPENSSL=$tools_dir/openssl/bin/openssl \
  python3 -B tests/cli/mlkem_test.py WithOpenssl

#!/usr/bin/env bash
# The manual's install commands, whose build for every architecture also goes to scripts/sass-report, pip and CPack.
# Then programs outside the checkout use the library: static as installed, and shared through FetchContent. The latter is
# also the build without unity files.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
install_packages dpkg-dev file
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r tests/package/user "$scratch/user"
fail() { echo "package: $*" >&2 && exit 1; }

runs_a_batch() { [[ $("$1") == 'ok bad ok caught' ]] || fail "$1 did not run its batch"; }

# build_user FOLDER CMAKE_OPTION...
build_user() {
  cmake -S "$scratch/user" -B "$scratch/$1" -G 'Unix Makefiles' "${@:2}"
  cmake --build "$scratch/$1" -j "$(nproc)"
  runs_a_batch "$scratch/$1/user"
}

# read_flags PREFIX: sets the array `flags` to what pkg-config says.
read_flags() {
  read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$1" -name gpucrypt.pc)") pkg-config --cflags --libs gpucrypt)
}

# use_installation PREFIX: by find_package and by pkg-config. CMake cannot find the toolkit, and the linker, which
# lists the files that it opens, must take none of the toolkit's.
use_installation() {
  build_user "found-$(basename "$1")" -DCMAKE_PREFIX_PATH="$1" -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON \
    -DCMAKE_EXE_LINKER_FLAGS=-Wl,--trace >"$scratch/linked" || { cat "$scratch/linked" && fail "find_package failed"; }
  read_flags "$1"
  c++ -std=c++20 "$scratch/user/user.cpp" "${flags[@]}" -o "$scratch/by-hand" -Wl,--trace >>"$scratch/linked"
  (($(grep -c '^/.*/libgmp\.so\|^/.*/libgpucrypt\.so' "$scratch/linked") >= 2)) || fail "the linker listed no files"
  ! grep -E 'libcudart|libcudadevrt|libculibos' "$scratch/linked" || fail "linking $1 needs the toolkit"
  LD_LIBRARY_PATH=$(printf '%s\n' "${flags[@]}" | sed -n 's/^-L//p' | paste -sd:) runs_a_batch "$scratch/by-hand"
}

# manual_block SECTION N: the Nth shell example in that section of docs/building.md.
manual_block() {
  awk -v section="## $1" -v wanted="$2" '/^## / { inside = $0 == section } /^```$/ { printing = 0 } printing
    inside && /^```sh$/ { printing = ++seen == wanted }' docs/building.md
}

echo "A repository of the files as they are now"
mkdir "$scratch/source"
git ls-files -z | xargs -0 cp --parents -t "$scratch/source"
git -C "$scratch/source" init -qb main
git -C "$scratch/source" add -A
git -C "$scratch/source" -c user.name=CI -c user.email=ci@example.invalid commit -qm "Snapshot"

echo "The manual's install commands"
[[ $(manual_block Installing 1) == "sudo apt-get install ${build_packages[*]}" ]] || fail "the manual lists other packages"
# Here sudo installs below $scratch/root, and nvidia-smi finds no card.
mkdir "$scratch/bin"
printf '#!/bin/sh\nDESTDIR=%q exec "$@"\n' "$scratch/root" | install /dev/stdin "$scratch/bin/sudo"
ln -s /bin/false "$scratch/bin/nvidia-smi"
# With the same macro and generator as the tests' build, the C++ comes out of ccache. Make would compile each program in
# a folder of its own, so it is only asked for its Makefiles here, and builds the subproject below.
as_a_user=(-u CUDAARCHS CMAKE_GENERATOR=Ninja CXXFLAGS=-DGPUCRYPT_VALGRIND CCACHE_BASEDIR="$scratch" PATH="$scratch/bin:$PATH")
# ccache must go by the kernels' sources, since nvcc would preprocess them for the first architecture alone.
[[ ! -v CMAKE_CUDA_COMPILER_LAUNCHER ]] || as_a_user+=(CMAKE_CUDA_COMPILER_LAUNCHER='env;CCACHE_DEPEND=1;ccache')
env "${as_a_user[@]}" cmake -S "$scratch/source" -B "$scratch/makefiles" -G 'Unix Makefiles' -DGPUCRYPT_BUILD_TESTS=OFF
env -C "$scratch/source" "${as_a_user[@]}" bash -euo pipefail -c "$(manual_block Installing 2)"
built=$scratch/source/build-install
scripts/sass-report "$built" --require 75,80,90,100,120
mv "$scratch/root/usr/local" "$scratch/installed"
use_installation "$scratch/installed"

echo "The Python package"
env "${as_a_user[@]}" tests/package/python.sh "$scratch/source"

echo "A program with a CUDA runtime of its own"
nvcc=$(cmake_setting CMAKE_CUDA_COMPILER)
read_flags "$scratch/installed"
"$nvcc" -std=c++20 -I"$scratch/installed/include" -c "$scratch/user/own_runtime.cu" -o "$scratch/own.o"
runtimes=$(dirname "$(cmake_setting CUDA_cudart_LIBRARY)")
for runtime in "$runtimes"/libcudart{_static.a,.so}; do
  c++ "$scratch/own.o" "$runtime" "${flags[@]}" -Wl,-rpath,"$runtimes" -o "$scratch/own-first"
  c++ "$scratch/own.o" "${flags[@]}" "$runtime" -ldl -lrt -Wl,-rpath,"$runtimes" -o "$scratch/own-last"
  for program in "$scratch"/own-{first,last}; do "$program" || fail "$program failed with $runtime"; done
done
! nm --extern-only --format=just-symbols "$scratch"/installed/lib*/libgpucrypt.a | grep -E '^(__|lib)?cuda' ||
  fail "the static library shares its runtime with the program"

echo "An installation with the shared runtime, on the emulator"
cmake --install "$BUILD" --prefix "$scratch/emulated"
read_flags "$scratch/emulated"
c++ "$scratch/own.o" "${flags[@]}" -o "$scratch/own-shared"
# Not a pipe, since grep -q leaves at its first match, and the writer may then die of SIGPIPE.
grep -q "libcudart.* => $scratch/emulated/" <(ldd "$scratch/own-shared") || fail "the runtime is not the installation's"
[[ $(tests/emulator/ptxrun "$scratch/own-shared") == 'with a GPU' ]] || fail "the installed kernels do not run"
build_user found-emulated -DCMAKE_PREFIX_PATH="$scratch/emulated" -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON

echo "The packages"
cpack --config "$built/CPackConfig.cmake" -B "$scratch/packages"
mkdir "$scratch/static"
tar -xf "$scratch"/packages/*.tar.gz -C "$scratch/static" --strip-components=1
dpkg-deb -x "$scratch"/packages/*.deb "$scratch/deb"
diff -r "$scratch/static" "$scratch/deb/usr" || fail "the .deb and the tarball differ"
[[ $(echo 1998327 11678 20718393 | "$scratch/static/bin/gpucrypt" modexp) == 14020776 ]] || fail "the tool is wrong"
while read -r file arguments; do
  read -ra command <<<"$arguments"
  "$scratch/static/bin/gpucrypt" "${command[@]}" | cmp - "$scratch/static/share/$file" || fail "$file is not packaged"
done <<END
man/man1/gpucrypt.1 manual
bash-completion/completions/gpucrypt completion bash
fish/vendor_completions.d/gpucrypt.fish completion fish
zsh/site-functions/_gpucrypt completion zsh
zsh/vendor-completions/_gpucrypt completion zsh
END
openssl list -providers -provider-path "$scratch"/static/lib*/ossl-modules -provider gpucrypt | grep active ||
  fail "the provider does not load"

echo "FetchContent, file by file, and with only the dependencies of release 0.1.0"
build_user fetched -DGPUCRYPT_URL="file://$scratch/source" -DBUILD_SHARED_LIBS=ON -DGPUCRYPT_CUDA=OFF \
  -DGPUCRYPT_INSTALL=ON -DCMAKE_UNITY_BUILD=OFF -DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON
[[ $("$scratch/fetched/user" '{"kty": "RSA"}') == *'without nlohmann/json'* ]] || fail "a JWK's refusal names no cause"
[[ -z $(find "$scratch/fetched/_deps/gpucrypt-build" -type f -executable ! -name 'libgpucrypt.so*') ]] ||
  fail "a subproject built more than the library"

echo "The other sources that are installed, file by file"
git ls-files 'src/*.cpp' 'kernels/*.cpp' | while read -r source; do
  [[ -f $scratch/fetched/_deps/gpucrypt-build/CMakeFiles/gpucrypt_objects.dir/$source.o ]] || echo "$source"
done >"$scratch/others"
grep -q '^src/provider/' "$scratch/others" || fail "the provider is not among the other sources"
xargs -a "$scratch/others" -P "$(nproc)" -n 1 c++ -std=c++20 -fsyntax-only -w -I. -Iinclude -Isrc -I"${nvcc%/bin/*}/include"

echo "The shared library"
cmake --install "$scratch/fetched" --prefix "$scratch/shared"
use_installation "$scratch/shared"
library=$(find "$scratch/shared" -name 'libgpucrypt.so.*.*.*')
grep -q 'SONAME.*libgpucrypt\.so\.[0-9]' <(readelf -d "$library") || fail "the library has no version"
# All that the headers mark as public is exported.
hidden=$(comm -23 <(readelf -sW "$scratch"/static/lib*/libgpucrypt.a |
  awk '$5 == "GLOBAL" && $6 == "DEFAULT" && $7 != "UND" && $8 ~ /^_ZN[A-Z]*8gpucrypt/ { print $8 }' | sort -u) \
  <(nm -D --defined-only --format=just-symbols "$library" | sort -u))
[[ -z $hidden ]] || fail "the library does not export $hidden"
# Each part of an exported name must occur in a public header.
nm -DC --defined-only --format=just-symbols "$library" |
  sed -E 's/^(typeinfo name|typeinfo|vtable) for //; s/\[abi:[a-z0-9]*\]//; s/(::operator|[(<]).*//; s/~//; s/::/\n/g' |
  sort -u | while read -r name; do
  grep -qw -- "$name" include/gpucrypt/*.hpp || fail "the library exports '$name'"
done

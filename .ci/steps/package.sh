#!/usr/bin/env bash
# Programs outside the checkout use the library: static from CPack's tarball, and shared through FetchContent.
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
  cmake -S "$scratch/user" -B "$scratch/$1" -G Ninja "${@:2}"
  cmake --build "$scratch/$1" -j "$(nproc)"
  runs_a_batch "$scratch/$1/user"
}

# use_installation PREFIX: by find_package and by pkg-config.
use_installation() {
  local flags
  build_user "found-$(basename "$1")" -DCMAKE_PREFIX_PATH="$1"
  read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$1" -name gpucrypt.pc)") pkg-config --cflags --libs gpucrypt)
  c++ -std=c++20 "$scratch/user/user.cpp" "${flags[@]}" -o "$scratch/by-hand"
  LD_LIBRARY_PATH=$(printf '%s\n' "${flags[@]}" | sed -n 's/^-L//p' | paste -sd:) runs_a_batch "$scratch/by-hand"
}

echo "The packages"
# This build takes the CUDA runtime from the toolkit, which need not be a Debian package.
cpack --config "$BUILD/CPackConfig.cmake" -B "$scratch/packages" -D CPACK_DEBIAN_PACKAGE_SHLIBDEPS=OFF
mkdir "$scratch/static"
tar -xf "$scratch"/packages/*.tar.gz -C "$scratch/static" --strip-components=1
dpkg-deb -x "$scratch"/packages/*.deb "$scratch/deb"
diff -r "$scratch/static" "$scratch/deb/usr" || fail "the .deb and the tarball differ"
use_installation "$scratch/static"
[[ $(echo 1998327 11678 20718393 | "$scratch/static/bin/gpucrypt" modexp) == 14020776 ]] || fail "the tool is wrong"
openssl list -providers -provider-path "$scratch"/static/lib*/ossl-modules -provider gpucrypt | grep -q active ||
  fail "the provider does not load"

echo "FetchContent, from a repository of the files as they are now"
mkdir "$scratch/source"
git ls-files -z | xargs -0 cp --parents -t "$scratch/source"
git -C "$scratch/source" init -qb main
git -C "$scratch/source" add -A
git -C "$scratch/source" -c user.name=CI -c user.email=ci@example.invalid commit -qm "Snapshot"
build_user fetched -DGPUCRYPT_URL="file://$scratch/source" -DBUILD_SHARED_LIBS=ON -DGPUCRYPT_CUDA=OFF \
  -DGPUCRYPT_INSTALL=ON
[[ -z $(find "$scratch/fetched/_deps/gpucrypt-build" -type f -executable ! -name 'libgpucrypt.so*') ]] ||
  fail "a subproject built more than the library"

echo "The shared library"
cmake --install "$scratch/fetched" --prefix "$scratch/shared"
use_installation "$scratch/shared"
library=$(find "$scratch/shared" -name 'libgpucrypt.so.*.*.*')
readelf -d "$library" | grep -q 'SONAME.*libgpucrypt\.so\.[0-9]' || fail "the library has no version"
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

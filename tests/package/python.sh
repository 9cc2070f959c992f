#!/usr/bin/env bash
# tests/package/python.sh SOURCE: the three ways to install the Python package, each into a new environment outside
# the checkout. SOURCE is a git repository of the project, in a folder that may be written to.
#
# .ci/steps/package.sh calls this when it has built SOURCE for every architecture. Each build here has the same compiler
# and options, and a folder as deep in its source, so that all of it comes out of ccache.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
use_python
fail() { echo "python: $*" >&2 && exit 1; }
source=$1
cd "$source/.."
export CXX=c++ SKBUILD_BUILD_DIR=build-pip TMPDIR=$PWD/tmp PIP_DISABLE_PIP_VERSION_CHECK=1
unset PYTHONPATH
mkdir "$TMPDIR"

# install_into NAME REQUIREMENT
install_into() {
  "$python" -m venv --clear --without-pip "$1"
  rm -rf "$source/build-pip"
  env -C "$source" "$python" -m pip --python "$PWD/$1/bin/python" install --quiet --no-compile "$2"
}

# try NAME: runs the manual's examples, with nothing from this shell's environment. Prints why it has no GPU.
try() {
  env -i "$1/bin/python" -I "$source/tests/python/docs_test.py" >&2
  env -i "$1/bin/python" -I -c 'import gpucrypt; print(gpucrypt.Engine().info().cuda_problem)'
}

echo "A missing system package is named"
message=$(CMAKE_ARGS=-DCMAKE_DISABLE_FIND_PACKAGE_OpenSSL=ON install_into refused . 2>&1) && fail "it needs no OpenSSL"
[[ $message == *libssl-dev* ]] || fail "libssl-dev is not named in: $message"

echo "pip install ."
install_into from-folder .
problem=$(try from-folder)
[[ $problem != *'no CUDA support'* ]] || fail "nvcc was not used"

echo "A git URL, with CMAKE_ARGS"
CMAKE_ARGS=-DGPUCRYPT_CUDA=OFF install_into from-git "git+file://$source"
problem=$(try from-git)
[[ $problem == *'no CUDA support'* ]] || fail "CMAKE_ARGS was not passed on"

echo "The wheel"
"$source/scripts/wheel" "$PWD/wheels"
install_into from-wheel "$PWD"/wheels/gpucrypt-*manylinux*.whl
try from-wheel
installed=$(echo "$PWD"/from-wheel/lib/*/site-packages)
extension=$(echo "$installed"/gpucrypt/_native.*.so)
! ldd "$extension" | grep -vE "=> $installed/|linux-vdso|ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so" ||
  fail "the wheel needs those libraries"
architectures=$(cuobjdump --list-elf "$extension" | grep -o 'sm_[0-9]*' | sort -uV | xargs)
[[ $architectures == 'sm_75 sm_80 sm_90 sm_100 sm_120' ]] || fail "the wheel has code for: $architectures"
[[ $(nm -D --defined-only --format=just-symbols "$extension") == PyInit__native ]] || fail "the extension exports more"
[[ -f $installed/gpucrypt/py.typed && -f $installed/gpucrypt/_native/rsa.pyi ]] || fail "the wheel has no stubs"
while read -r name words; do
  grep -qi "$words" "$installed"/gpucrypt-*.dist-info/licenses/bundled/"$name.txt" || fail "$name lacks its licence"
done <<END
libgmp GNU LESSER GENERAL PUBLIC LICENSE
libcrypto Apache License
cuda-runtime NVIDIA
nanobind Redistribution
robin-map Permission is hereby granted
nlohmann-json Permission is hereby granted
END

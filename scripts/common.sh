# shellcheck shell=bash
# Functions that the other scripts source. They print to standard error only, and leave standard input alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${GPUCRYPT_BUILD_DIR:-$root/build}
tools_dir=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/gpucrypt
build_packages=(g++ cmake ninja-build libgmp-dev libssl-dev libcli11-dev nlohmann-json3-dev)

# install_packages NAME...: Debian packages. On other systems CMake will name what is missing.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '<${db:Status-Status}>' "$package" 2>/dev/null) == *'<installed>'* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}" >&2
  mkdir -p "$tools_dir"
  {
    flock 8  # apt fails if another script is using it
    "${sudo[@]}" apt-get update -qq &&
      "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
  } </dev/null >/dev/null 8>"$tools_dir/apt.lock" || echo "Could not install ${missing[*]}. Trying without." >&2
}

# install_python_tools NAME REQUIREMENT...: makes the virtual environment $tools_dir/NAME, outside the system's.
install_python_tools() (
  local environment=$tools_dir/$1
  shift
  mkdir -p "$tools_dir"
  exec 8>"$environment.lock"
  flock 8  # stages that run side by side may want the same one
  [[ $(cat "$environment/requirements" 2>/dev/null) != "$*" ]] || return 0
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
  echo "Installing $*" >&2
  python3 -m venv --clear "$environment" &&
    "$environment/bin/pip" install --quiet --disable-pip-version-check "$@" </dev/null >&2 &&
    echo "$*" >"$environment/requirements"
)

# install_conda_tools NAME PACKAGE...: makes $tools_dir/NAME from conda-forge.
install_conda_tools() (
  local environment=$tools_dir/$1
  shift
  mkdir -p "$tools_dir"
  exec 8>"$tools_dir/conda.lock"
  flock 8  # one for all, since they share micromamba's cache
  [[ $(cat "$environment/requirements" 2>/dev/null) != "$*" ]] || return 0
  command -v micromamba >/dev/null || {
    echo "micromamba is needed to install $*" >&2
    return 1
  }
  echo "Installing $*" >&2
  rm -rf "$environment"
  micromamba create --quiet -y -p "$environment" -c conda-forge "$@" </dev/null >&2 &&
    echo "$*" >"$environment/requirements"
)

# use_python: has `build` make the Python package too, and sets $python to an interpreter with all that its tests,
# examples and wheel need.
use_python() {
  python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ||
    install_packages python3-dev
  install_python_tools python nanobind==3.1.0 numpy==2.4.6 gmpy2==2.3.2 pytest==9.2.0 cryptography==51.0.1 phe==1.5.0 \
    pandas==3.1.2 scikit-learn==1.9.1 matplotlib==3.11.2 'dask[distributed]==2026.11.0' scikit-build-core==1.2.1 auditwheel==6.8.2 \
    patchelf==0.19.3.0 && python=$tools_dir/python/bin/python
}

has_card() { [[ $(nvidia-smi --list-gpus 2>/dev/null) == GPU* ]]; }

# cmake_setting NAME: its value in $build_dir.
cmake_setting() { sed -n "s/^$1:[A-Z]*=//p" "$build_dir/CMakeCache.txt"; }

# passes FILTER COMMAND...: runs the cases of a GoogleTest program that match FILTER. It fails unless each of the
# filter's patterns matches a case that passed. The output is left in $test_output, and shown only on a failure.
passes() {
  local pattern patterns name
  test_output=$("${@:2}" --gtest_color=no --gtest_filter="$1" 2>&1) || {
    printf '%s\n' "$test_output" "Failed: $*" >&2
    return 1
  }
  IFS=: read -ra patterns <<<"${1%%-*}"
  for pattern in "${patterns[@]:-*}"; do
    while read -r name; do
      # shellcheck disable=SC2053 # GoogleTest's patterns are the shell's
      [[ $name != $pattern ]] || continue 2
    done < <(sed -n 's/.*\[       OK \] \([^ ,]*\).*/\1/p' <<<"$test_output")
    printf '%s\n' "$test_output" "No case that matches $pattern passed: $*" >&2
    return 1
  done
}

# build TARGET...: into $build_dir, with progress on a terminal and otherwise only errors.
# The CUDA runtime is the shared one, so that the emulator can take its place. The architectures are those in CUDAARCHS,
# else those of this machine's cards, else the emulator's.
build() {
  install_packages "${build_packages[@]}" libgtest-dev libbenchmark-dev libcpp-httplib-dev pkgconf valgrind
  mkdir -p "$build_dir"
  (
    flock 9
    log=$build_dir/build.log
    quietly() { "$@" >"$log" 2>&1 || { cat "$log" >&2 && exit 2; }; }
    compile=(cmake --build "$build_dir" -j "$(nproc)" --target "$@")
    if [[ ! -f $build_dir/build.ninja && ! -f $build_dir/Makefile ]]; then
      echo "Building in $build_dir. The first time takes a few minutes." >&2
      generator=()
      [[ -f $build_dir/CMakeCache.txt ]] || ! command -v ninja >/dev/null || generator=(-G Ninja)
      has_card || export CUDAARCHS=${CUDAARCHS:-90}
      quietly cmake -S "$root" -B "$build_dir" "${generator[@]}" -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared \
        -DGPUCRYPT_PYTHON="${python:-}"
      [[ ! -t 2 ]] || "${compile[@]}" >&2 || exit 2
    fi
    interpreter=${python:-$(cmake_setting GPUCRYPT_PYTHON)}
    [[ -x $interpreter ]] || interpreter=  # the cache has been emptied
    [[ $(cmake_setting GPUCRYPT_PYTHON) == "$interpreter" ]] || quietly cmake "$build_dir" -DGPUCRYPT_PYTHON="$interpreter"
    quietly "${compile[@]}"
  ) 9>"$build_dir/lock" </dev/null
}

# shellcheck shell=bash disable=SC2154,SC2034 # the files of gpu-check share their variables
# A bundle: the programs that use a GPU, with every library that they need but the driver's.
#
#   lib/              the libraries, with the C library and its loader
#   bin/              zstd and tar
#   programs.tar.zst  the programs, the lists of timed cases and the vectors
#
# Each program holds the whole library and every architecture's kernels, which the archive stores once.
# All is unpacked to a temporary folder, so the copy needs no links, no permissions and no room to write.

largest_bundle_mb=50

# relocate PROGRAM FOLDER: copies it there, to run with the libraries of the bundle alone.
# A loader's path is fixed or counts from the working directory, so the programs run from the unpacked folder. They do
# not go by LD_LIBRARY_PATH, which would also reach the machine's own programs.
relocate() {
  local copy=$2/${1##*/}
  strip -o "$copy" "$1"
  # shellcheck disable=SC2016 # the loader expands it
  patchelf --force-rpath --set-rpath '$ORIGIN/../lib' "$copy"
  patchelf --set-interpreter "lib/${loader##*/}" "$copy"
  ldd "$1" >>"$scratch/libraries"
}

make_bundle() {
  install_packages patchelf zstd
  local program module=lib/ossl-modules/gpucrypt.so loader libc megabytes
  for program in patchelf zstd; do command -v $program >/dev/null || refuse "a bundle needs $program"; done
  loader=$(patchelf --print-interpreter "$build_dir/bin/gpucrypt")
  mkdir -p "$bundle"/{bin,lib} "$scratch"/{bin,lib/ossl-modules,vectors}

  for program in zstd tar; do relocate "$(command -v $program)" "$bundle/bin"; done
  for program in "$build_dir"/bin/{gpucrypt,papers_bench}; do relocate "$program" "$scratch/bin"; done
  for program in "$build_dir"/bin/*_tests; do
    [[ -z $(list_tests "$program" "$gpu_tests") ]] || relocate "$program" "$scratch/bin"
  done
  strip -o "$scratch/$module" "$build_dir/$module"
  patchelf --remove-rpath "$scratch/$module"
  ldd "$build_dir/$module" >>"$scratch/libraries"

  awk '$3 ~ /^\// && $1 !~ /^libcuda\.so/ { print $3 }' "$scratch/libraries" | sort -u | xargs cp -L -t "$bundle/lib"
  # The driver and the sanitizer load these parts of the C library, and the machine's own would not fit ours.
  libc=$(awk '$1 == "libc.so.6" { print $3; exit }' "$scratch/libraries")
  cp -L "$loader" "${libc%/*}"/lib{m.so.6,dl.so.2,pthread.so.0,rt.so.1,util.so.1} "$bundle/lib"

  [[ -z ${GPUCRYPT_VECTORS:-} ]] || cp --no-preserve=mode "$GPUCRYPT_VECTORS"/*.jsonl "$scratch/vectors"
  tar -c -C "$scratch" bin lib cases vectors | zstd -q --long -o "$bundle/programs.tar.zst"
  cp -r "$here"/gpu-check{,.d} "$bundle"
  echo "$version" >"$bundle/VERSION"

  megabytes=$(du -s --apparent-size --block-size=1MB "$bundle" | cut -f1)
  ((megabytes < largest_bundle_mb)) || { echo "gpu-check: $bundle takes $megabytes MB, which is too much" >&2 && exit 1; }
  echo "$bundle takes $megabytes MB. Its architectures: $(built_architectures). Its vectors: ${GPUCRYPT_VECTORS:-none}."
  echo "Copy it to the GPU machine, and run in it: bash gpu-check --out DIR"
}

built_architectures() { grep -o 'code=[^ ]*' "$build_dir/compile_commands.json" | grep -o 'sm_[0-9a-z]*' | sort -uV | xargs; }

unpack_bundle() {
  version=$(<"$here/VERSION")
  cp -rL --no-preserve=mode "$here"/{bin,lib} "$scratch"
  chmod -R u+rwx "$scratch"
  cd "$scratch" || exit
  bin/zstd --version >/dev/null || refuse "no program can run in $scratch; set TMPDIR to another folder"
  bin/zstd -q -d <"$here/programs.tar.zst" | bin/tar -x --no-same-owner ||
    refuse "cannot unpack into $scratch: it is full, or the bundle was not copied whole"
  [[ -z $(ls vectors) ]] || export GPUCRYPT_VECTORS=$scratch/vectors
  export OPENSSL_CONF=/dev/null # the machine's settings are for its own OpenSSL
}

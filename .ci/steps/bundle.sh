#!/usr/bin/env bash
# gpu-check's bundle, as on a bare machine with the PTX emulator as its card, and then the import of its output.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
fail() { echo "bundle: $*" >&2 && exit 1; }
export GPUCRYPT_BUILD_DIR=$BUILD
bundle="$scratch/a bundle"
out="$scratch/the output"

echo "A bundle, which needs no library but its own"
scripts/gpu-check --bundle "$bundle"
[[ -z $(find "$bundle" -type l) ]] || fail "it holds symbolic links"
(($(du -s --apparent-size --block-size=1MB "$bundle" | cut -f1) < 50)) || fail "it takes 50 MB or more"
mkdir "$scratch/unpacked"
cp -r "$bundle"/{bin,lib} "$scratch/unpacked"
(
  cd "$scratch/unpacked"
  tar -x --zstd -f "$bundle/programs.tar.zst"
  for program in bin/*; do LD_TRACE_LOADED_OBJECTS=1 "$program"; done >libraries
  grep -q 'libcudart.*=>' libraries || fail "no library was listed"
  ! grep '=>' libraries | grep -v -e "=> $PWD/" -e '=> lib/' || fail "those libraries are not its own"
  [[ ! -v GPUCRYPT_VECTORS ]] || cmp vectors/rsa_sign.jsonl "$GPUCRYPT_VECTORS/rsa_sign.jsonl"
)

echo "What only a card would run is there: the sanitizer's tests, and the operations of the headline rates"
# shellcheck source=scripts/gpu-check.d/tests.sh
source scripts/gpu-check.d/tests.sh
IFS=: read -ra patterns <<<"$kernel_tests:$exchanging_tests"
for pattern in "${patterns[@]}"; do
  [[ -n $(for program in "$BUILD"/bin/*_tests; do list_tests "$program" "$pattern"; done) ]] ||
    fail "no test matches $pattern"
done
cut -d/ -f1,2 "$scratch"/unpacked/cases/card-{rates,sweeps} | sort -u | sed 's|$|/cpu/1|' >"$scratch/cases"
GPUCRYPT_BENCH_CASES=$scratch/cases "$BUILD/bin/papers_bench" --benchmark_min_time=0 >/dev/null
find "$bundle" -type f -exec chmod a=r {} +

# The bare machine's programs are bash and coreutils. The emulator adds a C compiler, and stands outside the checkout.
cp -r tests/emulator "$scratch/emulator"
mkdir "$scratch/path"
dpkg -L coreutils | grep '/bin/.' | xargs ln -s -t "$scratch/path" "$BASH" "$(command -v gcc)" "$(command -v as)" "$(command -v ld)"
# The sanitizer needs a card. This stand-in notes its tool and starts the program.
cat >"$scratch/path/compute-sanitizer" <<'END'
#!/usr/bin/env bash
echo "stand-in for $2"
while [[ $1 == --* ]]; do shift 2; done
exec "$@"
END
chmod +x "$scratch/path/compute-sanitizer"

toolkit=$(dirname "$(dirname "$(realpath "$(command -v nvcc)")")")
mapfile -t hidden < <(realpath "$BUILD" "$root" "${GPUCRYPT_VECTORS:-$root}" "$toolkit" | grep -vx /usr)

# hide FOLDER... -- COMMAND: within a mount namespace, which no other process sees.
# shellcheck disable=SC2317 # unshare calls it
hide() {
  mount --bind -o ro "$bundle" "$bundle"
  while [[ $1 != -- ]]; do
    [[ ! -d $1 ]] || mount -t tmpfs hidden "$1"
    [[ ! -d $1 || -z $(ls -A "$1") ]] || fail "$1 is not hidden"
    shift
  done
  cd "$bundle"
  exec "${@:2}"
}
export -f hide fail
export bundle

# on_bare_machine ARGUMENTS...: where there are no mount namespaces, it fails if a call names one of the folders.
on_bare_machine() {
  local emulate=("$scratch/emulator/ptxrun") status=0
  local run=(env -u GPUCRYPT_VECTORS -u GPUCRYPT_BUILD_DIR PATH="$scratch/path" bash "$bundle/gpu-check" "$@")
  if unshare -rm true; then
    "${emulate[@]}" unshare -rm bash -euc 'hide "$@"' hide "${hidden[@]}" -- "${run[@]}"
  else
    install_packages strace
    (cd / && "${emulate[@]}" strace -f -qq --seccomp-bpf -e trace=%file -o "$scratch/calls" "${run[@]}") || status=$?
    grep -q provider_tests "$scratch/calls" || grep -q papers_bench "$scratch/calls" || fail "strace saw no program"
    ! grep -F -m 5 -f <(printf '"%s/\n' "${hidden[@]}") "$scratch/calls" || fail "it needs those files"
    return $status
  fi
}
says() { grep -Eq "$2" "$out/$1" || { tail -n 100 "$out/report.md" && fail "$1 lacks '$2'"; }; }

echo "Every step, with the checkout, the build, the vectors and the toolkit hidden"
on_bare_machine --out "$out" --report "$scratch/report" --minutes 120 || { cat "$out/report.md" && fail "a step failed"; }
for step in machine rates tests sweeps papers sanitizer-{mem,race,sync}check; do says run.txt "^step $step: passed"; done
cmp "$scratch/report" "$out/report.md"
for words in EMULATED power_by_team 'clock does not keep time' '^\| rsa1024-sign \| cuda-all \| 2 \|' \
  '^([1-9][0-9]*) of \1 runs finished' 'stand-in for racecheck'; do
  says report.md "$words"
done
for program in cli cuda mlkem modexp ntru provider queue rsa study; do says log.txt "^tests: == ${program}_tests"; done
[[ $(grep -A 6 '^tests: == provider_tests' "$out/log.txt") == *'PASSED  ] 1 test'* ]] || fail "the provider's test did not run"
(($(du -sk "$out" | cut -f1) < 500 && $(find "$out" -type f | wc -l) == 6)) || fail "the output is not small"

echo "The import"
cp -r docs "$scratch/docs"
! scripts/gpu-check --import "$out" 2>"$scratch/refusal" || fail "emulated times entered the manual"
grep -q 'under an emulator' "$scratch/refusal" || fail "the import was refused for another reason: $(<"$scratch/refusal")"
scripts/reproduce orourke --tiny --out "$scratch/docs/papers"
scripts/gpu-check --import "$out" --docs "$scratch/docs"
for page in gpu-performance.md papers/report.md; do
  grep -q '\*\*EMULATED' "$scratch/docs/$page" || fail "$page does not say that its GPU was emulated"
done

echo "A failing card fails its step, and a repeated step leaves the others"
! PTXRUN_FAIL=cudaMalloc:1:700 on_bare_machine --out "$out" --steps sweeps --minutes 120 || fail "a failing card passed"
says run.txt '^step sweeps: FAILED'
says run.txt '^step tests: passed'

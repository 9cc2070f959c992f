# shellcheck shell=bash disable=SC2154,SC2034,SC2317 # the files share their variables, and steps are called by name
# The steps and their time limits. A card and an emulator differ only in what set_sizes sets.

# In their order, each with its share of the time. With all of them and 8 minutes, a share is about a second.
all_steps=(machine rates tests sweeps papers sanitizer-{memcheck,racecheck,synccheck})
declare -A shares=([machine]=40 [rates]=70 [tests]=130 [sweeps]=35 [papers]=120
  [sanitizer-memcheck]=30 [sanitizer-racecheck]=30 [sanitizer-synccheck]=15)
reserve_seconds=10 # for stopping a step, and for the report
failure_mark='[  FAILED  ]'

names_a_failure() { [[ $1 == *"$failure_mark"* || $1 == *'ERROR OCCURRED'* ]]; } # as GoogleTest and Google Benchmark do

# set_sizes card|emulator
set_sizes() {
  cases=$scratch/cases/$1
  if [[ $1 == card ]]; then most_tests=1000000 least_seconds=0.02; else most_tests=1 least_seconds=0; fi
}

# The cards are named first, so that the other steps run even if self-tuning fails.
step_machine() {
  GPUCRYPT_TUNING=off bin/gpucrypt info >"$scratch/cards" || return
  nvidia-smi 2>/dev/null || true
  bin/gpucrypt info
}

time_cases() {
  GPUCRYPT_BENCH_CASES=$cases-$1 GPUCRYPT_BENCH_TIMES=$out/$1.csv bin/papers_bench --benchmark_min_time="$least_seconds"
}
step_rates() { time_cases rates; }
step_sweeps() { time_cases sweeps; }
step_papers() { time_cases papers; }
step_tests() { run_tests "$gpu_tests"; }

# step_sanitizer TOOL
step_sanitizer() {
  local tests=$exchanging_tests
  [[ $1 != memcheck ]] || tests=$kernel_tests
  GPUCRYPT_TEST_SLOW_DEVICE=1 run_tests "$tests" "$sanitizer" --tool "$1" --error-exitcode 1 --report-api-errors no
}

choose_steps() {
  local name wanted
  read -ra wanted <<<"${steps//,/ }"
  for name in "${wanted[@]}"; do
    [[ " ${all_steps[*]} sanitizer " == *" $name "* ]] ||
      refuse "there is no step '$name'; the steps are rates, tests, sweeps, papers and sanitizer"
  done
  chosen=()
  for name in "${all_steps[@]}"; do
    [[ $name != machine && -n $steps && " ${wanted[*]} " != *" $name "* && " ${wanted[*]} " != *" ${name%-*} "* ]] ||
      chosen+=("$name")
  done
  sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v compute-sanitizer || true)
}

can_run() { [[ $1 != sanitizer-* || -n $sanitizer ]]; }

# run_step NAME SECONDS: leaves its output in $scratch/log, and its result in results[NAME].
run_step() {
  local start=$SECONDS code=0 result log
  {
    declare -p scratch out cases most_tests least_seconds sanitizer failure_mark {gpu,exchanging,kernel}_tests
    declare -f
    echo "step_${1/-/ }"
  } >"$scratch/step"
  # In the background, since bash puts off a trap until a command in the foreground has ended.
  timeout -k 3 "$2" "$BASH" "$scratch/step" >"$scratch/log" 2>&1 </dev/null &
  running=$!
  wait $running 2>/dev/null || code=$?
  running=
  log=$(tr -d '\0' <"$scratch/log")
  if ((code == 0)); then
    result=passed
  elif [[ $1 == sanitizer-* && $log == *'Device not supported'* ]]; then # as in some sandboxes
    result="skipped: compute-sanitizer does not support this device"
  # timeout's status is 137 both when it has had to kill the step and when something else has, as for lack of memory.
  elif ((code != 124 && (code != 137 || SECONDS - start < $2))) || names_a_failure "$log"; then
    result=FAILED
    status=1
  else
    result="out of time"
  fi
  results[$1]="$result, $((SECONDS - start)) s"
}

# Each step must end by the sum of the shares so far, so time that one leaves goes to the next.
run_steps() {
  local name total=0 sum=0 limit budget=$((60 * minutes - reserve_seconds))
  for name in "${chosen[@]}"; do ! can_run "$name" || ((total += shares[$name])); done
  export GPUCRYPT_TEST_NEEDS_CUDA=1 LC_ALL=C
  status=0 running='' SECONDS=0
  trap '[[ -z $running ]] || kill $running; exit 130' INT TERM HUP
  set_sizes card
  : >"$scratch/cards"
  for name in "${chosen[@]}"; do
    : >"$scratch/log"
    [[ ! -e $out/$name.csv ]] || rm "$out/$name.csv"
    if can_run "$name"; then
      ((sum += shares[$name]))
      limit=$((budget * sum / total - SECONDS))
      # No step can run until the cards have opened, which takes no less time in a short run.
      [[ $name != machine ]] || ((limit >= shares[machine])) || limit=${shares[machine]}
      if ((limit > 0)); then run_step "$name" "$limit"; else results["$name"]="out of time, 0 s"; fi
    else
      results["$name"]="skipped: compute-sanitizer is not installed"
    fi
    if [[ $name == machine ]]; then
      read_machine
      keep_earlier_steps
      [[ ${facts[emulated]} == no ]] || set_sizes emulator
    fi
    echo "$name: ${results[$name]}" >&2
    write_output "$name"
    [[ ${facts[card]} != "$no_card" ]] || break
  done
  echo "Wrote ${report:-$out/report.md} and the figures in $out (${facts[card]})." >&2
  return $status
}

# shellcheck shell=bash disable=SC2154,SC2034 # the files of gpu-check share their variables
# The output folder. docs/gpu-check.md describes its format, and scripts/reproduction/card.py reads it.

format_version=1
no_card='no usable GPU'
longest_log=200 # lines
fact_names=(format_version commit date card driver processor emulated tuned)
declare -A facts=() results=() logs=()

choose_output() {
  [[ -n $out$report ]] || report=gpu-check-report.md
  if [[ -n $report ]]; then
    [[ $report == /* ]] || report=$PWD/$report
    [[ -z $out ]] || mkdir -p -- "$out" || true # the report may lie in it
    { : >>"$report"; } 2>/dev/null || refuse "cannot write $report; name a folder with --out"
  fi
  out=$(realpath -m -- "${out:-${report%/*}/gpu-check-output}")
  { mkdir -p "$out" && : >>"$out/report.md"; } 2>/dev/null || refuse "cannot write in $out; name a folder with --out"
}

# From the machine step's output.
read_machine() {
  local line cards='' usable='' processor=unknown driver
  facts=([format_version]=$format_version [commit]=$version [date]=$(date -u '+%F %R UTC') [emulated]=no [tuned]=no)
  while IFS= read -r line; do
    if [[ $line =~ ^\ +device\ [0-9]+:\ ([^,]*), && $line != *unusable* ]]; then cards+=${cards:+ + }${BASH_REMATCH[1]}; fi
    [[ $line != 'cuda: usable'* ]] || usable=yes
  done <"$scratch/cards"
  [[ $(<"$scratch/log") != *'), as measured'* ]] || facts[tuned]=yes
  while IFS= read -r line; do [[ $line != 'model name'* ]] || processor=${line#*: }; done </proc/cpuinfo
  driver=$(head -n 1 /proc/driver/nvidia/version 2>/dev/null || true)
  [[ $driver =~ [0-9]+(\.[0-9]+)+ ]] && facts[driver]=${BASH_REMATCH[0]} || facts[driver]=unknown
  facts[processor]="$processor, $(nproc) threads"
  [[ ${cards,,} != *emulat* ]] || facts[emulated]=yes
  facts[card]=$cards
  [[ -z $usable || -z $cards ]] || return 0
  facts[card]=$no_card
  results[machine]="FAILED: $no_card, $SECONDS s"
  status=1
}

# Some steps may be repeated into a folder. One that holds another card's or commit's run is replaced only by a whole run.
keep_earlier_steps() {
  [[ -f $out/run.txt ]] || return 0
  local line name
  local -A earlier=()
  while IFS= read -r line; do earlier[_${line%%: *}]=${line#*: }; done <"$out/run.txt"
  if [[ "${earlier[_commit]:-} ${earlier[_card]:-}" == "${facts[commit]} ${facts[card]}" ]]; then
    for name in "${all_steps[@]:1}"; do
      [[ -z ${earlier[_step $name]:-} ]] || results[$name]=${earlier[_step $name]}
    done
    [[ ! -f $out/log.txt ]] || while IFS= read -r line; do logs[${line%%: *}]+=${line#*: }$'\n'; done <"$out/log.txt"
  elif [[ ${earlier[_card]:-} == "$no_card" || -z $steps && ${facts[card]} != "$no_card" ]]; then
    for name in "${all_steps[@]}"; do rm -f "$out/$name.csv"; done
  else
    cat "$scratch/log" >&2
    refuse "$out holds a run of ${earlier[_commit]:-} on ${earlier[_card]:-}, and this is $version on ${facts[card]}"
  fi
}

# print_rates CSV: each case's median round. Times in the file have six decimals, so without the point they are in ns.
print_rates() {
  local name wall_ms items times ns
  local -a names=()
  local -A rounds=() batches=()
  while IFS=, read -r name _ wall_ms _ _ items _; do
    [[ $name == speed/* ]] || continue
    [[ -n ${rounds[$name]:-} ]] || names+=("$name")
    rounds[$name]+=$wall_ms$'\n'
    batches[$name]=${items%.*}
  done <"$1"
  printf '\n| Operation | Engine | Batch | A second | ms a call |\n| --- | --- | ---: | ---: | ---: |\n'
  for name in "${names[@]}"; do
    mapfile -t times < <(printf %s "${rounds[$name]}" | sort -n)
    wall_ms=${times[${#times[@]} / 2]}
    ns=$((10#${wall_ms/./})) items=${batches[$name]} name=${name#*/} name=${name%/*}
    printf '| %s | %s | %d | %d | %.3f |\n' "${name%/*}" "${name#*/}" "$items" $((items * 10 ** 9 / ns)) "$wall_ms"
  done
}

print_report() {
  local name
  printf '# GPU check: %s\n\nCommit %s, %s.\n\n' "${facts[card]}" "$version" "${facts[date]}"
  [[ ${facts[emulated]} == no ]] ||
    printf '**EMULATED.** No GPU ran anything here, and no time or rate below says anything about one.\n\n'
  printf '| Step | Result |\n| --- | --- |\n'
  for name in "${all_steps[@]}"; do echo "| $name | ${results[$name]:-not run} |"; done
  for name in "${all_steps[@]}"; do
    [[ -n ${logs[$name]:-} || -f $out/$name.csv ]] || continue
    printf '\n## %s\n' "$name"
    if [[ $name == papers && -f $out/$name.csv ]]; then
      printf '\n%d of %d runs finished.\n' "$(tail -n +2 "$out/$name.csv" | wc -l)" "$(wc -l <"$cases-$name")"
    elif [[ -f $out/$name.csv ]]; then
      print_rates "$out/$name.csv"
    fi
    [[ -f $out/$name.csv && ${results[$name]:-} != FAILED* ]] || printf '\n~~~\n%s~~~\n' "${logs[$name]:-}"
  done
}

# The lines that name a failure are kept even where the log is cut.
print_short_log() {
  local line
  head -n -$longest_log "$scratch/log" | while IFS= read -r line; do
    ! names_a_failure "$line" || echo "$line"
  done | tail -n $longest_log
  tail -n $longest_log "$scratch/log"
}

# write_output STEP: after each step, so that a run which is stopped leaves all that it had finished.
# The logs share a file, since a rented machine may return only a few.
write_output() {
  local name line
  logs[$1]=
  while IFS= read -r line; do logs[$1]+=$line$'\n'; done < <(print_short_log | cut -c -300)
  for name in "${all_steps[@]}"; do
    printf %s "${logs[$name]:-}" | while IFS= read -r line; do echo "$name: $line"; done
  done >"$out/log.txt"
  {
    for name in "${fact_names[@]}"; do echo "$name: ${facts[$name]}"; done
    for name in "${all_steps[@]}"; do [[ -z ${results[$name]:-} ]] || echo "step $name: ${results[$name]}"; done
  } >"$out/run.txt"
  print_report >"$out/report.md"
  [[ -z $report || $report -ef $out/report.md ]] || cat "$out/report.md" >"$report"
}

#!/usr/bin/env bash
# Usage: fuzz.sh FOLDER [NAME]... [--minutes N]
# Runs the program FOLDER/fuzz on each named parser, and keeps its corpus, log and findings in FOLDER.
# With --check for FOLDER, it only checks the other arguments.
set -euo pipefail

refuse() {
  printf 'error: %s\nusage: ./run fuzz [tgsi|virgl|dtx|job]... [--minutes N]\n' "$*" >&2
  exit 2
}

folder=$1 names=() minutes=20
shift
while (($# > 0)); do
  case $1 in
    tgsi | virgl | dtx | job) names+=("$1") ;;
    --minutes=*) minutes=${1#*=} ;;
    --minutes) minutes=${2:-} && set -- "${@:2}" ;;
    *) refuse "there is no fuzzer or option \"$1\"" ;;
  esac
  shift || true
done
[[ $minutes =~ ^[1-9][0-9]{0,5}$ ]] || refuse "--minutes is \"$minutes\"; give a whole number from 1"
((${#names[@]} > 0)) || names=(tgsi virgl dtx job)
[[ $folder != --check ]] || exit 0

# The capture fuzzer writes a file for each input.
TMPDIR=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$TMPDIR"' EXIT
export TMPDIR UBSAN_OPTIONS=print_stacktrace=1

status=0
for name in "${names[@]}"; do
  corpus=$folder/corpus/$name log=$folder/$name.log
  mkdir -p "$corpus" "$folder/findings"
  echo "$name: fuzzing for $minutes min; the log is $log"
  if "$folder/fuzz" "--$name" "--seeds=$corpus" "$corpus" -max_total_time=$((60 * minutes)) -max_len=16384 \
    -mutate_depth=3 -timeout=20 -artifact_prefix="$folder/findings/$name-" >"$log" 2>&1; then
    grep -E "DONE|^$name: " "$log"
  else
    tail -n 60 "$log"
    echo "$name: FAILED. To run a finding again: $folder/fuzz --$name FILE"
    status=1
  fi
done
exit "$status"

#!/usr/bin/env bash
# Runs test programs on a GPU, optimised and with -G, and records what they print.
#
#   record.sh DIR [conformance/02-carry-chains.cu ...]     (default: every program)
#
# DIR receives each program's .out, to be copied beside it. One line a program says how it went.
# JOBS (default 16) programs are built at a time.
set -euo pipefail

# Builds and runs $source as the variant named $1, with the remaining arguments as options.
run_variant() {
  local stem="$results/${source%.cu}.$1" flags
  shift
  flags=$(sed -n '1{s|-arch=sm_80||; s|^// flags:||p}' "$source")
  [[ $flags == *-gencode* ]] || flags+=" -gencode=arch=compute_80,code=sm_$card"
  # shellcheck disable=SC2086  # The flags are several words.
  nvcc -std=c++17 $flags "$@" "$source" -o "$stem.exe" \
    2> "$stem.log" || { echo "does not compile" > "$stem"; return; }
  timeout -k 2 15 "$stem.exe" > "$stem" 2>> "$stem.log" || echo "exit status $?" >> "$stem"
  rm "$stem.exe"
}

record_one() {
  local source=$1 stem="$results/${1%.cu}"
  mkdir -p "$(dirname "$stem")"
  if [[ $source == mistakes/* || $source == libraries/* ]]; then
    run_variant fixed -DFIXED
    echo "$source: says '$(tail -n 1 "$stem.fixed")'"
    return
  fi
  run_variant debug -G &
  run_variant out
  wait
  if grep -Eq '^(exit status|does not compile)' "$stem.out"; then
    echo "$source: $(tail -n 2 "$stem.out" | tr '\n' ' ')"
  elif cmp -s "$stem.out" "$stem.debug"; then
    echo "$source: recorded"
  else
    echo "$source: differs under -G"
  fi
}

mkdir -p "${1:?usage: record.sh DIR [PROGRAM...]}"
results=$(realpath "$1")
shift
cd "$(dirname "$0")"
(($#)) || set -- conformance/*.cu failing/*.cu mistakes/*.cu
card=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | head -n 1 | tr -d .)
export results card
export -f run_variant record_one
printf '%s\n' "$@" | xargs -P "${JOBS:-16}" -n 1 bash -c 'record_one "$0"'

#!/usr/bin/env bash
# Times the kernel `measured` of each program in a folder with Nsight Compute, at the card's own
# clocks and with its caches flushed, and prints the table that bench/profile reads.
#
#   record.sh FOLDER >FOLDER/on-an-h100.tsv
set -euo pipefail
folder=${1:?usage: record.sh FOLDER}
programs=$(mktemp -d)
trap 'rm -rf "$programs"' EXIT

declare -A metrics=(
  [microseconds]=gpu__time_duration.sum
  [warp_instructions]=smsp__inst_executed.sum
  [dram_bytes]=dram__bytes.sum
  [l2_bytes]=lts__t_bytes.sum
  [l1_passes]=l1tex__data_pipe_lsu_wavefronts.sum
  [cycles]=sm__cycles_elapsed.max
)
columns=(microseconds warp_instructions dram_bytes l2_bytes l1_passes cycles)

(cd "$folder" && printf '%s\n' *.cu |
  xargs -d '\n' -P "$(nproc)" -I {} nvcc -O2 -arch=native {} -o "$programs/{}")
(IFS=$'\t' && echo "program${IFS}${columns[*]}")
for program in "$programs"/*; do
  report=$(ncu --clock-control none --print-units base --kernel-name measured \
    --metrics "$(IFS=, && echo "${metrics[*]}")" "$program") || true
  if [[ $report != *'result: ok'* ]]; then
    echo "${program##*/} does not end with \`result: ok\`" >&2
    continue
  fi
  printf '%s' "$(basename "$program" .cu)"
  for column in "${columns[@]}"; do
    awk -v metric="${metrics[$column]}" \
      '$1 == metric { gsub(",", "", $NF); printf "\t%.7g", $2 == "ns" ? $NF / 1000 : $NF }' <<<"$report"
  done
  echo
done

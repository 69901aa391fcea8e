#!/usr/bin/env bash
# Times checkpoints through the command, beside a plain synced write of as many bytes to the same disk.
#
#   checkpoint_bench.sh FOLDER CASE.toml [options of halocline run]
#
# `halocline` comes from the path. STEPS lie between two checkpoints, and must outlast the writing of one.
set -euo pipefail
scratch=$(mktemp -d "$1/checkpoint-bench-XXXXXX")
trap 'rm -rf "$scratch"' EXIT
shift
steps=${STEPS:-200}
checkpoints=3

timing() { sed -n "s/^ *\"$1\": \([0-9.e+-]*\),\?\$/\1/p" "$scratch/run/summary.json"; }

halocline run "$@" --output "$scratch/run" --set output.fields=false --set output.checkpoint.steps="$steps" \
  --set time.steps=$((checkpoints * steps)) | grep -E '^(Grid|Memory|Device|Finished)'
files=("$scratch"/run/checkpoints/*.h5)
bytes=$(stat --format=%s "${files[0]}")
rm "${files[@]}"

plain=0
for ((n = 0; n < checkpoints; n++)); do
  sync
  start=$(date +%s%N)
  dd if=/dev/zero of="$scratch/plain.$n" bs=32M count="$bytes" iflag=count_bytes conv=fsync status=none
  plain=$((plain + $(date +%s%N) - start))
done

awk -v n=$checkpoints -v bytes="$bytes" -v stall="$(timing checkpoints)" -v write="$(timing write_seconds)" \
  -v plain="$plain" -v setup="$(timing setup_seconds)" 'BEGIN {
    printf "Each of %d checkpoints of %.2f GB held the time loop up for %.3f s; the set-up took %.2f s\n",
      n, bytes / 1e9, stall / n, setup
    printf "They were written at %.2f GB/s, and plain synced files at %.2f GB/s: %.0f%%\n",
      n * bytes / write / 1e9, n * bytes / plain, 100 * plain / 1e9 / write
  }'

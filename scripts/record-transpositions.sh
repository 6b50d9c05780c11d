#!/bin/bash
# Writes results/A349244 or results/A349245: the rows and the b-file, in both readings.
#
#   scripts/record-transpositions.sh SEQUENCE ROWS [FLAG...]
#
# The flags go to `slidecount transpose`. If it is stopped, the same command goes on from there.
# $SLIDECOUNT is the program, by default a release build.
set -euo pipefail

[ $# -ge 2 ] || { sed -n '2,/^set/s/^# \{0,1\}//p' "$0" >&2; exit 2; }
root=$(dirname "$0")/..
[ -n "${SLIDECOUNT:-}" ] || (cd "$root" && cargo build --release --quiet)
transpose=("${SLIDECOUNT:-$root/target/release/slidecount}" transpose "$1" --rows "$2" "${@:3}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for reading in "" -literal; do
    "${transpose[@]}" ${reading:+--literal} | tee "$work/rows$reading.txt"
    "${transpose[@]}" ${reading:+--literal} --bfile > "$work/b${1#A}$reading.txt"
done
mkdir -p "$root/results/$1"
cp "$work"/* "$root/results/$1"

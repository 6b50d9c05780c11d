#!/bin/bash
# Times `slidecount solve` on Korf's 100 positions, on one thread with its tables cached.
#
#   scripts/bench-solve.sh [PEER]
#
# PEER is the `slidy` program of the crate slidy-cli, which is timed on the same positions.
# The positions are read from $KORF, by default ../shared/data/korf100.txt: on each line a number,
# the optimal length and 16 cells, for the goal with the blank first. $SLIDECOUNT is the program,
# by default a release build. Tables go to $CACHE, by default a temporary directory.
set -euo pipefail
export LC_ALL=C

root=$(dirname "$0")/..
korf=${KORF:-$root/../shared/data/korf100.txt}
[ -f "$korf" ] || { echo "skipped: there is no $korf" >&2; exit 0; }
[ -n "${SLIDECOUNT:-}" ] || (cd "$root" && cargo build --release --quiet)
slidecount=${SLIDECOUNT:-$root/target/release/slidecount}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cache=${CACHE:-$work/cache}

# Half a turn, with tile t renamed 16 - t, gives the same problem for the goal with the blank last.
awk '{ for (i = 0; i < 16; i++)
    printf "%d%s", (16 - $(18 - i)) % 16, i == 15 ? "\n" : i % 4 == 3 ? "/" : " " }' \
    "$korf" > "$work/positions"
awk '{ print $2 }' "$korf" > "$work/published"

# Prints the CPU seconds that a command takes over the positions.
cpu_seconds() {
    local TIMEFORMAT='%3U %3S'
    { time "$@" < "$work/positions" > "$work/out" 2> "$work/log"; } 2>&1 | awk '{ print $1 + $2 }'
}

check_lengths() {
    cmp -s - "$work/published" || { echo "$1 did not find the published lengths" >&2; exit 3; }
}

solve=("$slidecount" solve --file - --threads 1 --cache "$cache")
head -1 "$work/positions" | "${solve[@]}" --tables large > /dev/null
for _ in 1 2 3 4 5; do
    cpu_seconds "${solve[@]}" >> "$work/times"
    cut -d' ' -f1 "$work/out" | check_lengths slidecount
done
ours=$(sort -n "$work/times" | sed -n 3p)
echo "slidecount: $ours CPU s, the median of $(xargs < "$work/times")"

if [ -n "${1:-}" ]; then
    export XDG_CACHE_HOME=$cache
    head -1 "$work/positions" | "$1" solve > /dev/null 2>&1
    theirs=$(cpu_seconds "$1" solve)
    # It prints directions, each with a count unless that is 1.
    awk '{ n = 0
        for (s = $0; match(s, /[UDLR][0-9]*/); s = substr(s, RSTART + RLENGTH))
            n += RLENGTH > 1 ? substr(s, RSTART + 1, RLENGTH - 1) : 1
        print n }' "$work/out" | check_lengths "the peer"
    awk -v a="$theirs" -v b="$ours" 'BEGIN { printf "peer: %s CPU s, %.1f times as long\n", a, a / b }'
fi

#!/usr/bin/env bash
# Measures the product engine on A090573, tables included. Linux only; use an idle machine.
#
#   bench-product.sh speed [TWSEARCH PUZZLE.tws]   depth 21 on one thread, and the peer
#   bench-product.sh threads [DEPTH]               one thread against two (default: depth 20)
#   bench-product.sh depth DEPTH [FLAG...]         one run, with any flags of `slidecount run`
#
# TWSEARCH is a binary of github.com/rokicki/twsearch, and PUZZLE.tws is A090573 in its format.
# SLIDECOUNT names the program (default: target/release/slidecount), TMPDIR where the runs go,
# and REPEATS how many runs a median is taken of (default: 3).
set -euo pipefail
engine=product
# shellcheck source=scripts/bench-common.sh
source "$(dirname "$0")/bench-common.sh"

SYMMETRIES=6

# How many positions the last run found, up to a depth if one is given.
positions() {
    awk -v last="${1:-999}" '$1 <= last { sum += $2 } END { printf "%.0f", sum }' "$work/terms"
}

# Reports one run, and leaves its positions for each CPU second in `rate`.
depth() {
    local times cpu products
    times=$(timed count_watched --depth "$@")
    # From the manifest, since the watching of memory costs a little too.
    cpu=$(calc "$(grep -o '"cpu_seconds":[0-9.]*' "$work/run/manifest.json" | cut -d: -f2)")
    products=$(grep -o '"products":[0-9]*' "$work/run/manifest.json" |
        awk -F: '{ sum += $2 } END { printf "%.0f", sum }')
    rate=$(calc "$(positions) / $cpu")
    echo "depth $*: ${times% *} s, $cpu CPU s, $(calc "$rate / 1e6") million positions a CPU second," \
        "$(calc "$products * $SYMMETRIES / $(positions)") products a class," \
        "$(calc "$cpu * 1e9 / $products") ns a product, peak $(($(<"$work/peak") / 1024)) MiB"
}

speed() {
    depth 21 --threads 1
    if (($# == 2)); then
        local seconds theirs
        seconds=$(peer "$1" "$2")
        theirs=$(calc "$(positions 16) / $seconds")
        echo "twsearch to depth 16: $seconds CPU s, $(calc "$theirs / 1e6") million positions a CPU second"
        echo "ratio: $(calc "$rate / $theirs")"
    fi
}

threads() {
    for _ in $(seq "${REPEATS:-3}"); do
        for threads in 1 2; do
            timed count --depth "${1:-20}" --threads "$threads" | cut -d' ' -f1 >>"$work/threads-$threads"
        done
    done
    local one two
    one=$(median <"$work/threads-1")
    two=$(median <"$work/threads-2")
    echo "depth ${1:-20}: one thread $one s, two threads $two s, $(calc "$one / $two") times as fast"
}

case ${1:-}:$# in
    speed:1 | speed:3 | threads:[12] | depth:[2-9]) "$@" ;;
    *) sed -n '2,10s/^# \?//p' "$0" >&2; exit 2 ;;
esac

#!/usr/bin/env bash
# Measures the frontier engine on A090573. Linux only; use an idle machine.
#
#   bench-frontier.sh speed [TWSEARCH PUZZLE.tws]   depth 16 on one and two threads, and the peer
#   bench-frontier.sh size                          depths 17 and 20 in 512 MiB (needs 9 GB of disk)
#
# TWSEARCH is a binary of github.com/rokicki/twsearch, and PUZZLE.tws is A090573 in its format.
# SLIDECOUNT names the program (default: target/release/slidecount), TMPDIR where the runs go,
# and REPEATS how many runs a median is taken of (default: 7).
set -euo pipefail
engine=frontier
# shellcheck source=scripts/bench-common.sh
source "$(dirname "$0")/bench-common.sh"

speed() {
    for _ in $(seq "${REPEATS:-7}"); do
        for threads in 1 2; do
            timed count --depth 16 --threads "$threads" >>"$work/threads-$threads"
        done
    done
    local one two cpu theirs
    one=$(cut -d' ' -f1 "$work/threads-1" | median)
    two=$(cut -d' ' -f1 "$work/threads-2" | median)
    cpu=$(cut -d' ' -f2 "$work/threads-1" | median)
    echo "depth 16, one thread:  $one s, $cpu CPU s"
    echo "depth 16, two threads: $two s, $(calc "$one / $two") times as fast"
    if (($# == 2)); then
        theirs=$(peer "$1" "$2")
        echo "twsearch, one thread:  $theirs CPU s, $(calc "$theirs / $cpu") times as much"
    fi
}

size() {
    local depth times positions stored
    for depth in 17 20; do
        times=$(timed count_watched --depth "$depth" --threads 2 --memory 512MiB)
        positions=$(awk '{ sum += $2 } END { printf "%.0f", sum }' "$work/terms")
        stored=$(sed 's/"state":.*//' "$work/run/manifest.json" | grep -o '"bytes":[0-9]*,"records":[0-9]*' |
            awk -F'[:,]' '{ bytes += $2; records += $4 } END { printf "%.2f", bytes / records }')
        echo "depth $depth: ${times% *} s, $(calc "${times#* } * 1e9 / $positions") CPU ns a position," \
            "$stored bytes a stored class, peak $(($(<"$work/peak") / 1024)) MiB"
    done
}

case ${1:-}:$# in
    speed:1 | speed:3) speed "${@:2}" ;;
    size:1) size ;;
    *) sed -n '2,9s/^# \?//p' "$0" >&2; exit 2 ;;
esac

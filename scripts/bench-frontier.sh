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
export LC_ALL=C

slidecount=${SLIDECOUNT:-$(dirname "$0")/../target/release/slidecount}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
TIMEFORMAT='%R %U %S'

calc() { awk "BEGIN { printf \"%.2f\", $1 }"; }
median() { sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'; }

# Replaces this shell with a run in a new directory.
count() {
    exec "$slidecount" run A090573 --engine frontier --dir "$work/run" "$@" >"$work/terms" 2>"$work/log"
}

# Prints the wall and CPU seconds of a command.
timed() {
    rm -rf "$work/run"
    { time { "$@" & wait $!; }; } 2>"$work/time" || { cat "$work/log" "$work/time" >&2; return 1; }
    awk '{ print $1, $2 + $3 }' "$work/time"
}

# Counts, and notes the peak of resident memory in KiB.
count_watched() {
    count "$@" &
    while peak=$(awk '/^VmHWM/ { print $2 }' "/proc/$!/status" 2>/dev/null) && [[ $peak ]]; do
        echo "$peak" >"$work/peak"
        sleep 0.2
    done
    wait $!
}

# Prints twsearch's CPU seconds up to its line for depth 16.
peer() {
    local line seconds=
    exec 3< <(exec stdbuf -oL "$1" -t 1 -M 7000 -q -F -g "$2")
    local pid=$!
    while read -r line <&3; do
        if [[ $line == "Dist 16 cnt 77575820 "* ]]; then
            seconds=$(awk -v ticks="$(getconf CLK_TCK)" '{ print ($14 + $15) / ticks }' "/proc/$pid/stat")
            kill "$pid"
            break
        fi
    done
    [[ $seconds ]] || { echo "$1 did not count 77575820 positions at depth 16" >&2; return 1; }
    echo "$seconds"
}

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

#!/bin/bash
# Times the bitmap engine.
#
#   scripts/bench-bitmap.sh small [PEER]     all of 3x4 on one thread, beside a peer
#   scripts/bench-bitmap.sh threads          all of 2x7 in memory, on one thread and on two
#   scripts/bench-bitmap.sh limited CGROUP   all of 2x7 under a memory limit
#
# PEER is a program that searches 3x4 from a corner on one thread, keeps its files in its working
# directory, and prints `n a(n)` lines. CGROUP is the directory of a memory cgroup, with its limit
# set, that this script may join. Further arguments go to `slidecount run`. $SLIDECOUNT is the
# program, by default a release build, and runs go under $TMPDIR, which must be on a real disk.
set -euo pipefail

root=$(dirname "$0")/..
[ -n "${SLIDECOUNT:-}" ] || (cd "$root" && cargo build --release --quiet)
slidecount=$(realpath "${SLIDECOUNT:-$root/target/release/slidecount}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Runs a command in an empty directory, with its output in the file NAME. Sets wall and cpu.
measure() {
    local name=$1 TIMEFORMAT='%3R %3U %3S' times
    rm -rf "$work/dir" && mkdir "$work/dir"
    times=$(cd "$work/dir" && { time "${@:2}" > "../$name" 2> ../log; } 2>&1) ||
        { cat "$work/log" >&2; exit 1; }
    read -r wall cpu < <(awk '{ print $1, $2 + $3 }' <<< "$times")
}

search() {
    measure "$1" "$slidecount" run --engine bitmap --dir run --board "${@:2}"
}

sample() {
    for _ in {1..8}; do
        search ours 3x4 --threads 1 "$@"
        echo "$cpu" >> "$work/times"
    done
}

report() {
    local written
    written=$(grep -o '"bytes_written": *[0-9]*' "$work/dir/run/manifest.json" | tr -dc 0-9)
    echo "$1: $wall s, $cpu CPU s, $written bytes written"
}

same_terms() {
    cmp -s "$work/$1" "$work/$2" || { echo "the terms of $1 and $2 differ" >&2; exit 3; }
}

ratio() {
    awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2f", a / b }'
}

case ${1:-} in
small)
    # Before and after the peer, since so short a run feels every neighbour on the machine.
    sample "${@:3}"
    if [ -n "${2:-}" ]; then
        measure peer "$(realpath "$2")"
        peer=$cpu
    fi
    sample "${@:3}"
    ours=$(sort -n "$work/times" | sed -n 9p)
    echo "3x4, one thread: $ours CPU s, the median of $(sort -n "$work/times" | xargs)"
    if [ -n "${2:-}" ]; then
        echo "peer: $peer CPU s, $(ratio "$peer" "$ours") times as long"
        same_terms ours peer
    fi
    ;;
threads)
    search one 2x7 --threads 1 --memory 7GiB "${@:2}"
    report "2x7, one thread"
    alone=$wall
    search two 2x7 --threads 2 --memory 7GiB "${@:2}"
    report "2x7, two threads"
    same_terms one two
    echo "two threads are $(ratio "$alone" "$wall") times as fast"
    ;;
limited)
    echo $$ > "${2:?name the directory of a cgroup}/cgroup.procs"
    search limited 2x7 --threads 2 "${@:3}"
    report "2x7, two threads, limited"
    ;;
*)
    sed -n '2,/^set/s/^# \{0,1\}//p' "$0" >&2
    exit 2
    ;;
esac

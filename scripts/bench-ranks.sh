#!/bin/bash
# Times two ranks of one thread beside two threads of one process, on A090573.
#
#   scripts/bench-ranks.sh [ENGINE DEPTH [ROUNDS]]    default: frontier 19 and product 21, twice each
#
# Times are on the clock, mpirun's start included, and the best of the rounds. $TMPDIR must be on a
# real disk. See ranks-common.sh for the settings.
set -euo pipefail
. "$(dirname "$0")/ranks-common.sh"
isolate "$@"

# Runs a command with its terms in NAME.txt, and adds its time to NAME.times.
measure() {
    local name=$1 TIMEFORMAT='%2R %2U %2S'
    rm -rf run
    { time "${@:2}" --dir run > "$name.txt" 2> "$name.log"; } 2>> "$name.times" || fail "$name"
    tail -n 1 "$name.times" |
        awk -v name="$name" '{ printf "  %s: %s s, %.2f CPU s, ", name, $1, $2 + $3 }'
    echo "$(effort run bytes_written) bytes written, $(effort run bytes_sent) sent"
}

best() {
    sort -n "$1.times" | awk 'NR == 1 { print $1 }'
}

compare() {
    local search=("$SLIDECOUNT" run A090573 --engine "$1" --depth "$2")
    echo "$1 to depth $2"
    rm -f ./*.times
    for _ in $(seq "${3:-2}"); do
        measure threads "${search[@]}" --threads 2 --memory 4GiB
        measure ranks mpirun --allow-run-as-root --oversubscribe --bind-to none -np 2 \
            --mca pml ob1 --mca btl self,vader "${search[@]}" --threads 1 --memory 2GiB
        cmp -s threads.txt ranks.txt || fail "the terms differ"
    done
    awk -v threads="$(best threads)" -v ranks="$(best ranks)" \
        'BEGIN { printf "  ranks have %.1f%% of the speed of threads\n", 100 * threads / ranks }'
}

if (($#)); then
    compare "$1" "${2:?give a depth}" "${3:-}"
else
    compare frontier 19
    compare product 21
fi

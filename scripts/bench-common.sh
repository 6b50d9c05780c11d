# What the benchmarks on A090573 share. They set `engine` and source this file.
# shellcheck shell=bash disable=SC2154
export LC_ALL=C

slidecount=${SLIDECOUNT:-$(dirname "$0")/../target/release/slidecount}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
TIMEFORMAT='%R %U %S'

calc() { awk "BEGIN { printf \"%.2f\", $1 }"; }
median() { sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'; }

# Replaces this shell with a run in a new directory.
count() {
    exec "$slidecount" run A090573 --engine "$engine" --dir "$work/run" "$@" >"$work/terms" 2>"$work/log"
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

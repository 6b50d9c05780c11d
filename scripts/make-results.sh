#!/usr/bin/env bash
# Regenerates results/: counts a sequence with the runs that results.txt lists, checks them
# against each other, and writes their run records and the b-file.
#
#   make-results.sh NAME...    such as A090573 or 2x2x3-single
#   make-results.sh --list     every name, with its runs
#
# Stop it at any time: the same command goes on. SLIDECOUNT names the program (default:
# target/release/slidecount), RUNS where the runs go (default: runs), and FLAGS any flags for all of them.
set -euo pipefail

root=$(dirname "$0")/..
slidecount=${SLIDECOUNT:-$root/target/release/slidecount}
runs=${RUNS:-runs}

table() { grep -v '^#' "$root/scripts/results.txt"; }

regenerate() {
    local name=$1 out=$root/results/$1 label flags dir dirs=() config=()
    [[ $name != A* ]] || config=("$root/configs/a${name#A}.toml")
    while read -r _ label flags; do
        dir=$runs/$name-$label
        # shellcheck disable=SC2086 # The flags are separate words.
        "$slidecount" run "${config[@]}" --dir "$dir" $flags ${FLAGS:-} </dev/null >/dev/null
        "$slidecount" clean "$dir"
        dirs+=("$dir")
    done < <(table | grep "^$name ")
    ((${#dirs[@]})) || { echo "$name is not in scripts/results.txt" >&2; exit 2; }
    "$slidecount" verify "${dirs[@]}"

    mkdir -p "$out"
    for dir in "${dirs[@]}"; do
        "$slidecount" export "$dir" --format json >"$out/${dir#"$runs/$name-"}.json"
    done
    # The first run of each name is its deepest.
    "$slidecount" export "${dirs[0]}" --format bfile >"$out/b${name#A}.txt"
}

case ${1:-} in
    '' | -h | --help) sed -n '2,9s/^# \?//p' "$0" >&2; exit 2 ;;
    --list) table ;;
    *) for name in "$@"; do regenerate "$name"; done ;;
esac

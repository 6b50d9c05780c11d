#!/usr/bin/env bash
# Regenerates results/: counts a sequence with the runs that results.txt lists, checks them
# against each other and the records already there, and writes their records and the b-file.
#
#   make-results.sh NAME...        all runs of each, such as A090573 or 2x2x3-single
#   make-results.sh NAME/LABEL...  one run, such as A090573/product; the other records stay
#   make-results.sh --list         every name, with its runs
#
# Stop it at any time: the same command goes on. SLIDECOUNT names the program (default:
# target/release/slidecount), RUNS where the runs go (default: runs), and FLAGS any flags for all of them.
set -euo pipefail

root=$(dirname "$0")/..
slidecount=${SLIDECOUNT:-$root/target/release/slidecount}
runs=${RUNS:-runs}

table() { grep -v '^#' "$root/scripts/results.txt"; }

# The lines of the table that NAME or NAME/LABEL stands for.
lines_of() { table | awk -v wanted="$1" '$1 == wanted || $1 "/" $2 == wanted'; }

# Writes an export to a file, which a failure leaves as it was.
save() {
    local text
    text=$("$slidecount" export "${@:2}")
    printf '%s\n' "$text" >"$1"
}

regenerate() {
    local name=${1%/*} label flags dir dirs=() config=() records
    local out=$root/results/$name
    [[ $name != A* ]] || config=("$root/configs/a${name#A}.toml")
    while read -r _ label flags; do
        dir=$runs/$name-$label
        # shellcheck disable=SC2086 # The flags are separate words.
        "$slidecount" run "${config[@]}" --dir "$dir" $flags ${FLAGS:-} </dev/null >/dev/null
        "$slidecount" clean "$dir"
        dirs+=("$dir")
    done < <(lines_of "$1")
    shopt -s nullglob
    records=("$out"/*.json)
    "$slidecount" verify "${dirs[@]}" "${records[@]}"

    mkdir -p "$out"
    for dir in "${dirs[@]}"; do
        save "$out/${dir#"$runs/$name-"}.json" "$dir" --format json
    done
    # The first run of each name is its deepest.
    read -r _ label _ < <(lines_of "$name")
    [[ ! -f $out/$label.json ]] || save "$out/b${name#A}.txt" "$out/$label.json" --format bfile
}

case ${1:-} in
    '' | -h | --help) sed -n '2,10s/^# \?//p' "$0" >&2; exit 2 ;;
    --list) table ;;
    *)
        for wanted in "$@"; do
            [[ $(lines_of "$wanted") ]] || { echo "$wanted is not in scripts/results.txt" >&2; exit 2; }
        done
        for wanted in "$@"; do regenerate "$wanted"; done
        ;;
esac

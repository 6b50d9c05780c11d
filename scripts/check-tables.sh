#!/bin/bash
# Holds the bitmap engine to the published complete tables, in both metrics.
#
#   scripts/check-tables.sh [CELLS [RUN FLAG]...]
#
# Boards of up to CELLS cells are searched: by default 14, which takes in 2x7 and wants 12 GB of
# memory, or else disk. The tables are read from $TABLES, by default
# ../shared/data/complete-tables.json; the check is skipped where that is absent. $SLIDECOUNT is the
# program, by default a release build, and runs go under $TMPDIR.
set -euo pipefail
cd "$(dirname "$0")/.."

cells=${1:-14}
tables=${TABLES:-../shared/data/complete-tables.json}
[ -f "$tables" ] || { echo "there is no $tables" >&2; exit 2; }
[ -n "${SLIDECOUNT:-}" ] || cargo build --release --quiet
slidecount=${SLIDECOUNT:-target/release/slidecount}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 - "$tables" "$cells" > "$work/tables" <<'END'
import json, math, sys
for table in json.load(open(sys.argv[1])):
    if math.prod(table["shape"]) <= int(sys.argv[2]):
        board, blank = "x".join(map(str, table["shape"])), ",".join(map(str, table["blank"]))
        print(board, blank, table["metric"].split("-")[0], *table["terms"])
END

TIMEFORMAT='%1R s, %1U s user, %1S s system'
status=0
while read -r -u 3 board blank metric terms; do
    rm -rf "$work/run"
    took=$({ time "$slidecount" run --board "$board" --blank "$blank" --metric "$metric" \
        --engine bitmap --dir "$work/run" "${@:2}" > "$work/terms" 2> "$work/log"; } 2>&1) ||
        { cat "$work/log" >&2; exit 1; }
    if [ "$(cut -d' ' -f2 "$work/terms" | xargs)" = "$terms" ]; then
        echo "$board $metric: all $(wc -l < "$work/terms") terms agree ($took)"
    else
        echo "$board $metric: DIFFERS from the table"
        status=3
    fi
done 3< "$work/tables"
exit $status

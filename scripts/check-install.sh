#!/bin/sh
# Installs slidecount in three ways, and runs A090573 with each, outside the checkout:
# from the source tree, from `cargo package`'s archive, and from a local git URL.
#
# usage: scripts/check-install.sh [OPTION]...    each goes to `cargo install`, such as --debug
set -eu
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Shared, so that the dependencies are built once.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$scratch/target}"

# check NAME OPTION...: installs into a root of that name, and counts in an empty directory.
check() {
    root=$scratch/$1
    shift
    cargo install --quiet --locked --root "$root" "$@"
    mkdir "$root/work"
    (cd "$root/work" && "$root/bin/slidecount" run A090573 --depth 13 >terms 2>notes) ||
        { cat "$root/work/notes" >&2; exit 1; }
    grep -q 'a(0) to a(13): published' "$root/work/notes"
    echo "$(basename "$root"): $("$root/bin/slidecount" --version): $(tail -n 1 "$root/work/terms")"
}

check path --path "$project" "$@"

cargo package --quiet --locked --no-verify --allow-dirty --manifest-path "$project/Cargo.toml"
version=$(cargo pkgid --manifest-path "$project/Cargo.toml" | sed 's/.*[#@]//')
# With today's dates, since the archive's own would make cargo trust an earlier build.
tar -xmzf "$CARGO_TARGET_DIR/package/slidecount-$version.crate" -C "$scratch"
check package --path "$scratch/slidecount-$version" "$@"

check git --git "file://$project" "$@"

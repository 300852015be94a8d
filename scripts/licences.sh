#!/usr/bin/env bash
# `licences.sh TARGET PACKAGE...` prints the licence of every crate that is linked into those packages for that Rust target,
# and of the C code that comes with it. Each text is printed once.
set -euo pipefail

target=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for package in "${@:2}"; do
    cargo tree --locked --package "$package" --target "$target" --edges normal,no-proc-macro --prefix none
done >"$work/linked"
crates=$(cargo metadata --locked --format-version 1 --filter-platform "$target" | jq --raw-output --rawfile linked "$work/linked" '
    ($linked | split("\n") | map(split(" ")[:2] | join(" "))) as $linked
    | .packages[] | select(.source and ("\(.name) v\(.version)" | IN($linked[])))
    | ["\(.name) \(.version)", .license // "see below", .repository // "-", (.manifest_path | rtrimstr("/Cargo.toml")), (.authors | join(", "))]
    | @tsv')

texts_in() { find "$1" -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) ! -name '*.rs' | sort; }

# `print_text FILE OWNER`
print_text() {
    local seen
    seen=$work/seen-$(cksum <"$1" | tr ' ' -)
    if [[ -f $seen ]]; then
        echo "$(basename "$1"): the same text as for $(<"$seen")."
    else
        echo "$2" >"$seen"
        printf '\n--- %s ---\n\n%s\n' "$(basename "$1")" "$(<"$1")"
    fi
}

echo "Contra is linked with the code below. Each crate's source, unchanged, is on crates.io under its name and version."
echo "Rust's standard library has its notices in LICENSES-RUST.html."
while IFS=$'\t' read -r crate licence repository folder authors; do
    printf '\n======== %s (%s) ========\n' "$crate" "$licence"
    [[ -z $authors ]] || echo "By $authors"
    [[ $repository == - ]] || echo "$repository"
    texts=$(texts_in "$folder")
    # Some crates are published without the file that their repository has.
    if [[ -z $texts && $repository != - ]]; then
        texts=$(awk -F '\t' -v repository="$repository" '$3 == repository { print $4 }' <<<"$crates" |
            while read -r sibling; do texts_in "$sibling"; done | awk -F / '!seen[$NF]++')
    fi
    if [[ -z $texts ]]; then
        case $licence in
            *' AND '*) ;;
            # It asks for no notice.
            Unlicense) continue ;;
            *Apache-2.0*) texts=LICENSE-APACHE ;;
            MIT) sed -n '/^Permission/,$p' LICENSE-MIT >"$work/MIT" && texts=$work/MIT ;;
        esac
    fi
    if [[ -z $texts ]]; then
        echo "$crate comes with no text of its licence, $licence." >&2
        exit 1
    fi
    while read -r text; do print_text "$text" "$crate"; done <<<"$texts"
done <<<"$crates"

printf '\n======== The font b10, in u8g2-fonts (BSD-3-Clause, whose terms stand above) ========\n'
echo "(c) Copyright 2000-2003 /efont/ The Electronic Font Open Laboratory."

case $target in
    *-windows-gnu)
        printf '\n======== The MinGW-w64 runtime ========\n'
        print_text /usr/share/doc/mingw-w64-x86-64-dev/copyright MinGW-w64
        ;;
    *-linux-gnu*)
        # Only a build through cross.sh has these.
        for zig in "${CARGO_TARGET_DIR:-target}"/python/lib/*/site-packages/ziglang; do
            [[ -d $zig ]] || continue
            printf "\n======== Zig's compiler runtime, and LLVM's libunwind ========\n"
            print_text "$zig/LICENSE" Zig
            print_text "$zig/lib/libunwind/LICENSE.TXT" libunwind
        done
        ;;
esac

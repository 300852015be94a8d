#!/usr/bin/env bash
# `library.sh exports|needs|glibc FILE` prints that fact about a Linux, Android or Windows core. `library.sh check FILE`
# fails unless the core is fit for other people's machines.
set -euo pipefail
export LC_ALL=C

file=$2
newest_glibc=2.28

exports() {
    if [[ $file == *.dll ]]; then
        objdump --private-headers "$file" | awk '/\[Ordinal\/Name Pointer\] Table/ { on = 1; next } !NF { on = 0 } on { print $NF }'
    else
        readelf --dyn-syms --wide "$file" | awk '$1 ~ /^[0-9]+:$/ && $5 != "LOCAL" && !/ UND / { print $NF }'
    fi
}

needs() {
    if [[ $file == *.dll ]]; then
        objdump --private-headers "$file" | sed -n 's/.*DLL Name: //p' | sort --unique --ignore-case
    else
        readelf --dynamic "$file" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'
    fi
}

glibc() {
    [[ $file == *.dll ]] ||
        readelf --version-info --wide "$file" | sed -n 's/.*Name: GLIBC_\([^ ]*\).*/\1/p' | sort --version-sort | tail -n 1
}

fail() {
    echo "$file $1" >&2
    exit 1
}

check() {
    local exports needs glibc strays
    exports=$(exports) needs=$(needs) glibc=$(glibc)
    grep --quiet --line-regexp retro_run <<<"$exports" || fail "is not a libretro core."
    ! strays=$(grep --invert-match '^retro_' <<<"$exports") || fail "also exports: $strays"
    # Windows' own libraries have no "lib" in front, and those that MinGW would add do.
    ! strays=$(grep '^lib' <<<"$needs" | grep -Ev '^lib(c|m|dl|rt|util|pthread|gcc_s|asound|log)\.so') ||
        fail "needs what a player may lack: $strays"
    printf '%s\n' "$glibc" "$newest_glibc" | sort --version-sort --check=quiet ||
        fail "needs glibc $glibc, which is newer than $newest_glibc."
    echo "$(basename "$file") has $(wc -c <"$file") bytes and $(wc -l <<<"$exports") exports. It needs ${glibc:+glibc $glibc: }${needs//$'\n'/ }"
}

case $1 in
    exports | needs | glibc | check) "$1" ;;
    *) fail "has no $1." ;;
esac

#!/usr/bin/env bash
# `prefix.sh install|uninstall` lays the cores out for every user, under DESTDIR and PREFIX. It touches no user's folder.
set -euo pipefail

prefix=${PREFIX:-/usr/local}
# Each distribution's RetroArch looks among its own libraries.
multiarch=$(${CC:-cc} -print-multiarch 2>/dev/null || true)
if [[ -n ${LIBDIR:-} ]]; then
    libraries=$LIBDIR
elif [[ $prefix == /usr && -n $multiarch ]]; then
    libraries=/usr/lib/$multiarch
elif [[ $prefix == /usr && -d /usr/lib64 && ! -L /usr/lib64 ]]; then
    libraries=/usr/lib64
else
    libraries=$prefix/lib
fi

core=${CORE:-contra_libretro.so}
link=${LINK_CORE:-contra_link_libretro.so}
cores=${DESTDIR:-}$libraries/libretro
info=${DESTDIR:-}$prefix/share/libretro/info
own=${DESTDIR:-}$prefix/share/libretro-contra
documents=${DESTDIR:-}$prefix/share/doc/libretro-contra

if [[ $1 == install ]]; then
    install -d "$cores" "$info" "$own" "$documents"
    install -m 644 "$core" "$cores/"
    install -m 644 contra_libretro.info "$info/"
    if [[ -f $link ]]; then
        install -m 644 "$link" "$cores/"
        install -m 644 contra_link_libretro.info "$info/"
    else
        echo "Contra Link is not built, so it is left out. \`make link\` builds it."
    fi
    install -m 644 scripts/Contra.cfg "$own/"
    install -m 644 LICENSE-APACHE LICENSE-MIT "$documents/"
    echo "Installed the cores in $cores, and their info files in $info."
else
    rm -f "$cores/$(basename "$core")" "$info/contra_libretro.info" "$own/Contra.cfg" "$documents"/LICENSE-{APACHE,MIT}
    rm -f "$cores/$(basename "$link")" "$info/contra_link_libretro.info"
    rmdir "$own" "$documents" 2>/dev/null || true
    echo "Removed the cores from $cores, and their info files from $info."
fi

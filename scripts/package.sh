#!/usr/bin/env bash
# `package.sh TARGET CORE LINK_CORE FOLDER` packs the cores that were built for that Rust target: an archive, and for Linux
# a .deb.
set -euo pipefail
umask 022

target=$1
core=$2
link=$3
mkdir -p "$4"
out=$(cd "$4" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

field() { sed -n "s/^$1 = \"\(.*\)\"/\1/p" contra_libretro.info; }
version=$(field display_version)
case $target in
    *-android*) system=android ;;
    *-linux-*) system=linux ;;
    *-windows-*) system=windows ;;
    *-apple-*) system=macos ;;
esac
name=contra-$version-$system-${target%%-*}

folder=$work/$name
mkdir "$folder"
install -m 644 "$core" "$link" contra_libretro.info contra_link_libretro.info scripts/Contra.cfg LICENSE-APACHE LICENSE-MIT "$folder/"
[[ $system != linux && $system != macos ]] || install -m 755 scripts/install.sh "$folder/"
sed -n '/^## Installing/,/^## /p' docs/platforms.md | sed '$d' >"$folder/INSTALL.md"
scripts/licences.sh "$target" contra-core contra-link >"$folder/LICENSES-LINKED.txt"
install -m 644 "$(rustc --print sysroot)/share/doc/rust/COPYRIGHT-library.html" "$folder/LICENSES-RUST.html"

if [[ $system != linux ]]; then
    rm -f "$out/$name.zip"
    (cd "$work" && zip --quiet --recurse-paths "$out/$name.zip" "$name")
    echo "Packed $4/$name.zip"
    exit
fi
tar --create --gzip --owner 0 --group 0 --sort name --directory "$work" --file "$out/$name.tar.gz" "$name"
echo "Packed $4/$name.tar.gz"

case $target in
    x86_64-*) architecture=amd64 multiarch=x86_64-linux-gnu ;;
    aarch64-*) architecture=arm64 multiarch=aarch64-linux-gnu ;;
    armv7-*) architecture=armhf multiarch=arm-linux-gnueabihf ;;
esac
root=$work/root
CORE=$core LINK_CORE=$link DESTDIR=$root PREFIX=/usr LIBDIR=/usr/lib/$multiarch scripts/prefix.sh install >/dev/null
documents=$root/usr/share/doc/libretro-contra
cp "$folder"/{INSTALL.md,LICENSES-RUST.html} "$documents/"
cat LICENSE-MIT "$folder/LICENSES-LINKED.txt" >"$documents/copyright"
glibc=$(for library in "$core" "$link"; do scripts/library.sh glibc "$library"; done | sort --version-sort | tail -n 1)
depends="libc6 (>= $glibc), libasound2t64 | libasound2"
[[ $(scripts/library.sh needs "$core") != *libgcc_s* ]] || depends+=", libgcc-s1"
size=$(du --summarize --apparent-size --block-size 1K "$root" | cut -f 1)
mkdir "$root/DEBIAN"
cat >"$root/DEBIAN/control" <<EOF
Package: libretro-contra
Version: $version
Architecture: $architecture
Maintainer: ${MAINTAINER:-The Contra authors}
Installed-Size: $size
Depends: $depends
Recommends: retroarch
Section: games
Priority: optional
Description: libretro NES core with online play inside it
$(field description | fold --spaces --width 78 | sed 's/^/ /; s/ $//')
 .
 It comes with Contra Link, which gives the same to cores for other consoles.
EOF
deb=libretro-contra_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$out/$deb" >/dev/null
echo "Packed $4/$deb"

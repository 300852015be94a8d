#!/usr/bin/env bash
# `package.sh TARGET CORE FOLDER` packs a core that was built for that Rust target: an archive, and for Linux a .deb.
set -euo pipefail
umask 022

target=$1
core=$2
mkdir -p "$3"
out=$(cd "$3" && pwd)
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
install -m 644 "$core" contra_libretro.info scripts/Contra.cfg LICENSE-APACHE LICENSE-MIT "$folder/"
[[ $system != linux && $system != macos ]] || install -m 755 scripts/install.sh "$folder/"
sed -n '/^## Installing/,/^## /p' docs/platforms.md | sed '$d' >"$folder/INSTALL.md"
scripts/licences.sh "$target" >"$folder/LICENSES-LINKED.txt"
install -m 644 "$(rustc --print sysroot)/share/doc/rust/COPYRIGHT-library.html" "$folder/LICENSES-RUST.html"

if [[ $system != linux ]]; then
    rm -f "$out/$name.zip"
    (cd "$work" && zip --quiet --recurse-paths "$out/$name.zip" "$name")
    echo "Packed $3/$name.zip"
    exit
fi
tar --create --gzip --owner 0 --group 0 --sort name --directory "$work" --file "$out/$name.tar.gz" "$name"
echo "Packed $3/$name.tar.gz"

case $target in
    x86_64-*) architecture=amd64 multiarch=x86_64-linux-gnu ;;
    aarch64-*) architecture=arm64 multiarch=aarch64-linux-gnu ;;
    armv7-*) architecture=armhf multiarch=arm-linux-gnueabihf ;;
esac
root=$work/root
CORE=$core DESTDIR=$root PREFIX=/usr LIBDIR=/usr/lib/$multiarch scripts/prefix.sh install >/dev/null
documents=$root/usr/share/doc/libretro-contra
cp "$folder"/{INSTALL.md,LICENSES-RUST.html} "$documents/"
cat LICENSE-MIT "$folder/LICENSES-LINKED.txt" >"$documents/copyright"
depends="libc6 (>= $(scripts/library.sh glibc "$core")), libasound2t64 | libasound2"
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
EOF
deb=libretro-contra_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$out/$deb" >/dev/null
echo "Packed $3/$deb"

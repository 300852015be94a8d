#!/usr/bin/env bash
# `build.sh FILE [PACKAGE]` builds the NES core, or contra-link, into that file: for the Rust target in CONTRA_TARGET, or
# else just for this machine.
set -euo pipefail

target=${CONTRA_TARGET:-}
package=${2:-contra-core}
[[ $package == contra-link ]] && library=contra_link_libretro || library=contra_libretro
arguments=(--locked --release --package "$package" --lib --crate-type cdylib)
if [[ -n $target ]]; then
    # cpal needs JNI on Android, which a core doesn't get, and would keep the core off macOS before 14.2.
    [[ $target != *-android* && $target != *-apple-* ]] || arguments+=(--no-default-features)
    scripts/cross.sh "$target" rustc "${arguments[@]}"
else
    scripts/need.sh build
    cargo rustc "${arguments[@]}"
fi

built=${CARGO_TARGET_DIR:-target}/$target/release
case ${target:-$(rustc -vV | sed -n 's/^host: //p')} in
    *-windows-*) cp "$built/$library.dll" "$1.new" ;;
    *-apple-*)
        cp "$built/lib$library.dylib" "$1.new"
        # Apple's own processors load nothing unsigned.
        codesign --force --sign - "$1.new"
        ;;
    *) cp "$built/lib$library.so" "$1.new" ;;
esac
# Overwriting a library crashes a frontend that has it open, and a rename doesn't.
mv "$1.new" "$1"

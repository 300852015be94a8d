#!/usr/bin/env bash
# `platforms.sh [GAME...]` builds the core and the mock frontend for four platforms, and runs them against each other.
set -euo pipefail

if [[ $(uname -sm) != "Linux x86_64" ]]; then
    echo "This needs x86-64 Linux, since Wine emulates no processor." >&2
    exit 1
fi

builds=$(realpath -m "${CARGO_TARGET_DIR:-target}")
for pair in x86_64-unknown-linux-gnu:so aarch64-unknown-linux-gnu:so armv7-unknown-linux-gnueabihf:so x86_64-pc-windows-gnu:dll; do
    target=${pair%:*}
    core=$builds/$target/release/core.${pair#*:}
    CONTRA_TARGET=$target scripts/build.sh "$core"
    scripts/library.sh check "$core"
    scripts/cross.sh "$target" build --locked --release --package contra-portable
done
x86_64-w64-mingw32-gcc -shared tests/portable/bcryptprimitives.c -o "$builds/x86_64-pc-windows-gnu/release/bcryptprimitives.dll"

games=
(($# == 0)) || games=$(realpath "$@")
CONTRA_BUILDS=$builds CONTRA_GAMES=$games \
    scripts/isolated.sh cargo test --locked --workspace --test platforms -- --test-threads 1 --nocapture

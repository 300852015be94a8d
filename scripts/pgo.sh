#!/usr/bin/env bash
# Builds the core with profile-guided optimisation. Only the emulator and the core around it are profiled: they are
# where the time goes, and the network's crates then build once.
set -euo pipefail

# Cargo runs this script again, as its compiler wrapper.
if [[ -n ${CONTRA_PGO_FLAG:-} ]]; then
    # The library's own crate is what links the profiler in.
    if [[ " $* " =~ --crate-name\ (tetanes_core|contra_nes|contra|replay_libretro|contra_libretro_edge)\  ]]; then
        # zig can't link the profiler, and the training core runs only here.
        [[ $CONTRA_PGO_FLAG != *generate* ]] || set -- "$@" -Clinker=cc
        exec "$@" "$CONTRA_PGO_FLAG"
    fi
    exec "$@"
fi

work=$(realpath -m "${CARGO_TARGET_DIR:-target}/pgo")
llvm=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
profdata=$(rustc --print target-libdir)/../bin/llvm-profdata
if [[ ! -x $profdata ]]; then
    echo "Installing llvm-profdata $llvm, with rustup or else from conda-forge"
    if ! rustup component add llvm-tools 2>/dev/null; then
        profdata=$work/llvm/bin/llvm-profdata
        if ! command -v micromamba >/dev/null; then
            echo "rustup can't install llvm-tools. Install micromamba, and run this again." >&2
            exit 1
        fi
        [[ -x $profdata ]] || micromamba create --yes --quiet --prefix "$work/llvm" --channel conda-forge "llvm-tools=$llvm"
    fi
fi

forget() { cargo clean --quiet --release ${CONTRA_TARGET:+--target "$CONTRA_TARGET"} --package tetanes-core --package contra-nes; }
lab() { cargo run --locked --quiet --bin contra-lab -- "$@"; }
build_with() {
    forget
    CONTRA_PGO_FLAG=$1 RUSTC_WRAPPER=$(realpath "$0") scripts/build.sh "$2"
}

rm -rf "$work/profiles"
mkdir -p "$work/profiles"
# A later `make` must never pick up the instrumented crates.
trap forget EXIT
build_with "-Cprofile-generate=$work/profiles" "$work/training.so"
lab train "$work/training.so"
"$profdata" merge --output "$work/contra.profdata" "$work/profiles"
build_with "-Cprofile-use=$work/contra.profdata" "$work/tuned.so"
lab hashes "$work/tuned.so" | diff tests/data/hashes.txt -
trap - EXIT
mv "$work/tuned.so" "$CORE"
echo "$CORE is tuned, and gives the committed hashes."

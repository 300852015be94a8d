#!/usr/bin/env bash
# `cross.sh TARGET COMMAND ARGUMENTS...` runs a cargo command for a Rust target, with the C toolchain that makes the
# result run on other people's machines. It installs the toolchains that it can.
set -euo pipefail

# Debian 10's, which RetroPie has.
glibc=2.28
# Android 7's.
android_api=24

target=$1
mkdir -p "${CARGO_TARGET_DIR:=target}"
tools=$(cd "$CARGO_TARGET_DIR" && pwd)
cargo=(cargo "$2" --target "$target")
variable=${target//-/_}
panic=unwind
linker=CARGO_TARGET_$(tr '[:lower:]' '[:upper:]' <<<"$variable")_LINKER

refuse() {
    echo "$1" >&2
    exit 1
}

case $target in
    *-linux-gnu*)
        multiarch=${target/-unknown/}
        multiarch=${multiarch/armv7/arm}
        scripts/need.sh build zig "$multiarch"
        export PATH=$tools/python/bin:$PATH
        export "PKG_CONFIG_ALLOW_CROSS_$variable=1" "PKG_CONFIG_PATH_$variable=/usr/lib/$multiarch/pkgconfig"
        # Opus always compiles its NEON code, which zig refuses for a processor that has none.
        [[ $target != armv7-* ]] || export "CFLAGS_$variable=-mcpu=generic+v7a+vfp3+thumb2+neon"
        cargo=(cargo-zigbuild "${2/#build/zigbuild}" --target "$target.$glibc")
        ;;
    *-windows-gnu)
        scripts/need.sh build mingw
        # iroh-relay also builds a DLL with no exports. MinGW then exports every symbol, and can run out of ordinals.
        export "${linker/%LINKER/RUSTFLAGS}=-Clink-arg=-Wl,--exclude-all-symbols"
        ;;
    wasm32-*)
        scripts/need.sh build wasm
        export "CC_$variable=clang" "AR_$variable=llvm-ar" "CMAKE_TOOLCHAIN_FILE_$variable=$PWD/web/opus-toolchain.cmake"
        panic=abort
        ;;
    *-apple-darwin)
        [[ $(uname) == Darwin ]] || refuse "A build for macOS needs Apple's SDK, and so a Mac."
        export MACOSX_DEPLOYMENT_TARGET=11.0
        ;;
    *-android*)
        [[ -d ${ANDROID_NDK_HOME:-} ]] || refuse "A build for Android needs Google's NDK. Set ANDROID_NDK_HOME to its folder."
        scripts/need.sh build
        programs=$(echo "$ANDROID_NDK_HOME"/toolchains/llvm/prebuilt/*/bin)
        clang=$programs/${target/armv7/armv7a}$android_api-clang
        export "$linker=$clang" "CC_$variable=$clang" "CXX_$variable=$clang++" "AR_$variable=$programs/llvm-ar"
        export ANDROID_PLATFORM=android-$android_api
        ;;
esac

# Where rustup can't add the target, its standard library is compiled from conda-forge's copy of the source.
if [[ ! -d $(rustc --print target-libdir --target "$target") ]]; then
    if [[ -d $tools/conda/rust ]] || ! rustup target add "$target" 2>/dev/null; then
        scripts/need.sh rust-src
        export PATH=$tools/conda/rust/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_$panic
    fi
fi

exec "${cargo[@]}" "${@:3}"

#!/usr/bin/env bash
# `platform.sh PLATFORM [ARCH]` turns libretro's name for a platform into Rust's target. A blank means this machine's.
set -euo pipefail

refuse() {
    echo "$1" >&2
    exit 1
}

case $(uname -s) in
    Darwin) here=osx ;;
    MINGW* | MSYS* | CYGWIN*) here=win ;;
    *) here=unix ;;
esac
platform=${1:-$here}

# A 32-bit Raspberry Pi OS can have a 64-bit kernel, so the compiler knows better than uname.
arch=${2:-$(${CC:-cc} -dumpmachine 2>/dev/null || uname -m)}
case $platform in
    *arm64* | *aarch64* | rpi*_64 | rpi5) arch=aarch64 ;;
    *armv7* | *armeabi-v7a | *armhf | rpi[234] | rpi[34]-*) arch=armv7 ;;
    *x86_64 | win64) arch=x86_64 ;;
    *x86 | win32) arch=i686 ;;
    android) arch=${2:-aarch64} ;;
    win | windows | mingw) arch=${2:-x86_64} ;;
esac
case $arch in
    aarch64* | arm64*) arch=aarch64 ;;
    arm | armhf | armv7* | armeabi-v7a | arm-*hf) arch=armv7 ;;
    x86_64* | amd64 | x64) arch=x86_64 ;;
esac

case $platform/$arch in
    ios* | tvos* | libnx/* | switch/* | ctr/* | vita/* | ps[p1-4]/* | psl1ght/* | ngc/* | wii/* | wiiu/* | xenon/* | emscripten/*)
        refuse "RetroArch on $platform can't load an outside core, so there is no build for it."
        ;;
    android*/armv7) echo armv7-linux-androideabi ;;
    android*/aarch64 | android*/x86_64) echo "$arch-linux-android" ;;
    osx*/aarch64 | osx*/x86_64) echo "$arch-apple-darwin" ;;
    win/x86_64 | win64/x86_64 | windows/x86_64 | mingw*/x86_64) echo x86_64-pc-windows-gnu ;;
    unix*/armv7 | linux*/armv7 | rpi*/armv7 | armv7*/armv7 | classic_armv7*/armv7) echo armv7-unknown-linux-gnueabihf ;;
    unix*/*64 | linux*/*64 | rpi*/aarch64 | arm64*/aarch64 | aarch64/aarch64)
        [[ $arch == aarch64 || $arch == x86_64 ]] || refuse "There is no recipe for Linux on $arch. Plain \`make\` may work there."
        echo "$arch-unknown-linux-gnu"
        ;;
    *) refuse "There is no recipe for platform=$platform on $arch. docs/platforms.md lists those that there are." ;;
esac

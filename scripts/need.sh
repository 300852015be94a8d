#!/usr/bin/env bash
# `need.sh GROUP...` installs what those groups of tasks lack, and says so first.
set -euo pipefail

tools=${CARGO_TARGET_DIR:-target}
deny=0.19.0
packages=()
architectures=()
for group in "$@"; do
    case $group in
        build) packages+=(gcc g++ libc6-dev ca-certificates curl cmake pkg-config libasound2-dev) ;;
        play) packages+=(retroarch xvfb xdotool imagemagick libgl1-mesa-dri) ;;
        test) packages+=(cc65 efp libretro-nestopia libretro-bsnes-mercury-performance libretro-beetle-pce-fast iproute2 nftables util-linux python3-venv zip zbar-tools espeak-ng pulseaudio pulseaudio-utils libasound2-plugins) ;;
        # Their licences forbid commercial use, so CI does without them.
        non-free) packages+=(libretro-snes9x libretro-genesisplusgx) ;;
        wasm) packages+=(clang llvm wasi-libc) ;;
        web) packages+=(brotli jq python3-venv) ;;
        chromium) packages+=(chromium) ;;
        browsers) packages+=(chromium firefox-esr coturn) ;;
        relay) packages+=(openssl) ;;
        lint) packages+=(shellcheck python3-venv) ;;
        dist) packages+=(binutils dpkg-dev jq zip) ;;
        zig) packages+=(python3-venv) ;;
        mingw) packages+=(gcc-mingw-w64-x86-64-win32 g++-mingw-w64-x86-64-win32) ;;
        x86_64-linux-gnu) architectures+=(amd64) ;;
        aarch64-linux-gnu) architectures+=(arm64) ;;
        arm-linux-gnueabihf) architectures+=(armhf) ;;
        emulators) packages+=(qemu-user wine wine64) ;;
        debootstrap) packages+=(debootstrap) ;;
    esac
done

if command -v dpkg-query >/dev/null; then
    missing=()
    for architecture in "${architectures[@]}"; do
        packages+=("libasound2-dev:$architecture" "libgcc-s1:$architecture")
    done
    for package in "${packages[@]}"; do
        dpkg-query --show --showformat '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    if ((${#missing[@]})); then
        echo "Installing with apt: ${missing[*]}"
        [[ $* != *non-free* ]] || echo "libretro-snes9x and libretro-genesisplusgx need non-free among apt's sources."
        as_root=(env DEBIAN_FRONTEND=noninteractive)
        ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
        for architecture in "${architectures[@]}"; do
            "${as_root[@]}" dpkg --add-architecture "$architecture"
        done
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
    fi
elif [[ $* != build && ${#packages[@]} -gt 0 ]]; then
    echo "This is not Debian or Ubuntu, so make sure that you have: ${packages[*]}"
fi

# Distributions' own Rust is older than this project needs.
rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
found=$(rustc --version 2>/dev/null | cut -d' ' -f2 || true)
if ! printf '%s\n' "$rust" "$found" | sort --version-sort --check=quiet; then
    echo "Installing Rust $rust with rustup, in ~/.rustup and ~/.cargo"
    command -v rustup >/dev/null ||
        curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain none
    rustup toolchain install "$rust" --profile default
    rustup override set "$rust"
fi

python_package() {
    if ! "$tools/python/bin/pip" freeze 2>/dev/null | grep -ix "$1" >/dev/null; then
        echo "Installing $1 with pip, in $tools/python"
        python3 -m venv "$tools/python"
        "$tools/python/bin/pip" install --quiet --disable-pip-version-check "$1"
    fi
}

# `conda_packages FOLDER PACKAGE...`. It fails where there is no micromamba.
conda_packages() {
    [[ $(cat "$tools/conda/$1/wanted" 2>/dev/null) != "${*:2}" ]] || return 0
    command -v micromamba >/dev/null || return
    echo "Installing ${*:2} from conda-forge, in $tools/conda/$1"
    rm -rf "$tools/conda/$1"
    mkdir -p "$tools/conda"
    micromamba create --yes --quiet --prefix "$(realpath "$tools/conda")/$1" --override-channels --channel conda-forge "${@:2}" &&
        echo "${*:2}" >"$tools/conda/$1/wanted"
}

for group in "$@"; do
    case $group in
        zig)
            python_package ziglang==0.15.2
            python_package cargo-zigbuild==0.24.0
            ;;
        rust-src)
            version=$(rustc --version | cut -d' ' -f2)
            if ! conda_packages rust "rust=$version" "rust-src=$version"; then
                echo "rustup can't add the target, nor can micromamba fetch Rust $version's source. Install either." >&2
                exit 1
            fi
            ;;
        web)
            # Vite needs this feature, which came with Node.js 20.19 and 22.12. Debian 12's is older.
            if ! node --eval 'process.exit(process.features.require_module ? 0 : 1)' 2>/dev/null; then
                python_package nodeenv==1.9.1
                echo "Installing Node.js from nodejs.org, in $tools/node"
                "$tools/python/bin/nodeenv" --node=lts --force "$tools/node"
            fi
            ;;
        test) python_package libretro.py==0.6.0 ;;
        lint)
            python_package ruff==0.14.0
            if ! conda_packages lint "cargo-deny=$deny" actionlint=1.7.12; then
                if ! command -v actionlint >/dev/null; then
                    echo "Linting needs micromamba, or else actionlint, which lints the release workflow. Install either." >&2
                    exit 1
                fi
                if ! command -v cargo-deny >/dev/null; then
                    echo "Installing cargo-deny with cargo"
                    cargo install --locked "cargo-deny@$deny"
                fi
            fi
            ;;
        fuzz)
            if ! command -v cargo-fuzz >/dev/null; then
                echo "Installing cargo-fuzz with cargo"
                cargo install --locked cargo-fuzz
            fi
            ;;
    esac
done

#!/usr/bin/env bash
# `need.sh GROUP...` installs what those groups of tasks lack, and says so first.
set -euo pipefail

tools=${CARGO_TARGET_DIR:-target}
packages=()
for group in "$@"; do
    case $group in
        build) packages+=(gcc g++ libc6-dev ca-certificates curl cmake pkg-config libasound2-dev) ;;
        play) packages+=(retroarch xvfb xdotool imagemagick libgl1-mesa-dri) ;;
        test) packages+=(cc65 efp libretro-nestopia iproute2 nftables util-linux python3-venv zip espeak-ng pulseaudio pulseaudio-utils libasound2-plugins) ;;
        relay) packages+=(openssl) ;;
        lint) packages+=(shellcheck python3-venv) ;;
    esac
done

if command -v dpkg-query >/dev/null; then
    missing=()
    for package in "${packages[@]}"; do
        dpkg-query --show --showformat '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    if ((${#missing[@]})); then
        echo "Installing with apt: ${missing[*]}"
        as_root=(env DEBIAN_FRONTEND=noninteractive)
        ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
    fi
elif [[ $* != build ]]; then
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

for group in "$@"; do
    case $group in
        test) python_package libretro.py==0.6.0 ;;
        lint) python_package ruff==0.14.0 ;;
        fuzz)
            if ! command -v cargo-fuzz >/dev/null; then
                echo "Installing cargo-fuzz with cargo"
                cargo install --locked cargo-fuzz
            fi
            ;;
    esac
done

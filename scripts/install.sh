#!/usr/bin/env bash
# Puts the core, its info file and an override where this user's RetroArch looks. RETROARCH_DIR names the folder that
# has retroarch.cfg, if it is not one of the usual ones.
set -euo pipefail

home=${RETROARCH_DIR:-}
usual=${XDG_CONFIG_HOME:-$HOME/.config}/retroarch
for folder in "$usual" "$HOME/.var/app/org.libretro.RetroArch/config/retroarch" \
    "$HOME/snap/retroarch/current/.config/retroarch" "$HOME/Library/Application Support/RetroArch/config"; do
    [[ -n $home || ! -f $folder/retroarch.cfg ]] || home=$folder
done
home=${home:-$usual}

# A new user's RetroArch starts from the system's config.
config=$home/retroarch.cfg
[[ -f $config ]] || config=/etc/retroarch.cfg

# `setting KEY DEFAULT`
setting() {
    local value
    value=$(tr -d '\r' <"$config" 2>/dev/null | sed -n "s/^ *$1 *= *\"\{0,1\}\([^\"]*\).*/\1/p" | head -n 1 || true)
    value=${value/#\~/$HOME}
    value=${value/#:/$home}
    [[ -n $value && $value != default ]] || value=$2
    echo "$value"
}

# `put FILE FOLDER`. Debian's folders belong to root.
put() {
    local as_root=()
    if ! mkdir -p "$2" 2>/dev/null || [[ ! -w $2 ]]; then
        echo "$2 belongs to root, so this uses sudo."
        as_root=(sudo)
    fi
    "${as_root[@]}" mkdir -p "$2"
    "${as_root[@]}" install -m 644 "$1" "$2/"
    echo "Installed $2/$(basename "$1")"
}

cores=$(setting libretro_directory "$home/cores")
put "${CORE:-contra_libretro.so}" "$cores"
info=$(setting libretro_info_path "$cores")
put contra_libretro.info "$info"
# RetroArch reads no new info file while its cache is fresh, unless this file is there.
touch "$info/core_info.refresh" 2>/dev/null || true

override=$(setting rgui_config_directory "$home/config")/Contra/Contra.cfg
mkdir -p "$(dirname "$override")"
touch "$override"
for key in menu_pause_libretro pause_nonactive; do
    if ! grep -q "^ *$key *=" "$override"; then
        [[ -z $(tail -c 1 "$override") ]] || echo >>"$override"
        echo "$key = \"false\"" >>"$override"
    fi
done
echo "With $override, the menu and a lost focus don't pause this core."

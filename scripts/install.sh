#!/usr/bin/env bash
# Puts both cores, their info files and overrides where each of this user's RetroArchs looks. With --uninstall, takes them
# away. RETROARCH_DIR names the folder that has retroarch.cfg, if it is not one of the usual ones.
set -euo pipefail

case $* in
    '') task=install ;;
    --uninstall) task=uninstall ;;
    *) echo "Usage: $0 [--uninstall]" >&2 && exit 2 ;;
esac

# In an archive the files are beside this script, and in a checkout above it.
here=$(dirname "$0")
files=$here
[[ -f $files/contra_libretro.info ]] || files=$here/..
[[ $(uname) == Darwin ]] && ending=dylib || ending=so
core=${CORE:-$files/contra_libretro.$ending}
link=${LINK_CORE:-$files/contra_link_libretro.$ending}

native=${XDG_CONFIG_HOME:-$HOME/.config}/retroarch
flatpak=org.libretro.RetroArch

# One a line. A RetroArch that has never been started has no config yet.
config_folders() {
    [[ ! -f $native/retroarch.cfg ]] && ! command -v retroarch >/dev/null || echo "$native"
    for sign in "$HOME/.var/app" "${XDG_DATA_HOME:-$HOME/.local/share}/flatpak/app" /var/lib/flatpak/app; do
        if [[ -d $sign/$flatpak ]]; then
            echo "$HOME/.var/app/$flatpak/config/retroarch"
            break
        fi
    done
    for folder in "$HOME/snap/retroarch/current/.config/retroarch" "$HOME/Library/Application Support/RetroArch/config"; do
        [[ ! -f $folder/retroarch.cfg ]] || echo "$folder"
    done
}

# `setting KEY DEFAULT`
setting() {
    local value
    value=$(tr -d '\r' 2>/dev/null <"$config" | sed -n "s/^ *$1 *= *\"\{0,1\}\([^\"]*\).*/\1/p" | head -n 1 || true)
    value=${value/#\~/$HOME}
    value=${value/#:/$home}
    [[ -n $value && $value != default ]] || value=$2
    echo "${value%/}"
}

# `change FOLDER COMMAND...`. Debian's folders belong to root.
change() {
    if mkdir -p "$1" 2>/dev/null && [[ -w $1 ]]; then
        "${@:2}"
    else
        echo "$1 belongs to root, so this uses sudo."
        sudo mkdir -p "$1"
        sudo "${@:2}"
    fi
}

# `install_file FILE FOLDER`
install_file() {
    change "$2" install -m 644 "$1" "$2/"
    echo "Installed $2/$(basename "$1")"
}

uninstall_file() {
    local file
    file=$2/$(basename "$1")
    [[ -e $file ]] || return 0
    change "$2" rm "$file"
    echo "Removed $file"
}

# Whether the file is as this version or the first one shipped it. The first also kept the menu from pausing.
is_ours() {
    [[ -f $1 ]] || return 1
    local text
    text=$(tr -d '\r' <"$1")
    [[ $text == "$(<"$here/Contra.cfg")" || $text == $'menu_pause_libretro = "false"\npause_nonactive = "false"' ]]
}

# The user's own settings stay.
install_override() {
    mkdir -p "$(dirname "$1")"
    if [[ ! -s $1 ]] || is_ours "$1"; then
        cat "$here/Contra.cfg" >"$1"
    elif ! grep -q '^ *pause_nonactive *=' "$1"; then
        [[ -z $(tail -c 1 "$1") ]] || echo >>"$1"
        cat "$here/Contra.cfg" >>"$1"
    else
        echo "Kept $1, which has settings of your own."
        return
    fi
    echo "With $1, switching windows doesn't pause this core."
}

uninstall_override() {
    if is_ours "$1"; then
        uninstall_file "$1" "$(dirname "$1")"
        rmdir "$(dirname "$1")" 2>/dev/null || true
    elif [[ -f $1 ]]; then
        echo "Kept $1, which has settings of your own."
    fi
}

# `do_core NAME LIBRARY INFO_FILE` installs or uninstalls one core.
do_core() {
    "${task}_file" "$2" "$cores"
    "${task}_file" "$files/$3" "$info"
    "${task}_override" "$overrides/$1/$1.cfg"
    # macOS loads no library that came through a browser while it has this mark.
    [[ $ending != dylib ]] || xattr -d com.apple.quarantine "$cores/$(basename "$2")" 2>/dev/null || true
}

homes=${RETROARCH_DIR:-$(config_folders)}
if [[ -z $homes ]]; then
    echo "No RetroArch found. Start it once, or set RETROARCH_DIR to the folder that has its retroarch.cfg." >&2
    exit 1
fi

while read -r home <&3; do
    config=$home/retroarch.cfg
    # A new user's RetroArch starts from the system's config.
    [[ -f $config || $home != "$native" ]] || config=/etc/retroarch.cfg
    cores=$(setting libretro_directory "$home/cores")
    [[ $home == */$flatpak/* ]] && info=/app/share/libretro/info || info=$cores
    info=$(setting libretro_info_path "$info")
    advice=
    if [[ $info == /app/* ]]; then
        info=$home/info
        advice="The Flatpak's own info folder is read-only. For save states, set Settings > Directory > Core Info to $info, then run Online Updater > Update Core Info Files."
    fi

    overrides=$(setting rgui_config_directory "$home/config")
    do_core Contra "$core" contra_libretro.info
    if [[ -f $link || $task == uninstall ]]; then
        do_core "Contra Link" "$link" contra_link_libretro.info
    else
        echo "Contra Link is not built, so it is left out. \`make link\` builds it."
    fi
    if [[ $task == install ]]; then
        # RetroArch reads no new info file while its cache is fresh, unless this file is there.
        [[ ! -f $info/core_info.cache ]] || touch "$info/core_info.refresh" 2>/dev/null || true
        [[ -z $advice ]] || echo "$advice"
    fi
done 3<<<"$homes"

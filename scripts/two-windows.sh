# shellcheck shell=bash
# Sourced by the scripts that open a host's and a guest's RetroArch on loopback. With no display it makes one, and sets
# `scripted`. Beforehand, `netplay` may replace each window's role, and `more_settings` add to its config.

core=$(realpath "${CORE:-contra_libretro.so}")
work=$(mktemp -d)
port=$((20000 + RANDOM % 10000))
code=(D E M 0 2 P A D)
players=()
display=()
finish() {
    kill "${players[@]}" 2>/dev/null || true
    ((${#players[@]} == 0)) || wait "${players[@]}" 2>/dev/null || true
    kill "${display[@]}" 2>/dev/null || true
    rm -rf "$work"
}
trap finish EXIT

# `await WHAT COMMAND...`
await() {
    for _ in {1..300}; do
        "${@:2}" && return
        sleep 0.1
    done
    echo "Gave up waiting for $1." >&2
    tail -n 20 "$work"/*/log >&2
    exit 1
}

scripted=
if [[ -z ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
    scripted=yes
    Xvfb -displayfd 3 -nolisten tcp -screen 0 1200x448x24 3>"$work/display" 2>/dev/null &
    display=($!)
    await "a virtual display" test -s "$work/display"
    DISPLAY=:$(<"$work/display")
    export DISPLAY
fi

# `start ROLE NAME BIND UP LEFT DOWN RIGHT A B START SELECT`
start() {
    local home=$work/$1 place=0 symbol button
    mkdir -p "$home"
    cp contra_libretro.info "$home/"
    printf 'bind = "%s"\nhost_address = "127.0.0.1:%s"\n' "$3" "$port" >"$home/contra.toml"
    {
        echo "contra_netplay = \"${netplay:-$1}\""
        echo 'contra_overlay = "on"'
        for symbol in "${code[@]}"; do echo "contra_room_$((++place)) = \"$symbol\""; done
    } >"$home/core.opt"
    {
        echo "${more_settings:-}"
        cat scripts/retroarch.cfg
        printf '%s = "%s"\n' netplay_nickname "$2" core_options_path "$home/core.opt" video_driver gl \
            system_directory "$home" savefile_directory "$home" savestate_directory "$home" \
            libretro_directory "$(dirname "$core")" libretro_info_path "$home" video_fullscreen false \
            video_scale 2 video_font_size 14
        [[ -z $scripted ]] || printf '%s = "%s"\n' audio_driver null input_driver x input_joypad_driver null
        [[ $1 == host ]] || echo 'audio_mute_enable = "true"'
        shift 3
        for button in up left down right a b start select; do
            echo "input_player1_$button = \"$1\""
            shift
        done
    } >"$home/retroarch.cfg"
    DBUS_FATAL_WARNINGS=0 XDG_CONFIG_HOME=$home retroarch --verbose --config "$home/retroarch.cfg" --libretro "$core" \
        >"$home/log" 2>&1 </dev/null &
    players+=($!)
}

window() { xdotool search --onlyvisible --pid "${players[$1]}" | tail -n 1; }

# `press PLAYER SECONDS KEY...`
press() {
    xdotool windowfocus --sync "$(window "$1")"
    xdotool keydown "${@:3}" sleep "$2" keyup "${@:3}"
}

start host Host "127.0.0.1:$port" w a s d c v num1 num2
start join Guest 127.0.0.1 up left down right period comma enter rshift
for role in host join; do await "the $role window" grep -qs "Contra. Loaded" "$work/$role/log"; done

side_by_side() {
    # Wayland lets no program place a window, and the player can.
    xdotool windowmove "$(window 0)" 0 0 windowmove "$(window 1)" 614 0 2>/dev/null || true
}

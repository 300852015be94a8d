#!/usr/bin/env bash
# Works the room screen in two RetroArch windows on a virtual display, and leaves its pictures in docs/.
set -euo pipefail

unset DISPLAY WAYLAND_DISPLAY
netplay=off more_settings='video_font_enable = "false"'
# shellcheck source=scripts/two-windows.sh
source scripts/two-windows.sh
for role in host join; do await "the $role screen" grep -qs "Room screen" "$work/$role/log"; done
side_by_side

# `tap PLAYER KEY...`
tap() {
    for key in "${@:2}"; do
        press "$1" 0.12 "$key"
        sleep 0.12
    done
}

# `photograph PLAYER NAME`
photograph() {
    sleep 0.5
    import -window "$(window "$1")" -strip "PNG8:docs/screen-$2.png"
}

photograph 0 front
tap 0 c
tap 1 Down period
symbols=0123456789ABCDEFGHJKMNPQRSTVWXYZ
at=0
for place in "${!code[@]}"; do
    before=${symbols%%"${code[place]}"*}
    while ((at % 8 != ${#before} % 8)); do tap 1 Right && at=$((at / 8 * 8 + (at + 1) % 8)); done
    while ((at != ${#before})); do tap 1 Down && at=$(((at + 8) % 32)); done
    ((place != 5)) || photograph 1 join
    tap 1 period
done
tap 1 period
await "the guest to join" grep -qs "You joined" "$work/join/log"
tap 1 period Down period Down period
await "the guest's line" grep -qs "Again?" "$work/host/log"
photograph 0 room
tap 0 s s s c
photograph 0 seats

#!/usr/bin/env bash
# Two RetroArch windows in a match on loopback. With no display, it plays by script and leaves a screenshot.
set -euo pipefail

screenshot=${SCREENSHOT:-demo.png}
# shellcheck source=scripts/two-windows.sh
source scripts/two-windows.sh
await "the guest to join" grep -qs "You joined" "$work/join/log"
side_by_side

if [[ -z $scripted ]]; then
    echo "Host: W A S D to steer and C to dash. Guest: the arrows and the full stop."
    echo "Keys go to the window that has the focus. Close either window to end the demo."
    wait -n "${players[@]}" || true
    exit
fi

press 0 1 d
press 1 0.3 Up
press 0 0.2 w
# A ship that a mine has hit blinks for a second.
sleep 1.3
import -window root "$screenshot"
if grep -i desync "$work"/*/log; then exit 1; fi
echo "There is no display, so the match was played by script. The screenshot is $screenshot."

#!/usr/bin/env bash
# `dist.sh TARGET NAME` builds both cores for other people's machines, checks them, and packs them into dist/. NAME is
# the NES core's file.
set -euo pipefail

export CONTRA_TARGET=$1
folder=${CARGO_TARGET_DIR:-target}/dist/$1
export CORE=$folder/$2
link=$folder/${2/contra/contra_link}
mkdir -p "$folder"

# A profile fits only the target that made it, and the training is a Linux program.
if [[ $1 == *-linux-gnu* && $1 == "$(rustc -vV | sed -n 's/^host: //p')" ]]; then
    scripts/need.sh build test
    scripts/pgo.sh
else
    echo "This machine can't train a core for $1, so it is built without a profile."
    scripts/build.sh "$CORE"
fi
scripts/build.sh "$link" contra-link
for core in "$CORE" "$link"; do
    if [[ $1 == *-apple-* ]]; then codesign --verify "$core"; else scripts/library.sh check "$core"; fi
done
scripts/package.sh "$1" "$CORE" "$link" dist

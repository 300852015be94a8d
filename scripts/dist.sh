#!/usr/bin/env bash
# `dist.sh TARGET NAME` builds the core for other people's machines, checks it, and packs it into dist/.
set -euo pipefail

export CONTRA_TARGET=$1
folder=${CARGO_TARGET_DIR:-target}/dist/$1
export CORE=$folder/$2
mkdir -p "$folder"

# A profile fits only the target that made it, and the training is a Linux program.
if [[ $1 == *-linux-gnu* && $1 == "$(rustc -vV | sed -n 's/^host: //p')" ]]; then
    scripts/need.sh build test
    scripts/pgo.sh
else
    echo "This machine can't train a core for $1, so it is built without a profile."
    scripts/build.sh "$CORE"
fi
if [[ $1 == *-apple-* ]]; then codesign --verify "$CORE"; else scripts/library.sh check "$CORE"; fi
scripts/package.sh "$1" "$CORE" dist

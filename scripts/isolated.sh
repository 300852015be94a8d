#!/usr/bin/env bash
# `isolated.sh cargo ARGUMENTS...` lets cargo build as usual, and runs what it built in new namespaces. There it can
# lay out networks of its own and reach no other, and nothing that it starts outlives it.
set -euo pipefail

if [[ $1 == cargo ]]; then
    target=$(rustc -vV | sed -n 's/^host: //p' | tr 'a-z-' 'A-Z_')
    exec env "CARGO_TARGET_${target}_RUNNER=$(realpath "$0")" "$@"
fi

isolate=(unshare --net --mount --pid --fork --kill-child --mount-proc)
if ((EUID != 0)); then
    if "${isolate[@]}" --map-root-user true 2>/dev/null; then
        isolate+=(--map-root-user)
    else
        echo "This system lets only root make namespaces, so this uses sudo."
        isolate=(sudo --preserve-env "${isolate[@]}")
    fi
fi
# Named namespaces live in /run. No name is looked up beyond them, since they have no route out.
exec "${isolate[@]}" env CONTRA_ISOLATED=1 "PATH=$PATH:/usr/sbin:/sbin" \
    sh -c 'mount -t tmpfs tmpfs /run && ip link set lo up && timeout 3h "$@"' sh "$@"

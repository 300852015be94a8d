#!/usr/bin/env bash
# Runs the README's two commands on a clone of the last commit, in a new Debian root that has only Rust, git and make.
# SUITE and MIRROR are debootstrap's. The root is left in the target folder, to look into.
set -euo pipefail

root=$(realpath -m "${CARGO_TARGET_DIR:-target}/fresh")
as_root=()
((EUID == 0)) || as_root=(sudo)

# The script runs again for this part, in mount and process namespaces that take everything with them when it ends.
if [[ ${1:-} == enter ]]; then
    mount --bind "$2" "$2"
    cd "$2"
    mount --bind --read-only "$3" opt/rust
    mount --rbind /dev dev
    mount --rbind /sys sys
    mount --types proc proc proc
    # In a chroot, the tests could make no namespaces of their own.
    pivot_root . mnt
    umount --lazy /mnt
    exec env --ignore-environment HOME=/root PATH=/opt/rust/bin:/usr/sbin:/usr/bin \
        bash -ec 'cd /root/contra; make demo; test -s demo.png; make test'
fi

"${as_root[@]}" rm -rf --one-file-system "$root"
"${as_root[@]}" debootstrap --variant=minbase --include=git,make "${SUITE:-bookworm}" "$root" ${MIRROR:+"$MIRROR"}
"${as_root[@]}" mkdir -p "$root/opt/rust" "$root/usr/local/share/ca-certificates"
git bundle create --quiet "$root.bundle" HEAD
"${as_root[@]}" git -c advice.detachedHead=false clone --quiet "$root.bundle" "$root/root/contra"
# It reaches the network as this machine does.
for file in /etc/hosts /etc/resolv.conf /usr/local/share/ca-certificates/*; do
    [[ ! -e $file ]] || "${as_root[@]}" cp --recursive --dereference "$file" "$root$file"
done
"${as_root[@]}" unshare --mount --pid --fork --kill-child "$0" enter "$root" "$(rustc --print sysroot)"
echo "In a fresh root, make demo and make test both passed."

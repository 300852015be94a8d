#!/usr/bin/env bash
# Runs every test that needs no release build. Most play in real time, so only as many run at once as this machine can
# keep up with, unless RUST_TEST_THREADS says otherwise.
set -euo pipefail

built=${CARGO_TARGET_DIR:-target}/debug
tests=(cargo test --locked --workspace)
"${tests[@]}" --no-run
export RUST_TEST_THREADS=${RUST_TEST_THREADS:-}
[[ $RUST_TEST_THREADS ]] || RUST_TEST_THREADS=$("$built/contra-lab" test-threads "$built/deps/libcontra_libretro.so")
echo "Running $RUST_TEST_THREADS at a time"

# These measure a link or a time, so they run one by one, and the others meanwhile get only the spare processor time.
(
    scripts/isolated.sh "${tests[@]}" --test system -- --test-threads 1 feel::
    "${tests[@]}" --test core -- --test-threads 1 survival::
) &
measuring=$!
status=0
nice -n 19 "${tests[@]}" -- --skip survival:: || status=$?
wait "$measuring"
((status == 0))
# The time that a host with UDP blocked takes to resume needs an idle computer, so `make gate` checks it.
scripts/isolated.sh "${tests[@]}" --test system -- --skip feel:: --skip browser_ --skip from_a_clone --skip a_host_with_udp_blocked
# Two browsers keep a small computer busy.
scripts/isolated.sh "${tests[@]}" --test system -- --test-threads 1 browser_

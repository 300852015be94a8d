#!/usr/bin/env bash
# `fuzz.sh SECONDS` runs each fuzz target for that long. The code under test has no unsafe, so it needs no sanitizer, and
# so no nightly Rust. It is built as it ships, without overflow checks, since the engine relies on wrapping.
set -euo pipefail

for target in wire state; do
    cargo fuzz run --sanitizer none --release "$target" -- \
        -max_total_time="$1" -timeout=5 -malloc_limit_mb=64 -print_final_stats=1 -verbosity=0
done

#!/usr/bin/env bash
# Shows that the oracle's tests catch bugs in the fast path. It plants one bug at a time in a copy of the source, and fails
# if a bug no longer fits the code, doesn't compile, or passes every test.
set -euo pipefail

# Four fields for each bug: what is wrong, its file in machine/nes/src/fast, the right code, and the wrong code.
bugs=(
    "A comparison of equal bytes clears the carry" cpu/registers.rs
    "self.carry = register >= value" "self.carry = register > value"

    "A branch to another page takes no extra cycle" cpu/instructions.rs
    "3 + Cycles::from(target >> 8 != next >> 8)" "3"

    "An idle loop is skipped past a change of the PPU's status" cpu/idle_loop.rs
    "self.cycle_limit.min(self.memory.status_limit)" "self.cycle_limit"

    "OAM DMA waits for an odd cycle instead of an even one" oam_dma.rs
    "bus.cpu.cycle.wrapping_add(1) % 2" "bus.cpu.cycle % 2"

    "A sprite 0 hit is forecast a tile too late" ppu/status.rs
    "line_0 + line + 1, sprite.x + 1" "line_0 + line + 1, sprite.x + 9"

    "The search for a ninth sprite looks a line too far" ppu/sprite_evaluation.rs
    ".into()) < index.height" ".into()) <= index.height"

    "Scrolling never crosses into the other nametable" ppu/background.rs
    "{ Scroll::NT_X_MASK } else" "{ 0 } else"

    "The MMC3's IRQ is expected a line too late" board/irq.rs
    "mmc3_counts_to_irq(mmc3) - 1" "mmc3_counts_to_irq(mmc3)"

    "The APU's frame IRQ is expected as if the APU had caught up" apu.rs
    "counter.cycle + cycles_behind(apu) + 1" "counter.cycle + 1"

    "On PAL and Dendy, a write is timed like a read" clock.rs
    "{ self.ticks_before_write } else" "{ self.ticks_before_read } else"

    "Sprites are drawn in a hidden left column" ppu/draw.rs
    "slots_at.set(0, 0)" "slots_at.set(0, slots_at.get(0))"
)

# A build folder of its own, so that no other target can pick up a planted bug.
CARGO_TARGET_DIR="$(realpath -m "${CARGO_TARGET_DIR:-target}")/planted-bugs"
export CARGO_TARGET_DIR
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R Cargo.toml Cargo.lock core info machine netplay player tests "$copy"
cd "$copy"

cargo_test() {
    cargo test --locked --quiet --config profile.dev.package.contra-nes.incremental=true \
        --package contra-nes --lib "$@"
}

# Prints the first test that fails, if any does. The rest are not run.
first_failure() {
    local test
    for test in $tests; do
        if ! cargo_test -- --exact "$test" >test.log 2>&1; then
            echo "$test"
            return
        fi
    done
}

# Without this, a test that always fails would seem to catch every bug.
cargo_test oracle
tests=$(cargo_test -- --list oracle | sed -n 's/: test$//p')

status=0
for ((at = 0; at < ${#bugs[@]}; at += 4)); do
    bug=${bugs[at]}
    file=machine/nes/src/fast/${bugs[at + 1]}
    right=${bugs[at + 2]}
    wrong=${bugs[at + 3]}
    if [ "$(grep -cF -- "$right" "$file")" != 1 ]; then
        echo "DOESN'T FIT: $bug. $file must have \"$right\" on exactly one line."
        status=1
        continue
    fi
    original=$(<"$file")
    printf '%s\n' "${original/"$right"/"$wrong"}" >"$file"
    if ! cargo_test --no-run >build.log 2>&1; then
        cat build.log
        echo "DOESN'T COMPILE: $bug."
        status=1
    elif failure=$(first_failure) && [ -n "$failure" ]; then
        echo "Caught: $bug, by ${failure##*::}."
    else
        echo "SURVIVED: $bug."
        status=1
    fi
    printf '%s\n' "$original" >"$file"
done
exit "$status"

# `make` builds the core. The README lists the other targets.

ifeq ($(OS),Windows_NT)
BUILT := contra_libretro.dll
else ifeq ($(shell uname),Darwin)
BUILT := libcontra_libretro.dylib
else
BUILT := libcontra_libretro.so
endif
export CORE := $(BUILT:lib%=%)
export PATH := $(HOME)/.cargo/bin:$(PATH)
export CARGO_TARGET_DIR ?= target
LAB := cargo run --locked --quiet --bin contra-lab --

# It is built from the sources that Cargo.lock pins, with the features that the tests ask for.
BUILD_RELAY := cargo build --locked --package contra-tests --package iroh-relay --bin iroh-relay

.PHONY: core demo screenshots install relay test lint pgo bench gate fuzz games test-roms explain generate game

# The copy is renamed into place, since overwriting a library crashes a frontend that has it open.
core:
	@scripts/need.sh build
	cargo rustc --locked --release --package contra-core --lib --crate-type cdylib
	cp "$(CARGO_TARGET_DIR)/release/$(BUILT)" $(CORE).new && mv $(CORE).new $(CORE)

demo:
	@scripts/need.sh build play
	@$(MAKE) --no-print-directory core
	scripts/demo.sh

screenshots: core
	@scripts/need.sh play
	scripts/screenshots.sh

install: core
	scripts/install.sh

relay:
	@scripts/need.sh build relay
	$(BUILD_RELAY)
	@scripts/relay.sh "$(CARGO_TARGET_DIR)/debug/iroh-relay" "$(or $(ADDRESS),$(error Name this machine as players reach it: make relay ADDRESS=...))"

# The tests of feel measure their link, so they run alone.
test:
	@scripts/need.sh build play relay test
	cargo test --locked --workspace
	$(BUILD_RELAY)
	scripts/isolated.sh cargo test --locked --workspace --test system -- --test-threads 1 feel::
	scripts/isolated.sh cargo test --locked --workspace --test system -- --test-threads 2 --skip feel::

lint:
	@scripts/need.sh build lint
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --locked --workspace --all-targets --test system -- --deny warnings
	cargo clippy --locked --manifest-path fuzz/Cargo.toml -- --deny warnings
	cargo clippy --locked --package contra-core --no-default-features -- --deny warnings
	shellcheck .ci/run scripts/*.sh
	"$(CARGO_TARGET_DIR)/python/bin/ruff" check --no-cache tests
	"$(CARGO_TARGET_DIR)/python/bin/ruff" format --no-cache --check --line-length 120 tests

pgo:
	@scripts/need.sh build test
	scripts/pgo.sh

bench: core
	@scripts/need.sh relay test
	$(BUILD_RELAY)
	scripts/isolated.sh $(LAB) bench $(CORE) $(GAMES)

gate: core
	@scripts/need.sh test
	scripts/isolated.sh $(LAB) gate $(CORE)

games: core
	$(LAB) games $(CORE) "$(or $(DIR),$(error Name a folder of games: make games DIR=...))"

test-roms: core
	$(LAB) test-roms $(CORE) "$(or $(DIR),$(error Name a copy of nes-test-roms: make test-roms DIR=...))"

fuzz:
	@scripts/need.sh build fuzz
	scripts/fuzz.sh $(or $(SECONDS),60)

explain:
	@cargo run --locked --quiet --bin contra-explain -- "$(or $(BUNDLE),$(error Name a desync bundle: make explain BUNDLE=...))"

generate:
	cargo run --locked --quiet --bin contra-generate

game:
	@scripts/need.sh test
	mkdir -p "$(CARGO_TARGET_DIR)"
	ca65 core/game/star-scramble.s -o "$(CARGO_TARGET_DIR)/star-scramble.o"
	ld65 -C core/game/nrom.cfg "$(CARGO_TARGET_DIR)/star-scramble.o" -o core/game/star-scramble.nes

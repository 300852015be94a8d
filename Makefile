# `make` builds the core. docs/development.md lists the other targets.

export PATH := $(HOME)/.cargo/bin:$(PATH)

# `platform` and `ARCH` are libretro's names. With neither, or with this machine's, cargo builds as it does by default.
TARGET = $(or $(shell scripts/platform.sh "$(platform)" "$(ARCH)"),$(error Nothing was built))
ifneq ($(platform),)
export CONTRA_TARGET := $(filter-out $(shell scripts/platform.sh 2>/dev/null),$(TARGET))
endif
SYSTEM := $(or $(CONTRA_TARGET),$(OS)$(shell uname))
ifneq ($(findstring indows,$(SYSTEM)),)
ENDING := .dll
else ifneq ($(findstring arwin,$(SYSTEM)),)
ENDING := .dylib
else ifneq ($(findstring android,$(SYSTEM)),)
ENDING := _android.so
else
ENDING := .so
endif
export CORE := contra_libretro$(ENDING)
export LINK_CORE := contra_link_libretro$(ENDING)
export CARGO_TARGET_DIR ?= target
# scripts/need.sh puts Node.js here if the system has none that is new enough.
PATH := $(abspath $(CARGO_TARGET_DIR))/node/bin:$(PATH)
LAB := cargo run --locked --quiet --bin contra-lab --

# It is built from the sources that Cargo.lock pins, with the features that the tests ask for.
BUILD_RELAY := cargo build --locked --package contra-tests --package iroh-relay --bin iroh-relay

.PHONY: core link web web-demo clean demo screenshots install uninstall dist relay test test-packages test-platforms test-fresh lint
.PHONY: pgo bench gate fuzz games test-roms compare planted-bugs explain generate game

core:
	scripts/build.sh $(CORE)

link:
	scripts/build.sh $(LINK_CORE) contra-link

web:
	scripts/web.sh site

clean:
	cargo clean
	rm -rf web/generated web/node_modules dist
	rm -f $(foreach core,contra contra_link,$(addprefix $(core)_libretro,.so .dll .dylib _android.so))

demo:
	@scripts/need.sh build play
	@$(MAKE) --no-print-directory core
	scripts/demo.sh

web-demo: web
	@scripts/need.sh relay chromium
	$(BUILD_RELAY)
	node web/tools/demo.js "$(CARGO_TARGET_DIR)/debug/iroh-relay" "$(or $(SCREENSHOT),demo.png)"

screenshots: core
	@scripts/need.sh play
	scripts/screenshots.sh

# With PREFIX or DESTDIR it is for every user, and otherwise for this one. Under sudo, root may have no Rust, so the
# cores that are already built are installed as they are.
install: $(if $(and $(SUDO_USER),$(wildcard $(CORE))),,core link)
	$(if $(PREFIX)$(DESTDIR),scripts/prefix.sh install,scripts/install.sh)

uninstall:
	$(if $(PREFIX)$(DESTDIR),scripts/prefix.sh uninstall,scripts/install.sh --uninstall)

dist:
	@scripts/need.sh dist
	scripts/dist.sh $(TARGET) $(CORE)

relay:
	@scripts/need.sh build relay
	$(BUILD_RELAY)
	@scripts/relay.sh "$(CARGO_TARGET_DIR)/debug/iroh-relay" "$(or $(ADDRESS),$(error Name this machine as players reach it: make relay ADDRESS=...))"

test: web
	@scripts/need.sh build play relay test dist browsers
	$(BUILD_RELAY)
	scripts/test.sh

# The rest take release builds, which are too slow for `make test`.
test-packages: dist
	@scripts/need.sh play
	CONTRA_DIST="$(CURDIR)/dist" scripts/isolated.sh cargo test --locked --workspace --test system -- --test-threads 1 packages::

test-platforms:
	@scripts/need.sh build test dist emulators mingw
	scripts/platforms.sh $(GAMES)

test-fresh:
	@scripts/need.sh debootstrap
	scripts/fresh.sh

lint: export PATH := $(PATH):$(abspath $(CARGO_TARGET_DIR))/conda/lint/bin
lint:
	@scripts/need.sh build lint
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --locked --workspace --all-targets --test system --test platforms -- --deny warnings
	cargo clippy --locked --manifest-path fuzz/Cargo.toml -- --deny warnings
	cargo clippy --locked --package contra-core --no-default-features -- --deny warnings
	cargo fmt --manifest-path web/bindgen/Cargo.toml --check
	scripts/web.sh lint
	cargo deny --locked check --hide-inclusion-graph licenses sources bans
	scripts/advisories.sh
	actionlint
	shellcheck .ci/run scripts/*.sh
	"$(CARGO_TARGET_DIR)/python/bin/ruff" check --no-cache tests
	"$(CARGO_TARGET_DIR)/python/bin/ruff" format --no-cache --check --line-length 120 tests

pgo:
	@scripts/need.sh build test
	scripts/pgo.sh

bench: core link web
	@scripts/need.sh relay play test browsers non-free
	$(BUILD_RELAY)
	scripts/isolated.sh $(LAB) bench $(CORE) $(GAMES)
	scripts/isolated.sh $(LAB) library-cost $(CORE)
	scripts/isolated.sh $(LAB) link-bench $(LINK_CORE) $(LINK_GAMES)

gate: core link web
	@scripts/need.sh test browsers non-free
	scripts/isolated.sh cargo test --locked --workspace --test system -- --nocapture a_host_with_udp_blocked
	scripts/isolated.sh $(LAB) gate $(CORE)
	scripts/isolated.sh $(LAB) link-gate $(LINK_CORE) $(LINK_GAMES)

games: core
	$(LAB) games $(CORE) "$(or $(DIR),$(error Name a folder of games: make games DIR=...))"

test-roms: core
	$(LAB) test-roms $(CORE) "$(or $(DIR),$(error Name a copy of nes-test-roms: make test-roms DIR=...))"

compare: core
	for core in $(CORE) "$(or $(OTHER),$(error Name another core: make compare OTHER=... DIR=...))"; do \
		$(LAB) compare "$$core" "$(or $(DIR),$(error Name a copy of nes-test-roms: make compare OTHER=... DIR=...))" || exit; \
	done

planted-bugs:
	@scripts/need.sh build
	scripts/planted-bugs.sh

fuzz:
	@scripts/need.sh build fuzz
	scripts/fuzz.sh $(or $(SECONDS),60)

explain:
	@cargo run --locked --quiet --bin contra-explain -- "$(or $(BUNDLE),$(error Name the folder of a desync report: make explain BUNDLE=...))"

generate:
	cargo run --locked --quiet --bin contra-generate

game:
	@scripts/need.sh test
	mkdir -p "$(CARGO_TARGET_DIR)"
	ca65 machine/nes/game/star-scramble.s -o "$(CARGO_TARGET_DIR)/star-scramble.o"
	ld65 -C machine/nes/game/nrom.cfg "$(CARGO_TARGET_DIR)/star-scramble.o" -o machine/nes/game/star-scramble.nes

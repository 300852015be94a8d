# The recipe for libretro's build farm, which fills RetroArch's Online Updater. It runs only on git.libretro.com.

include:
  - project: libretro-infrastructure/ci-templates
    file:
      - /rust-apple.yml
      - /rust-linux-aarch64.yml
      - /rust-linux-x64.yml
      - /rust-windows-x64.yml

stages: [build-prepare, build-shared, build-static]

# A template's own script would build the whole workspace, tests included. Afterwards the template collects a library
# that has the core's bare name.
.contra:
  variables:
    CORENAME: contra
    # scripts/cross.sh says why.
    CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS: -Clink-arg=-Wl,--exclude-all-symbols
  script:
    - scripts/need.sh build
    - rustup target add "$TARGET_ARCH"
    - cargo rustc --locked --release --package contra-core --lib --crate-type cdylib --target "$TARGET_ARCH" $FEATURES
    - cp "target/$TARGET_ARCH/release/${LIBRARY/contra/contra_libretro}" "target/$TARGET_ARCH/release/$LIBRARY"

libretro-build-linux-x64:
  extends: [.libretro-rust-linux-x64-default, .contra]
  variables: { LIBRARY: libcontra.so }

# It is cross-built, with no ALSA for the target, so it has only the frontend's microphone.
libretro-build-linux-aarch64:
  extends: [.libretro-rust-linux-aarch64-default, .contra]
  variables: { LIBRARY: libcontra.so, FEATURES: --no-default-features }

libretro-build-windows-x64:
  extends: [.libretro-rust-windows-x64-default, .contra]
  variables: { LIBRARY: contra.dll }

# scripts/build.sh says why macOS has only the frontend's microphone.
libretro-build-osx-x64:
  extends: [.libretro-rust-osx-x86_64-default, .contra]
  variables: { LIBRARY: libcontra.dylib, FEATURES: --no-default-features }

libretro-build-osx-arm64:
  extends: [.libretro-rust-osx-arm64-default, .contra]
  variables: { LIBRARY: libcontra.dylib, FEATURES: --no-default-features }

#!/usr/bin/env bash
# `web.sh site` builds the site into dist/web. `web.sh lint` checks its Rust and its TypeScript.
set -euo pipefail

# All that a first visit downloads, in brotli.
max_bytes=2500000
target=wasm32-unknown-unknown
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}
module=(--locked --profile web --package contra-web)
bindgen=(--locked --quiet --manifest-path web/bindgen/Cargo.toml)

scripts/need.sh build web
[[ web/node_modules/.package-lock.json -nt web/package-lock.json ]] || npm ci --prefix web --loglevel error

# The page's types come from the module, so linting needs it too.
scripts/cross.sh $target build "${module[@]}"
cargo run "${bindgen[@]}" -- "$CARGO_TARGET_DIR/$target/web/contra_web.wasm" web/generated

if [[ $1 == lint ]]; then
    scripts/cross.sh $target clippy "${module[@]}" -- --deny warnings
    cargo clippy "${bindgen[@]}" -- --deny warnings
    exec npm run --prefix web --silent lint
fi

npm run --prefix web --silent build
bytes=$(find dist/web -type f ! -name 'licences*' -exec brotli --stdout {} \; | wc -c)
scripts/licences.sh $target contra-web | cat - dist/web/licences-page.txt >dist/web/licences.txt
rm dist/web/licences-page.txt
install -m 644 "$(rustc --print sysroot)/share/doc/rust/COPYRIGHT-library.html" dist/web/LICENSES-RUST.html
echo "The site is in dist/web. It takes $bytes bytes in brotli, and may take $max_bytes."
((bytes <= max_bytes))

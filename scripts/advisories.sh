#!/usr/bin/env bash
# Checks the dependencies against RustSec's advisories. Their database is fetched each time. Where it is out of reach, this
# says so and passes, so that the other lints can still be run with no internet.
set -euo pipefail

if failure=$(timeout 120 cargo deny --locked fetch db 2>&1); then
    cargo deny --locked check --disable-fetch --hide-inclusion-graph advisories
else
    echo "The advisories were NOT checked, since their database can't be fetched: ${failure:-no answer in 2 minutes}" >&2
fi

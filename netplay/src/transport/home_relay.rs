//! The one relay at which an endpoint waits for calls.

use iroh::{Endpoint, RelayUrl};

pub(super) fn home_of(endpoint: &Endpoint) -> Option<RelayUrl> {
    endpoint.addr().relay_urls().next().cloned()
}

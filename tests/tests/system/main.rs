//! Tests that need namespaces of their own: real networks with relays, and real frontends. `make test` runs them.

mod browser_alone;
mod browser_matches;
mod feel;
mod friends;
mod installing;
mod link;
mod mobility;
mod other_frontends;
mod packages;
mod relays;
mod retroarch;
mod retroarch_rooms;
mod routers;
mod routes;
mod set_up;

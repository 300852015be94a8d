//! Tests that need namespaces of their own: real networks with relays, and real frontends. `make test` runs them.

mod feel;
mod mobility;
mod other_frontends;
mod retroarch;
mod routes;
mod set_up;

//! A model of the transport, which keeps the contract of [`contra_netplay::room::Network`] as that does.
//!
//! `connection.rs` carries packets and messages. `host.rs` and `guest.rs` decide who is linked to whom, by the rules of the
//! transport's files of those names. There are no addresses, relays or voice.

mod connection;
mod guest;
mod host;
mod link;
mod model;
mod port;
mod presence;
mod room;
mod schedule;

pub use self::{link::Link, model::Network};
pub(crate) use self::{model::key_of, port::Port};

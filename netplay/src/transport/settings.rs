//! Which routes a transport may use.

use std::{net::SocketAddr, path::PathBuf};

use url::Url;

/// The player's choice of routes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Network {
    /// Every route: mDNS, lookup, hole punching and relays.
    Internet,
    /// mDNS, and nothing beyond the local network.
    Lan,
    /// Relays alone, so that the other player never learns this one's address.
    RelayOnly,
}

/// What a player can set beyond that. The default needs no set-up.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// Instead of the public relays.
    pub relays: Option<Vec<Url>>,
    /// Instead of the public lookup service.
    pub lookup: Option<Vec<Url>>,
    /// The address to listen on. A loopback one turns every public default off. The port is the rendezvous's.
    pub bind: Option<SocketAddr>,
    /// Where a guest looks for the room, besides any lookup.
    pub host_address: Option<SocketAddr>,
    /// A PEM file of more certificates to trust, for a relay of one's own.
    pub relay_certificate: Option<PathBuf>,
    /// Where the player's lasting key is kept. Without one, a guest who crashes can't get the seat back.
    pub identity_folder: Option<PathBuf>,
}

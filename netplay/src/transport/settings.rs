//! Who the player is, and which routes a transport may use.

use std::{fs::File, net::SocketAddr, sync::Arc};

use iroh::SecretKey;
use url::Url;

/// What a player can set beyond that. The default needs no set-up.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// Instead of the public relays.
    pub relays: Option<Vec<Url>>,
    /// Instead of the public lookup service.
    pub lookup: Option<Vec<Url>>,
    /// The address to listen on. A loopback one turns every public default off. The port is the rendezvous's.
    pub bind: Option<SocketAddr>,
    /// Where a guest looks for the room, besides any lookup.
    pub host_address: Option<SocketAddr>,
    /// More certificates to trust, as PEM, for a relay of one's own.
    pub relay_certificate: Option<String>,
    /// What the relays in `relays` ask for. No other relay is sent it.
    pub relay_token: Option<String>,
}

/// A player's lasting key, and which running copy of the core this is. Together they own a seat.
pub struct Identity {
    /// The key's secret.
    pub secret: [u8; 32],
    /// Tells apart copies that share a key.
    pub slot: u8,
    /// Whatever keeps other copies from the slot, for as long as it is in use.
    pub slot_lock: Option<File>,
}

impl Identity {
    /// One that no one has had before.
    pub fn random() -> Self {
        Self { secret: rand::random(), slot: 0, slot_lock: None }
    }

    pub(super) fn key(&self) -> SecretKey {
        SecretKey::from_bytes(&self.secret)
    }
}

/// What has to be read from files.
pub struct Setup {
    /// The routes.
    pub settings: Settings,
    /// The player.
    pub identity: Identity,
    /// Messages for the player about what was found.
    pub messages: Vec<String>,
}

/// What a [`Setup`] is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Hosting or joining a room, which takes an identity slot.
    Room,
    /// Presence, which needs only the key.
    Presence,
}

/// Reads the player's files each time that a room or presence starts. It is called on a thread of the transport's, so it
/// may wait for a disk. An error is a message for the player.
pub type Prepare = Arc<dyn Fn(Purpose) -> Result<Setup, String> + Send + Sync>;

//! What the transport needs from the player's files: who they are, and their network settings.

use std::{net::SocketAddr, sync::Arc};

use iroh::SecretKey;
use url::Url;

use super::{SlotLock, WebRtc};

/// Network settings for a player who runs their own services. The default needs no set-up.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The relays to use instead of the public ones.
    pub relays: Option<Vec<Url>>,
    /// The lookup services to use instead of the public one.
    pub lookup: Option<Vec<Url>>,
    /// The address to listen on. A loopback one turns every public default off. Only a host's
    /// rendezvous endpoint uses the port.
    pub bind: Option<SocketAddr>,
    /// Where a guest looks for the room, besides any lookup.
    pub host_address: Option<SocketAddr>,
    /// More certificates to trust, as PEM, for a relay of one's own.
    pub relay_certificate: Option<String>,
    /// The token that the relays in `relays` ask for. No other relay is sent it.
    pub relay_token: Option<String>,
}

/// A player's lasting key, and which running copy of the core this is. Together they own a seat.
pub struct Identity {
    /// The key's secret.
    pub secret: [u8; 32],
    /// Tells apart copies that share a key.
    pub slot: u8,
    /// Keeps other copies from the slot. The transport drops it when the room ends.
    pub slot_lock: Option<SlotLock>,
}

impl Identity {
    /// A new identity, which is stored nowhere.
    pub fn random() -> Self {
        Self { secret: rand::random(), slot: 0, slot_lock: None }
    }

    pub(super) fn secret_key(&self) -> SecretKey {
        SecretKey::from_bytes(&self.secret)
    }
}

/// What has to be read from files.
pub struct Setup {
    /// The player's network settings.
    pub settings: Settings,
    /// Who the player is.
    pub identity: Identity,
    /// Only a browser has it.
    pub web_rtc: Option<Arc<dyn WebRtc>>,
    /// Messages for the player about what was found in the files.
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

/// Reads the player's files each time that a room or presence starts. It is called on a thread of the transport's, so
/// it may wait for a disk. An error is a message for the player.
pub type Prepare = Arc<dyn Fn(Purpose) -> Result<Setup, String> + Send + Sync>;

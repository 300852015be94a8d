//! The endpoints that a host opens while a link is silent.
//!
//! An endpoint that has lost its address or relay is slow to notice. A new one starts from the network as it is, and
//! the guests have been told its key in advance.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use iroh::{PublicKey, RelayUrl, SecretKey};
use tokio::sync::mpsc;

use super::{Room, door::Door, endpoint::EndpointKind, news::News};

pub(super) const MAX_SPARES: usize = 4;
/// One that has not reached its relay in this time is opened again, since iroh would wait 20 s to try.
const LIFE_WITHOUT_RELAY: Duration = Duration::from_secs(2);
/// Any other is opened again after this long, in case the network has changed once more.
const LIFE: Duration = Duration::from_secs(8);

struct Spare {
    key: SecretKey,
    relay: Option<RelayUrl>,
    door: Option<(Door, Instant)>,
}

pub(super) struct Spares(Vec<Spare>);

impl Spares {
    /// One for each relay, or one with none.
    pub(super) fn new(relays: Vec<RelayUrl>) -> Self {
        let relays = if relays.is_empty() { vec![None] } else { relays.into_iter().map(Some).collect() };
        Self(
            relays
                .into_iter()
                .take(MAX_SPARES)
                .map(|relay| Spare { key: SecretKey::generate(), relay, door: None })
                .collect(),
        )
    }

    pub(super) fn directions(&self) -> Vec<([u8; 32], Option<String>)> {
        self.0
            .iter()
            .map(|spare| (*spare.key.public().as_bytes(), spare.relay.as_ref().map(ToString::to_string)))
            .collect()
    }

    /// Gives up the open spare with this key, for the host to play on.
    pub(super) fn take(&mut self, key: PublicKey) -> Option<Door> {
        let spare = self.0.iter_mut().find(|spare| spare.key.public() == key)?;
        let (door, _) = spare.door.take()?;
        spare.key = SecretKey::generate();
        Some(door)
    }

    pub(super) fn shut(&mut self) {
        self.0.iter_mut().filter_map(|spare| spare.door.take()).for_each(|(door, _)| door.shut());
    }

    /// Returns whether any had to be opened.
    pub(super) async fn keep_open(&mut self, room: &Arc<Room>, callers: &mpsc::Sender<News>) -> bool {
        let mut opened_any = false;
        for Spare { key, relay, door } in &mut self.0 {
            let is_stale = |(door, opened): &mut (Door, Instant)| {
                let lacks_relay = relay.is_some() && door.endpoint.addr().relay_urls().next().is_none();
                opened.elapsed() >= if lacks_relay { LIFE_WITHOUT_RELAY } else { LIFE }
            };
            door.take_if(is_stale).into_iter().for_each(|(stale, _)| stale.shut());
            if door.is_none() {
                let opened = Door::open(room, EndpointKind::Spare(relay.clone()), key.clone(), callers.clone()).await;
                (*door, opened_any) = (opened.ok().map(|door| (door, Instant::now())), true);
            }
        }
        opened_any
    }
}

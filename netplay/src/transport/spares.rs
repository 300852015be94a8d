//! The spare listeners that a host opens while a link is silent, in case the fault is at the host's end.
//!
//! An endpoint that has lost its address or relay is slow to notice. A new one starts from the network as it is now,
//! and the guests have been told its key in advance.

use std::{sync::Arc, time::Duration};

use iroh::{PublicKey, RelayUrl, SecretKey};
use n0_future::task::{self, AbortOnDropHandle};
use web_time::Instant;

use super::{
    context::Context,
    endpoint::{EndpointKind, MAX_SPARES},
    home_relay::home_of,
    listener::Listener,
    relays,
    task_event::{TaskEvent, TaskEvents},
};

/// A spare that has not reached its relay in this time is opened again, since iroh would wait 20 s to try again.
/// Where UDP is blocked, it takes iroh over 3 s to say that it has.
const REOPEN_WITHOUT_RELAY_AFTER: Duration = Duration::from_secs(4);
/// Any other is opened again after this long, in case the network has changed once more.
const REOPEN_AFTER: Duration = Duration::from_secs(8);

struct Spare {
    key: SecretKey,
    relay: Option<RelayUrl>,
    /// While it is open: its listener, and when that was opened.
    open: Option<(Listener, Instant)>,
}

impl Spare {
    fn is_stale(&self) -> bool {
        let Some((listener, opened_at)) = &self.open else { return false };
        let lacks_relay = self.relay.is_some() && home_of(&listener.endpoint).is_none();
        opened_at.elapsed() >= if lacks_relay { REOPEN_WITHOUT_RELAY_AFTER } else { REOPEN_AFTER }
    }

    fn close(&mut self) {
        if let Some((listener, _)) = self.open.take() {
            listener.close();
        }
    }
}

pub(super) struct Spares {
    spares: Vec<Spare>,
    /// While they are open: the task that sends [`TaskEvent::RelayIsBack`].
    relay_watch: Option<AbortOnDropHandle<()>>,
}

impl Spares {
    /// Makes the keys of one spare for each relay, or of one spare with no relay. None is open yet.
    pub(super) fn new(relays: Vec<RelayUrl>) -> Self {
        let relays = if relays.is_empty() { vec![None] } else { relays.into_iter().map(Some).collect() };
        let spare = |relay| Spare { key: SecretKey::generate(), relay, open: None };
        Self { spares: relays.into_iter().take(MAX_SPARES).map(spare).collect(), relay_watch: None }
    }

    /// Each spare's key and relay, for a [`crate::wire::PeerAddress`].
    pub(super) fn addresses(&self) -> Vec<([u8; 32], Option<String>)> {
        let address = |spare: &Spare| (*spare.key.public().as_bytes(), spare.relay.as_ref().map(ToString::to_string));
        self.spares.iter().map(address).collect()
    }

    /// Takes the open spare with this key, for the host to play on. A spare with a new key takes its place.
    pub(super) fn take(&mut self, key: PublicKey) -> Option<Listener> {
        let spare = self.spares.iter_mut().find(|spare| spare.key.public() == key)?;
        let (listener, _) = spare.open.take()?;
        spare.key = SecretKey::generate();
        Some(listener)
    }

    pub(super) fn close(&mut self) {
        self.start_afresh();
        self.relay_watch = None;
    }

    /// Has [`Self::keep_open`] open them all again. Those from during a cut would be slow to reach their relays.
    pub(super) fn start_afresh(&mut self) {
        for spare in &mut self.spares {
            spare.close();
        }
    }

    /// Watches for the end of a cut between this listener and its relay, unless that has begun already.
    pub(super) fn watch_relay_of(&mut self, listener: &Listener, context: &Context, events: &TaskEvents) {
        let Some(relay) = listener.relay().filter(|_| self.relay_watch.is_none()) else { return };
        let relay = context.endpoints.relay_config(&relay);
        let endpoint = listener.endpoint.clone();
        let events = events.clone();
        self.relay_watch = Some(AbortOnDropHandle::new(task::spawn(async move {
            if relays::wait_until_reachable(&endpoint, &relay).await {
                let _ = events.send(TaskEvent::RelayIsBack).await;
            }
        })));
    }

    /// Opens each spare that is closed or stale. Returns whether there was any.
    pub(super) async fn keep_open(&mut self, context: &Arc<Context>, events: &TaskEvents) -> bool {
        let mut opened_any = false;
        for spare in &mut self.spares {
            if spare.is_stale() {
                spare.close();
            }
            if spare.open.is_none() {
                let kind = EndpointKind::Spare(spare.relay.clone());
                let opened = Listener::open(context, kind, spare.key.clone(), events.clone()).await;
                spare.open = opened.ok().map(|listener| (listener, Instant::now()));
                opened_any = true;
            }
        }
        opened_any
    }
}

//! An endpoint that accepts connections, and passes on each caller who gets through the handshake.

use std::sync::Arc;

use iroh::{Endpoint, PublicKey, RelayUrl, SecretKey};
use n0_future::{
    task::{self, AbortOnDropHandle},
    time,
};
use web_time::Instant;

use super::{
    context::Context,
    endpoint::{self, EndpointKind, MAX_ADDRESSES},
    handshake::{self, HANDSHAKE_TIMEOUT},
    home_relay::home_of,
    rate_limit::RateLimit,
    relays,
    task_event::{TaskEvent, TaskEvents},
};
use crate::{room::NetFailure, wire::PeerAddress};

/// Three guests who redial start three handshakes a second each. More than this are ignored before any cryptography.
const HANDSHAKES_PER_SECOND: u32 = 10;
const HANDSHAKE_BURST: u32 = 20;

/// Dropping it stops the accepting. The endpoint lives on for as long as a link uses it.
pub(super) struct Listener {
    pub(super) endpoint: Endpoint,
    /// Its relay, if it has no choice of one. It is connected there before iroh calls that its home.
    only_relay: Option<RelayUrl>,
    tasks: Vec<AbortOnDropHandle<()>>,
}

impl Listener {
    pub(super) async fn open(
        context: &Arc<Context>,
        kind: EndpointKind,
        key: SecretKey,
        events: TaskEvents,
    ) -> Result<Self, NetFailure> {
        let only_relay = match (&kind, &context.endpoints.relay_urls()[..]) {
            (EndpointKind::Spare(relay), _) => relay.clone(),
            (_, [relay]) => Some(relay.clone()),
            _ => None,
        };
        let endpoint = context.endpoints.open(kind, key).await?;
        if let Some(relay) = &only_relay {
            relays::connect_now(&endpoint, relay.clone());
        }
        let task = task::spawn(listen(context.clone(), endpoint.clone(), events));
        Ok(Self { endpoint, only_relay, tasks: vec![AbortOnDropHandle::new(task)] })
    }

    /// For a listener that newcomers must be able to reach for as long as it is open.
    pub(super) fn kept_on_a_live_relay(mut self, context: &Arc<Context>) -> Self {
        let task = task::spawn(relays::keep_on_a_live_relay(context.clone(), self.endpoint.clone()));
        self.tasks.push(AbortOnDropHandle::new(task));
        self
    }

    pub(super) fn key(&self) -> PublicKey {
        self.endpoint.id()
    }

    pub(super) fn relay(&self) -> Option<RelayUrl> {
        home_of(&self.endpoint).or_else(|| self.only_relay.clone())
    }

    /// Where others can dial it. The address lists no spares.
    pub(super) fn address(&self) -> PeerAddress {
        let address = self.endpoint.addr();
        PeerAddress {
            endpoint: *address.id.as_bytes(),
            addresses: address.ip_addrs().copied().take(MAX_ADDRESSES).collect(),
            relay: self.relay().as_ref().map(ToString::to_string),
            spares: Vec::new(),
        }
    }

    /// Closes the endpoint, and every connection on it.
    pub(super) fn close(self) {
        endpoint::close_in_background(self.endpoint);
    }
}

async fn listen(context: Arc<Context>, endpoint: Endpoint, events: TaskEvents) {
    let mut limit = RateLimit::new(HANDSHAKES_PER_SECOND, HANDSHAKE_BURST);
    while let Some(incoming) = endpoint.accept().await {
        if !limit.allows(Instant::now(), 1) {
            incoming.ignore();
            continue;
        }
        let context = context.clone();
        let endpoint = endpoint.clone();
        let events = events.clone();
        task::spawn(time::timeout(HANDSHAKE_TIMEOUT, async move {
            if let Some(caller) = handshake::accept(&context, endpoint, incoming).await {
                let _ = events.send(TaskEvent::Called(Box::new(caller))).await;
            }
        }));
    }
}

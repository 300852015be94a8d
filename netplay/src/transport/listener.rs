//! An endpoint that accepts connections, and passes on each caller who gets through the handshake.

use std::sync::Arc;

use iroh::{Endpoint, PublicKey, SecretKey};
use n0_future::{
    task::{self, AbortOnDropHandle},
    time,
};
use web_time::Instant;

use super::{
    context::Context,
    endpoint::{self, EndpointKind, MAX_ADDRESSES},
    handshake::{self, HANDSHAKE_TIMEOUT},
    rate_limit::RateLimit,
    task_event::{TaskEvent, TaskEvents},
};
use crate::{room::NetFailure, wire::PeerAddress};

/// Three guests who redial start three handshakes a second each. More than this are ignored before any cryptography.
const HANDSHAKES_PER_SECOND: u32 = 10;
const HANDSHAKE_BURST: u32 = 20;

/// Dropping it stops the accepting. The endpoint lives on for as long as a link uses it.
pub(super) struct Listener {
    pub(super) endpoint: Endpoint,
    _task: AbortOnDropHandle<()>,
}

impl Listener {
    pub(super) async fn open(
        context: &Arc<Context>,
        kind: EndpointKind,
        key: SecretKey,
        events: TaskEvents,
    ) -> Result<Self, NetFailure> {
        let endpoint = context.endpoints.open(kind, key).await?;
        let task = task::spawn(listen(context.clone(), endpoint.clone(), events));
        Ok(Self { endpoint, _task: AbortOnDropHandle::new(task) })
    }

    pub(super) fn key(&self) -> PublicKey {
        self.endpoint.id()
    }

    /// Where others can dial it. The address lists no spares.
    pub(super) fn address(&self) -> PeerAddress {
        let address = self.endpoint.addr();
        PeerAddress {
            endpoint: *address.id.as_bytes(),
            addresses: address.ip_addrs().copied().take(MAX_ADDRESSES).collect(),
            relay: address.relay_urls().next().map(ToString::to_string),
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

//! An endpoint that listens, and the checks that a connection passes before the switchboard hears of it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use iroh::{Endpoint, SecretKey, endpoint::Incoming};
use tokio::{sync::mpsc, task::JoinSet};

use super::{
    NetEvent, NetFailure, Role, Room,
    endpoint::EndpointKind,
    framing, greeting,
    limit::RateLimit,
    news::{Caller, Line, News},
};
use crate::wire::{JoinRequest, PeerAddress};

/// Three guests who redial start three handshakes a second each. More than this are ignored before any cryptography.
const HANDSHAKES_A_SECOND: u32 = 10;
const HANDSHAKE_BURST: u32 = 20;
/// With the rate, this bounds the half-open handshakes.
pub(super) const GREETING_TIME: Duration = Duration::from_secs(5);
pub(super) const MAX_ADDRESSES: usize = 32;

pub(super) struct Door {
    pub(super) endpoint: Endpoint,
    _listening: JoinSet<()>,
}

impl Door {
    pub(super) async fn open(
        room: &Arc<Room>,
        kind: EndpointKind,
        key: SecretKey,
        callers: mpsc::Sender<News>,
    ) -> Result<Self, NetFailure> {
        let endpoint = room.endpoints.open(kind, key).await?;
        let mut listening = JoinSet::new();
        listening.spawn(listen(room.clone(), endpoint.clone(), callers));
        Ok(Self { endpoint, _listening: listening })
    }

    pub(super) fn directions(&self, spares: Vec<([u8; 32], Option<String>)>) -> PeerAddress {
        let address = self.endpoint.addr();
        PeerAddress {
            endpoint: *address.id.as_bytes(),
            spares,
            addresses: address.ip_addrs().copied().take(MAX_ADDRESSES).collect(),
            relay: address.relay_urls().next().map(ToString::to_string),
        }
    }

    pub(super) fn shut(self) {
        tokio::spawn(async move { self.endpoint.close().await });
    }
}

async fn listen(room: Arc<Room>, endpoint: Endpoint, callers: mpsc::Sender<News>) {
    let mut limit = RateLimit::new(HANDSHAKES_A_SECOND, HANDSHAKE_BURST);
    while let Some(incoming) = endpoint.accept().await {
        if !limit.allows(Instant::now(), 1) {
            incoming.ignore();
            continue;
        }
        let (room, endpoint, callers) = (room.clone(), endpoint.clone(), callers.clone());
        tokio::spawn(tokio::time::timeout(GREETING_TIME, async move {
            callers.send(News::Caller(Box::new(greet(&room, endpoint, incoming).await?))).await.ok()
        }));
    }
}

async fn greet(room: &Room, endpoint: Endpoint, incoming: Incoming) -> Option<Caller> {
    let connection = incoming.await.ok()?;
    let (mut send, mut receive) = connection.accept_bi().await.ok()?;
    let version = room.keys.read_hello(&connection, Role::Guest, &mut receive).await?;
    send.write_all(&room.keys.hello(&connection, Role::Host, room.version)?.encode()).await.ok()?;
    if let Some(refusal) = greeting::mismatch(room.version, version) {
        room.bridge.report_if_room(NetEvent::TurnedAway(refusal));
        connection.closed().await;
        return None;
    }
    let knock: JoinRequest = framing::read(&mut receive).await?;
    greeting::is_vouched(knock.profile.key, &knock.signature, &connection, Role::Guest)?;
    Some(Caller { line: Line { endpoint, connection, send, receive }, knock })
}

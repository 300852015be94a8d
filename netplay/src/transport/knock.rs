//! The dialling side of a link: finding a room, and replacing a link that has fallen silent.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use iroh::{Endpoint, PublicKey, endpoint::Connection};

use super::{
    Refusal, Role, Room, RoomKeys,
    dial::{self, Target},
    door::MAX_ADDRESSES,
    endpoint::{EndpointKind, PATIENCE},
    framing, greeting, link,
    news::{Line, Reached},
    outlet::Outlet,
    spares::MAX_SPARES,
};
use crate::wire::{Answer, CloseReason, JoinRequest, Linked, PeerAddress};

const CHECK_EVERY: Duration = Duration::from_millis(50);
const ANSWER_TIME: Duration = Duration::from_secs(2);
/// Lets the close go out, and keeps a host that hangs up on every knock from being dialled again at once.
const AFTER_FAILED_KNOCK: Duration = Duration::from_millis(200);
/// iroh looks for a direct path again only once a minute.
const TRY_DIRECT_EVERY: Duration = Duration::from_secs(4);

/// What all of a transport's knocks share.
pub(super) struct Visit {
    pads: u8,
    id: u64,
    knocks: AtomicU32,
}

impl Visit {
    pub(super) fn new(pads: u8) -> Self {
        Self { pads, id: rand::random(), knocks: AtomicU32::new(0) }
    }
}

enum Reply {
    GoTo(Target),
    Linked(Box<(Line, Linked)>),
}

/// Dials until the target answers, and follows its directions.
pub(super) async fn reach(room: &Arc<Room>, target: &Target) -> Reached {
    loop {
        let mut reply = knock(room, dial::race(room, target).await).await?;
        if let Some(Reply::GoTo(next)) = &reply
            && let Ok(connected) = tokio::time::timeout(PATIENCE, dial::race(room, next)).await
        {
            reply = knock(room, connected).await?;
        }
        if let Some(Reply::Linked(linked)) = reply {
            return Ok(linked);
        }
    }
}

/// Resolves when a new link has won. Until then the old one runs, and may recover first.
pub(super) async fn replace(room: &Arc<Room>, old: &Outlet, target: &Target) -> Reached {
    let until_silent_is = async |silent| {
        while old.is_silent() != silent {
            tokio::time::sleep(CHECK_EVERY).await;
        }
    };
    loop {
        let connected = if old.is_silent() {
            tokio::select! {
                connected = dial::race(room, target) => Some(connected).filter(|_| old.is_silent()),
                () = until_silent_is(false) => None,
            }
        } else {
            let direct = async {
                tokio::time::sleep(TRY_DIRECT_EVERY).await;
                old.is_relayed().then_some(())?;
                dial::dial(room.clone(), target.clone(), EndpointKind::DialDirect).await
            };
            tokio::select! {
                connected = direct => connected,
                () = until_silent_is(true) => None,
            }
        };
        if let Some(connected) = connected
            && let Some(Reply::Linked(linked)) = knock(room, connected).await?
        {
            return Ok(linked);
        }
    }
}

/// Gives no reply if the connection failed, which is worth another try.
async fn knock(room: &Room, (endpoint, connection): (Endpoint, Connection)) -> Result<Option<Reply>, Refusal> {
    let reply = tokio::time::timeout(ANSWER_TIME, greet(room, endpoint.clone(), &connection)).await.ok().flatten();
    let reply = match link::farewell_of(&connection) {
        Some(CloseReason::Full) => Some(Err(Refusal::Full)),
        Some(CloseReason::Locked) => Some(Err(Refusal::Locked)),
        Some(CloseReason::Removed) => Some(Err(Refusal::Removed)),
        Some(CloseReason::NoSpectators) => Some(Err(Refusal::NoSpectators)),
        Some(CloseReason::NoSitting) => Some(Err(Refusal::NoSitting)),
        _ => reply,
    };
    if !matches!(reply, Some(Ok(Reply::Linked(_)))) {
        tokio::spawn(async move { endpoint.close().await });
    }
    if !matches!(reply, Some(Ok(_))) {
        tokio::time::sleep(AFTER_FAILED_KNOCK).await;
    }
    reply.transpose()
}

/// TLS has shown that the peer holds the code's key or a pinned one, so the knock may follow the hello at once.
async fn greet(room: &Room, endpoint: Endpoint, connection: &Connection) -> Option<Result<Reply, Refusal>> {
    let Visit { pads, id: visit, ref knocks } = room.visit;
    let (mut send, mut receive) = connection.open_bi().await.ok()?;
    send.write_all(&room.keys.hello(connection, Role::Guest, room.version)?.encode()).await.ok()?;
    let (signature, slot) = (RoomKeys::vouch(&room.identity.key(), connection, Role::Guest)?, room.identity.slot);
    let knock =
        JoinRequest { profile: room.profile(), pads, slot, signature, visit, number: knocks.fetch_add(1, Relaxed) };
    framing::write(&mut send, &knock).await?;
    let version = room.keys.read_hello(connection, Role::Host, &mut receive).await?;
    if let Some(refusal) = greeting::mismatch(room.version, version) {
        return Some(Err(refusal));
    }
    Some(match framing::read(&mut receive).await? {
        Answer::DifferentGame(game) => Err(Refusal::DifferentGame(game)),
        Answer::GoTo(directions) => Ok(Reply::GoTo(target(&directions)?)),
        Answer::Linked(linked) => {
            greeting::is_vouched(linked.profile.key, &linked.signature, connection, Role::Host)?;
            let ((me, seats), (peer, theirs)) = (linked.caller, linked.answerer);
            (me != peer && !theirs.is_empty() && seats.is_empty() == (pads == 0)).then_some(())?;
            Ok(Reply::Linked(Box::new((Line { endpoint, connection: connection.clone(), send, receive }, linked))))
        }
    })
}

pub(super) fn target(directions: &PeerAddress) -> Option<Target> {
    let url = |relay: &Option<String>| relay.as_ref()?.parse().ok();
    let spares = directions.spares.iter().take(MAX_SPARES);
    Some(Target {
        key: PublicKey::from_bytes(&directions.endpoint).ok()?,
        spares: spares.filter_map(|(key, relay)| Some((PublicKey::from_bytes(key).ok()?, url(relay)))).collect(),
        addresses: directions.addresses.iter().copied().take(MAX_ADDRESSES).collect(),
        relay: url(&directions.relay),
    })
}

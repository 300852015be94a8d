//! Races every route to another machine's endpoints until one of them connects.

use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use iroh::{Endpoint, EndpointAddr, PublicKey, RelayUrl, SecretKey, TransportAddr, endpoint::Connection};
use tokio::task::JoinSet;

use super::{ALPN, Room, endpoint::EndpointKind};

const DIRECT_EVERY: Duration = Duration::from_millis(500);
/// Relays and lookup services are shared with other people, so they are asked less often.
const DIRECT_DIALS_A_ROUND: u32 = 4;
/// A guest who has looked for longer than a seat is kept asks them less often still.
const SLOW_DOWN_AFTER: Duration = Duration::from_secs(150);
/// A dial to a dead address would otherwise hang for 30 s.
const DIAL_TIME: Duration = Duration::from_secs(5);
const DIRECT_DIAL_TIME: Duration = Duration::from_millis(1500);
/// How long a host looks for another room with its code. Deriving the keys takes a tenth of a second more.
const RIVAL_TIME: Duration = Duration::from_millis(800);

/// Another machine's endpoint, and what is known of where it is.
#[derive(Clone)]
pub(super) struct Target {
    pub(super) key: PublicKey,
    pub(super) addresses: Vec<SocketAddr>,
    /// Its other endpoints, which only a relay or mDNS leads to.
    pub(super) spares: Vec<(PublicKey, Option<RelayUrl>)>,
    /// Its relay, which need not be one of ours.
    pub(super) relay: Option<RelayUrl>,
}

impl Target {
    pub(super) fn rendezvous(room: &Room) -> Self {
        let (key, addresses) = (room.keys.rendezvous.public(), room.endpoints.host_addresses.clone());
        Self { key, addresses, spares: Vec::new(), relay: None }
    }
}

/// Never gives up. Each dial has an endpoint of its own: one that already knows a peer uses only the path that it has.
pub(super) async fn race(room: &Arc<Room>, target: &Target) -> (Endpoint, Connection) {
    let (began, mut dials) = (Instant::now(), JoinSet::new());
    let mut ticks = tokio::time::interval(DIRECT_EVERY);
    ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    let mut count = 0u32;
    loop {
        tokio::select! {
            biased;
            Some(dialled) = dials.join_next() => {
                if let Ok(Some(connected)) = dialled {
                    return connected;
                }
            }
            _ = ticks.tick() => {
                let round = DIRECT_DIALS_A_ROUND * if began.elapsed() < SLOW_DOWN_AFTER { 1 } else { 3 };
                let kind = if count.is_multiple_of(round) { EndpointKind::Dial } else { EndpointKind::DialDirect };
                dials.spawn(dial(room.clone(), target.clone(), kind));
                count += 1;
            }
        }
    }
}

pub(super) async fn dial(room: Arc<Room>, target: Target, kind: EndpointKind) -> Option<(Endpoint, Connection)> {
    let addresses = target.addresses.iter().copied().filter(|&address| room.endpoints.may_dial(address));
    let addresses: Vec<_> = addresses.map(TransportAddr::Ip).collect();
    let far = kind == EndpointKind::Dial;
    if !far && addresses.is_empty() {
        return None;
    }
    let by_relay =
        |relay: Option<RelayUrl>| relay.filter(|relay| far && room.endpoints.may_use(relay)).map(TransportAddr::Relay);
    let relays = room.endpoints.relay_urls().into_iter().map(Some).chain([target.relay]).filter_map(by_relay);
    let spares =
        target.spares.into_iter().filter(|_| far).map(|(key, relay)| EndpointAddr::from_parts(key, by_relay(relay)));
    let opened = room.endpoints.open(kind, SecretKey::generate()).await;
    let endpoint = opened.inspect_err(|why| log::debug!("A dial failed. {why:?}")).ok()?;
    let mut connects = JoinSet::new();
    for address in spares.chain([EndpointAddr::from_parts(target.key, relays.chain(addresses))]) {
        let endpoint = endpoint.clone();
        connects.spawn(async move { endpoint.connect(address, ALPN).await.ok() });
    }
    let first = async {
        loop {
            if let Ok(Some(connection)) = connects.join_next().await? {
                return Some(connection);
            }
        }
    };
    let connection = tokio::time::timeout(if far { DIAL_TIME } else { DIRECT_DIAL_TIME }, first).await.ok()??;
    Some((endpoint, connection))
}

/// Of two hosts with one code, the newer would silently get the guests.
pub(super) async fn has_rival(room: &Arc<Room>) -> bool {
    let mut target = Target::rendezvous(room);
    target.addresses.extend(room.endpoints.taken_port());
    let could_be_found = !target.addresses.is_empty() || room.endpoints.can_look_up();
    could_be_found
        && tokio::time::timeout(RIVAL_TIME, dial(room.clone(), target, EndpointKind::Dial))
            .await
            .is_ok_and(|rival| rival.is_some())
}

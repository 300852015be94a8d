//! Tells friends that this player is online and what they are hosting, and hears the same from them.
//!
//! It listens under the player's lasting key, which only mDNS announces: a friend elsewhere dials that key at the
//! relays that it knows the player to use. Each call trades one status each way, and hangs up.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use iroh::{
    Endpoint, EndpointAddr, PublicKey, TransportAddr,
    endpoint::{Connection, Incoming, IncomingAddr},
};
use tokio::task::JoinSet;

use super::{
    CLOSING_TIME, NetEvent, NetFailure, Prepare, Purpose, Routes,
    bridge::Queue,
    endpoint::{EndpointKind, Endpoints, PRESENCE_ALPN},
    framing,
    limit::RateLimit,
};
use crate::{
    PlayerKey,
    room::{FriendStatus, StatusForFriend},
};

const CALL_TIME: Duration = Duration::from_secs(4);
const CALL_EVERY: Duration = Duration::from_secs(8);
/// A friend who comes online calls at once, so one who is away needs asking only in case that call was lost.
const SLOWEST_CALLS: Duration = Duration::from_secs(128);
const CHECK_EVERY: Duration = Duration::from_millis(250);

pub(super) struct PresenceChannels {
    pub(super) audience: Queue<Option<Vec<StatusForFriend>>>,
    pub(super) news: Queue<NetEvent>,
}

impl PresenceChannels {
    pub(super) fn new() -> Self {
        Self { audience: Queue::new(1), news: Queue::new(256) }
    }
}

pub(super) fn run(network: Routes, prepare: &Prepare, shared: &PresenceChannels) -> Result<(), NetFailure> {
    let setup = prepare(Purpose::Presence).map_err(NetFailure::Setup)?;
    for message in setup.messages {
        shared.news.push_dropping_oldest(NetEvent::SetupMessage(message));
    }
    let endpoints = Endpoints::new(network, &setup.settings, None)?;
    let runtime = super::runtime()?;
    let result = runtime.block_on(async {
        let endpoint = endpoints.open(EndpointKind::Presence, setup.identity.key()).await?;
        let mut desk = Desk { endpoints, endpoint, friends: HashMap::new(), calls: JoinSet::new() };
        desk.serve(shared).await;
        Ok(())
    });
    runtime.shutdown_timeout(CLOSING_TIME);
    result
}

struct Friend {
    audience: StatusForFriend,
    due: Instant,
    /// The time from one call to the next. It grows while they go unanswered.
    pause: Duration,
    heard: Option<Instant>,
}

struct Desk {
    endpoints: Endpoints,
    endpoint: Endpoint,
    friends: HashMap<PlayerKey, Friend>,
    calls: JoinSet<Option<(PlayerKey, FriendStatus)>>,
}

impl Desk {
    async fn serve(&mut self, shared: &PresenceChannels) {
        let (mut checks, mut limit) = (tokio::time::interval(CHECK_EVERY), RateLimit::new(10, 40));
        checks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                audience = shared.audience.pop() => match audience {
                    Some(audience) => self.replace(audience),
                    None => return,
                },
                Some(incoming) = self.endpoint.accept() => {
                    if self.may_be_a_friends(&incoming) && limit.allows(Instant::now(), 1) {
                        self.answer(incoming);
                    } else {
                        incoming.ignore();
                    }
                }
                Some(Ok(call)) = self.calls.join_next() => {
                    if let Some((key, status)) = call
                        && let Some(friend) = self.friends.get_mut(&key)
                    {
                        (friend.heard, friend.pause) = (Some(Instant::now()), CALL_EVERY);
                        friend.due = friend.due.min(Instant::now() + CALL_EVERY);
                        shared.news.push_dropping_oldest(NetEvent::FriendSeen(key, Some(status)));
                    }
                }
                _ = checks.tick() => self.tend(shared),
            }
        }
    }

    fn replace(&mut self, audience: Vec<StatusForFriend>) {
        let mut before = std::mem::take(&mut self.friends);
        for audience in audience {
            let earlier = before.remove(&audience.key);
            let heard = earlier.as_ref().and_then(|friend| friend.heard);
            let fresh = || Friend { audience: audience.clone(), due: Instant::now(), pause: CALL_EVERY / 4, heard };
            let friend = earlier.filter(|friend| friend.audience == audience).unwrap_or_else(fresh);
            self.friends.insert(audience.key, friend);
        }
    }

    /// A relay names the sender, so a stranger who comes that way gets no sign that anyone is here.
    fn may_be_a_friends(&self, incoming: &Incoming) -> bool {
        match incoming.remote_addr() {
            IncomingAddr::Relay { endpoint_id, .. } => self.friends.contains_key(&PlayerKey(*endpoint_id.as_bytes())),
            _ => !self.friends.is_empty(),
        }
    }

    fn answer(&mut self, incoming: Incoming) {
        let mut statuses: HashMap<_, _> =
            self.friends.iter().map(|(key, friend)| (*key, friend.audience.status.clone())).collect();
        self.spawn(async move {
            let connection = incoming.await.ok()?;
            let own = statuses.remove(&key_of(&connection))?;
            let (mut send, mut receive) = connection.accept_bi().await.ok()?;
            let theirs = framing::read(&mut receive).await?;
            framing::write(&mut send, &own).await?;
            // Closing first could lose the answer.
            let _ = tokio::time::timeout(CALL_TIME / 4, connection.closed()).await;
            Some((key_of(&connection), theirs))
        });
    }

    fn call(&mut self, StatusForFriend { key, relays, status }: StatusForFriend) {
        let Ok(id) = PublicKey::from_bytes(&key.0) else { return };
        let theirs = relays.iter().filter_map(|url| url.parse().ok()).filter(|url| self.endpoints.may_use(url));
        let address = EndpointAddr::from_parts(id, theirs.chain(self.endpoints.relay_urls()).map(TransportAddr::Relay));
        let endpoint = self.endpoint.clone();
        self.spawn(async move {
            let connection = endpoint.connect(address, PRESENCE_ALPN).await.ok()?;
            let (mut send, mut receive) = connection.open_bi().await.ok()?;
            framing::write(&mut send, &status).await?;
            Some((key, framing::read(&mut receive).await?))
        });
    }

    fn spawn(&mut self, call: impl Future<Output = Option<(PlayerKey, FriendStatus)>> + Send + 'static) {
        self.calls.spawn(async { tokio::time::timeout(CALL_TIME, call).await.ok().flatten() });
    }

    fn tend(&mut self, shared: &PresenceChannels) {
        let (now, mut due) = (Instant::now(), Vec::new());
        for (key, friend) in &mut self.friends {
            if friend.heard.take_if(|heard| now - *heard > CALL_EVERY + CALL_TIME).is_some() {
                shared.news.push_dropping_oldest(NetEvent::FriendSeen(*key, None));
            }
            if friend.due <= now {
                (friend.due, friend.pause) = (now + friend.pause, SLOWEST_CALLS.min(friend.pause * 2));
                due.push(friend.audience.clone());
            }
        }
        due.into_iter().for_each(|audience| self.call(audience));
    }
}

fn key_of(connection: &Connection) -> PlayerKey {
    PlayerKey(*connection.remote_id().as_bytes())
}

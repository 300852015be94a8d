//! Tells friends that this player is online and what they are hosting, and hears the same from them.
//!
//! It listens under the player's lasting key, which only mDNS announces: a friend elsewhere dials that key at the
//! relays that it knows the player to use. Each call trades one status each way, and hangs up.

use std::{collections::HashMap, sync::Arc, time::Duration};

use iroh::{
    Endpoint, EndpointAddr, PublicKey, TransportAddr,
    endpoint::{Incoming, IncomingAddr},
};
use n0_future::{
    task::JoinSet,
    time::{self, MissedTickBehavior},
};
use web_time::Instant;

use super::{
    Prepare, Purpose,
    endpoint::{EndpointKind, Endpoints, PRESENCE_ALPN},
    framing,
    queue::Queue,
    rate_limit::RateLimit,
};
use crate::{
    PlayerKey,
    room::{FriendStatus, NetEvent, NetFailure, Routes, StatusForFriend},
};

const CALL_TIMEOUT: Duration = Duration::from_secs(4);
/// How long the side that answers waits for the caller to hang up.
const HANG_UP_TIMEOUT: Duration = Duration::from_secs(1);
/// The time from the first call to a friend until the second. It doubles with each call that goes unanswered.
const FIRST_CALL_INTERVAL: Duration = Duration::from_secs(2);
const ONLINE_CALL_INTERVAL: Duration = Duration::from_secs(8);
/// A friend who comes online calls at once, so one who is offline needs calling only in case that call was lost.
const MAX_CALL_INTERVAL: Duration = Duration::from_secs(128);
const UPDATE_EVERY: Duration = Duration::from_millis(250);
const ANSWERS_PER_SECOND: u32 = 10;
const ANSWER_BURST: u32 = 40;

pub(super) enum PresenceCommand {
    /// Replaces the list of friends. Each whose status has changed is told at once.
    Show(Vec<StatusForFriend>),
    Stop,
}

/// Everything that the frame thread and presence's worker share.
pub(super) struct PresenceChannels {
    /// Only the latest counts.
    pub(super) command: Queue<PresenceCommand>,
    pub(super) events: Queue<NetEvent>,
}

impl PresenceChannels {
    pub(super) fn new() -> Self {
        Self { command: Queue::new(1), events: Queue::new(256) }
    }

    /// The worker has ended.
    pub(super) fn end(&self, result: Result<(), NetFailure>) {
        if let Err(failure) = result {
            self.events.push_dropping_oldest(NetEvent::PresenceFailed(failure));
        }
    }
}

/// Returns when the frame thread has stopped presence, or if it can't start.
pub(super) async fn run(routes: Routes, prepare: Prepare, channels: Arc<PresenceChannels>) -> Result<(), NetFailure> {
    let setup = prepare(Purpose::Presence).map_err(NetFailure::Setup)?;
    for message in setup.messages {
        channels.events.push_dropping_oldest(NetEvent::SetupMessage(message));
    }
    let endpoints = Endpoints::new(routes, &setup.settings, None)?;
    let endpoint = endpoints.open(EndpointKind::Presence, setup.identity.secret_key()).await?;
    Presence { channels, endpoints, endpoint, friends: HashMap::new(), calls: JoinSet::new() }.serve().await;
    Ok(())
}

struct Friend {
    shown: StatusForFriend,
    next_call: Instant,
    call_interval: Duration,
    /// None while the friend is offline.
    last_heard: Option<Instant>,
}

struct Presence {
    channels: Arc<PresenceChannels>,
    endpoints: Endpoints,
    endpoint: Endpoint,
    friends: HashMap<PlayerKey, Friend>,
    /// The calls under way, in both directions. One that succeeds gives the friend's status.
    calls: JoinSet<Option<(PlayerKey, FriendStatus)>>,
}

impl Presence {
    async fn serve(&mut self) {
        let mut limit = RateLimit::new(ANSWERS_PER_SECOND, ANSWER_BURST);
        let mut updates = time::interval(UPDATE_EVERY);
        updates.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                command = self.channels.command.pop() => match command {
                    PresenceCommand::Show(friends) => self.replace_friends(friends),
                    PresenceCommand::Stop => return,
                },
                Some(incoming) = self.endpoint.accept() => {
                    if self.may_be_from_a_friend(&incoming) && limit.allows(Instant::now(), 1) {
                        self.answer(incoming);
                    } else {
                        incoming.ignore();
                    }
                }
                Some(Ok(call)) = self.calls.join_next() => {
                    if let Some((key, status)) = call {
                        self.handle_status(key, status);
                    }
                }
                _ = updates.tick() => self.update(),
            }
        }
    }

    fn replace_friends(&mut self, friends: Vec<StatusForFriend>) {
        let mut earlier_friends = std::mem::take(&mut self.friends);
        for shown in friends {
            let friend = match earlier_friends.remove(&shown.key) {
                Some(unchanged) if unchanged.shown == shown => unchanged,
                earlier => Friend {
                    shown,
                    next_call: Instant::now(),
                    call_interval: FIRST_CALL_INTERVAL,
                    last_heard: earlier.and_then(|friend| friend.last_heard),
                },
            };
            self.friends.insert(friend.shown.key, friend);
        }
    }

    fn handle_status(&mut self, key: PlayerKey, status: FriendStatus) {
        let Some(friend) = self.friends.get_mut(&key) else { return };
        let now = Instant::now();
        friend.last_heard = Some(now);
        friend.call_interval = ONLINE_CALL_INTERVAL;
        friend.next_call = friend.next_call.min(now + ONLINE_CALL_INTERVAL);
        self.channels.events.push_dropping_oldest(NetEvent::FriendSeen(key, Some(status)));
    }

    /// A relay names the sender, so a stranger who comes that way gets no sign that anyone is here.
    fn may_be_from_a_friend(&self, incoming: &Incoming) -> bool {
        match incoming.remote_addr() {
            IncomingAddr::Relay { endpoint_id, .. } => self.friends.contains_key(&PlayerKey(*endpoint_id.as_bytes())),
            _ => !self.friends.is_empty(),
        }
    }

    fn answer(&mut self, incoming: Incoming) {
        let mut statuses: HashMap<_, _> =
            self.friends.iter().map(|(key, friend)| (*key, friend.shown.status.clone())).collect();
        self.spawn_call(async move {
            let connection = incoming.await.ok()?;
            let key = PlayerKey(*connection.remote_id().as_bytes());
            let own_status = statuses.remove(&key)?;
            let (mut send, mut receive) = connection.accept_bi().await.ok()?;
            let their_status = framing::read(&mut receive).await?;
            framing::write(&mut send, &own_status).await?;
            // Closing first could lose the answer.
            let _ = time::timeout(HANG_UP_TIMEOUT, connection.closed()).await;
            Some((key, their_status))
        });
    }

    fn call(&mut self, StatusForFriend { key, relays, status }: StatusForFriend) {
        let Ok(id) = PublicKey::from_bytes(&key.0) else { return };
        let their_relays = relays.iter().filter_map(|url| url.parse().ok());
        let relays = their_relays.filter(|url| self.endpoints.may_use_relay(url)).chain(self.endpoints.relay_urls());
        let address = EndpointAddr::from_parts(id, relays.map(TransportAddr::Relay));
        let endpoint = self.endpoint.clone();
        self.spawn_call(async move {
            let connection = endpoint.connect(address, PRESENCE_ALPN).await.ok()?;
            let (mut send, mut receive) = connection.open_bi().await.ok()?;
            framing::write(&mut send, &status).await?;
            Some((key, framing::read(&mut receive).await?))
        });
    }

    fn spawn_call(&mut self, call: impl Future<Output = Option<(PlayerKey, FriendStatus)>> + Send + 'static) {
        self.calls.spawn(async { time::timeout(CALL_TIMEOUT, call).await.ok().flatten() });
    }

    /// Reports the friends who have stopped answering, and makes the calls that are due.
    fn update(&mut self) {
        let now = Instant::now();
        let mut due = Vec::new();
        for (key, friend) in &mut self.friends {
            if friend.last_heard.is_some_and(|heard| now - heard > ONLINE_CALL_INTERVAL + CALL_TIMEOUT) {
                friend.last_heard = None;
                self.channels.events.push_dropping_oldest(NetEvent::FriendSeen(*key, None));
            }
            if friend.next_call <= now {
                friend.next_call = now + friend.call_interval;
                friend.call_interval = MAX_CALL_INTERVAL.min(friend.call_interval * 2);
                due.push(friend.shown.clone());
            }
        }
        for friend in due {
            self.call(friend);
        }
    }
}

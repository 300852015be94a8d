//! Tells friends that this player is online and what they are hosting, and hears the same from them.
//!
//! It listens under the player's lasting key, which only mDNS announces: a friend elsewhere dials that key at the
//! relays that it knows the player to use. Each call trades one status each way, and hangs up.

use std::{
    collections::HashMap,
    io,
    sync::Arc,
    time::{Duration, Instant},
};

use iroh::{
    Endpoint, EndpointAddr, PublicKey, TransportAddr,
    endpoint::{Connection, Incoming, IncomingAddr},
};
use serde::{Deserialize, Serialize};
use tokio::task::JoinSet;

use super::{
    CLOSING_TIME, Routes, Prepare,
    bridge::Queue,
    endpoint::{Endpoints, PRESENCE_ALPN, Purpose},
    framing,
    limit::RateLimit,
    thread::Thread,
};
use crate::{Line, Name, PlayerKey};

const CALL_TIME: Duration = Duration::from_secs(4);
const CALL_EVERY: Duration = Duration::from_secs(8);
/// A friend who comes online calls at once, so one who is away needs asking only in case that call was lost.
const SLOWEST_CALLS: Duration = Duration::from_secs(128);
const CHECK_EVERY: Duration = Duration::from_millis(250);

/// What a player shows a friend.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// What to call them.
    pub name: Name,
    /// The title of the game that they are hosting, and the room's invite.
    pub hosting: Option<(Line, String)>,
    /// They ask this friend to join.
    pub invites: bool,
}

/// Someone who may see this player's status.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Audience {
    /// Their lasting key.
    pub key: PlayerKey,
    /// The relays that they were last known to use.
    pub relays: Vec<String>,
    /// What to show them.
    pub status: Status,
}

/// What [`Presence`] has found out.
#[derive(Debug)]
pub enum News {
    /// This friend's status, or none if they are offline.
    Seen(PlayerKey, Option<Status>),
    /// A message for the player.
    Notice(String),
}

struct Shared {
    audience: Queue<Option<Vec<Audience>>>,
    news: Queue<News>,
}

/// The frame thread's handle. Dropping it goes offline and joins the thread.
pub struct Presence {
    shared: Arc<Shared>,
    thread: Thread,
}

impl Presence {
    /// Starts the thread, with no friends yet.
    pub fn start(network: Routes, prepare: Prepare) -> io::Result<Self> {
        let shared = Arc::new(Shared { audience: Queue::new(1), news: Queue::new(256) });
        let (working, failing) = (shared.clone(), shared.clone());
        let fail = move |why| failing.news.push_dropping_oldest(News::Notice(why));
        Ok(Self { thread: Thread::spawn(move || run(network, prepare, &working), fail)?, shared })
    }

    /// Replaces the list of friends. Each whose status has changed is told at once.
    pub fn show(&self, audience: Vec<Audience>) {
        self.shared.audience.push_dropping_oldest(Some(audience));
    }

    /// The next thing that it has found out.
    pub fn poll(&self) -> Option<News> {
        self.shared.news.try_pop()
    }

    /// Starts to go offline, without waiting. Returns whether that is done, so that a drop would not wait.
    pub fn close(&self) -> bool {
        self.shared.audience.push_dropping_oldest(None);
        self.thread.has_ended()
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.close();
    }
}

fn run(network: Routes, prepare: Prepare, shared: &Shared) -> Result<(), String> {
    let setup = prepare()?;
    setup.notices.into_iter().for_each(|notice| shared.news.push_dropping_oldest(News::Notice(notice)));
    let endpoints = Endpoints::new(network, &setup.settings, None)?;
    let runtime = super::runtime()?;
    let result = runtime.block_on(async {
        let endpoint = endpoints.open(Purpose::Presence, setup.identity.key()).await?;
        let mut desk = Desk { endpoints, endpoint, friends: HashMap::new(), calls: JoinSet::new() };
        desk.serve(shared).await;
        Ok(())
    });
    runtime.shutdown_timeout(CLOSING_TIME);
    result
}

struct Friend {
    audience: Audience,
    due: Instant,
    /// The time from one call to the next. It grows while they go unanswered.
    pause: Duration,
    heard: Option<Instant>,
}

struct Desk {
    endpoints: Endpoints,
    endpoint: Endpoint,
    friends: HashMap<PlayerKey, Friend>,
    calls: JoinSet<Option<(PlayerKey, Status)>>,
}

impl Desk {
    async fn serve(&mut self, shared: &Shared) {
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
                        shared.news.push_dropping_oldest(News::Seen(key, Some(status)));
                    }
                }
                _ = checks.tick() => self.tend(shared),
            }
        }
    }

    fn replace(&mut self, audience: Vec<Audience>) {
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

    fn call(&mut self, Audience { key, relays, status }: Audience) {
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

    fn spawn(&mut self, call: impl Future<Output = Option<(PlayerKey, Status)>> + Send + 'static) {
        self.calls.spawn(async { tokio::time::timeout(CALL_TIME, call).await.ok().flatten() });
    }

    fn tend(&mut self, shared: &Shared) {
        let (now, mut due) = (Instant::now(), Vec::new());
        for (key, friend) in &mut self.friends {
            if friend.heard.take_if(|heard| now - *heard > CALL_EVERY + CALL_TIME).is_some() {
                shared.news.push_dropping_oldest(News::Seen(*key, None));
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

//! Finds a room, takes its seat, and redials whenever the link falls silent.

use std::{sync::Arc, time::Duration};

use iroh::{Endpoint, PublicKey, SecretKey, endpoint::Connection};

use super::{
    Refusal, Report, Role, Room, RoomKeys, Trouble,
    dial::{self, Target},
    endpoint::{PATIENCE, Purpose},
    greeting,
    link::{self, Ending, Health, Line, Link},
    spares::MAX_SPARES,
};
use crate::{
    Epoch,
    session::Arrival,
    wire::{Answer, Directions, Farewell, Knock, Profile},
};

const CHECK_EVERY: Duration = Duration::from_millis(50);
const ANSWER_TIME: Duration = Duration::from_secs(2);
/// Lets the close go out, and keeps a host that hangs up on every knock from being dialled again at once.
const AFTER_FAILED_KNOCK: Duration = Duration::from_millis(200);
/// iroh looks for a direct path again only once a minute.
const TRY_DIRECT_EVERY: Duration = Duration::from_secs(4);

struct Guest {
    room: Arc<Room>,
    visit: u64,
    knocks: u32,
}

/// A link that the host has accepted.
struct Accepted {
    line: Line,
    epoch: Epoch,
    seating: u32,
    profile: Profile,
    target: Target,
}

enum Reply {
    GoTo(Target),
    Accepted(Box<Accepted>),
}

/// Returns once there is nothing more to try, and has reported why.
pub(super) async fn visit(room: &Arc<Room>) -> Result<(), String> {
    // Only to report a `bind` that can't work, which a dial would pass over.
    let probe = room.endpoints.open(Purpose::Dial, SecretKey::generate()).await?;
    let mut guest = Guest { room: room.clone(), visit: rand::random(), knocks: 0 };
    let rendezvous = Target::rendezvous(room);
    let diagnosis = async {
        let trouble = room.endpoints.diagnose(&probe).await;
        room.bridge.report(Report::Trouble(trouble.unwrap_or(Trouble::NoRoom))).await;
        probe.close().await;
        std::future::pending().await
    };
    let found = tokio::select! {
        found = guest.find(&rendezvous) => found,
        never = diagnosis => never,
    };
    tokio::spawn(async move { probe.close().await });
    let last_report = match found {
        Ok(accepted) => guest.stay(*accepted).await,
        Err(refusal) => Report::Refused(refusal),
    };
    room.bridge.report(last_report).await;
    Ok(())
}

impl Guest {
    async fn find(&mut self, rendezvous: &Target) -> Result<Box<Accepted>, Refusal> {
        loop {
            let Some(Reply::GoTo(host)) = self.knock(dial::race(&self.room, rendezvous).await).await? else { continue };
            let Ok(connected) = tokio::time::timeout(PATIENCE, dial::race(&self.room, &host)).await else { continue };
            if let Some(Reply::Accepted(accepted)) = self.knock(connected).await? {
                return Ok(accepted);
            }
        }
    }

    async fn stay(&mut self, mut accepted: Accepted) -> Report {
        let (bridge, mut known_seating) = (self.room.bridge.clone(), None);
        loop {
            let Accepted { line, epoch, seating, profile, target } = accepted;
            if known_seating.replace(seating) == Some(seating) {
                bridge.report_link(epoch, Arrival::Linked);
            } else {
                bridge.report(Report::Met(epoch, profile)).await;
            }
            let mut link = Link::start(line, epoch, &bridge);
            let mut replacement = Box::pin(self.replace(link.health(), target));
            accepted = loop {
                tokio::select! {
                    ending = link.ended() => match ending {
                        Ending::Closed => bridge.report_link(epoch, Arrival::Closed),
                        Ending::Farewell(farewell) => return Report::Parted(farewell),
                        Ending::Violation(what) => return Report::Violation(what),
                    },
                    replacement = &mut replacement => match replacement {
                        Ok(accepted) => break *accepted,
                        Err(refusal) => return Report::Refused(refusal),
                    },
                }
            };
            link.retire(true);
        }
    }

    /// Resolves when a new link has won. Until then the old one runs, and may recover first.
    async fn replace(&mut self, health: Health, host: Target) -> Result<Box<Accepted>, Refusal> {
        let until_silent_is = async |silent| {
            while health.is_silent() != silent {
                tokio::time::sleep(CHECK_EVERY).await;
            }
        };
        loop {
            let connected = if health.is_silent() {
                tokio::select! {
                    connected = dial::race(&self.room, &host) => Some(connected).filter(|_| health.is_silent()),
                    () = until_silent_is(false) => None,
                }
            } else {
                let direct = async {
                    tokio::time::sleep(TRY_DIRECT_EVERY).await;
                    health.is_relayed().then_some(())?;
                    dial::dial(self.room.clone(), host.clone(), Purpose::DialDirect).await
                };
                tokio::select! {
                    connected = direct => connected,
                    () = until_silent_is(true) => None,
                }
            };
            if let Some(connected) = connected
                && let Some(Reply::Accepted(accepted)) = self.knock(connected).await?
            {
                return Ok(accepted);
            }
        }
    }

    /// Gives no reply if the connection failed, which is worth another try.
    async fn knock(&mut self, (endpoint, connection): (Endpoint, Connection)) -> Result<Option<Reply>, Refusal> {
        self.knocks += 1;
        let reply = tokio::time::timeout(ANSWER_TIME, self.greet(endpoint.clone(), &connection)).await.ok().flatten();
        let reply = match link::farewell_of(&connection) {
            Some(Farewell::Full) => Some(Err(Refusal::Full)),
            Some(Farewell::Locked) => Some(Err(Refusal::Locked)),
            Some(Farewell::Removed) => Some(Err(Refusal::Removed)),
            _ => reply,
        };
        if !matches!(reply, Some(Ok(Reply::Accepted(_)))) {
            tokio::spawn(async move { endpoint.close().await });
        }
        if !matches!(reply, Some(Ok(_))) {
            tokio::time::sleep(AFTER_FAILED_KNOCK).await;
        }
        reply.transpose()
    }

    /// TLS has shown that the peer holds the code's key or a pinned one, so the knock may follow the hello at once.
    async fn greet(&self, endpoint: Endpoint, connection: &Connection) -> Option<Result<Reply, Refusal>> {
        let Self { room, visit, knocks } = self;
        let (mut send, mut receive) = connection.open_bi().await.ok()?;
        send.write_all(&room.keys.hello(connection, Role::Guest, room.version)?.encode()).await.ok()?;
        let (signature, slot) = (RoomKeys::vouch(&room.identity.key(), connection, Role::Guest)?, room.identity.slot);
        let knock = Knock { profile: room.profile(), slot, signature, visit: *visit, number: *knocks };
        greeting::write(&mut send, &knock).await?;
        let version = room.keys.read_hello(connection, Role::Host, &mut receive).await?;
        if let Some(refusal) = greeting::mismatch(room.version, version) {
            return Some(Err(refusal));
        }
        Some(match greeting::read(&mut receive).await? {
            Answer::DifferentGame(game) => Err(Refusal::DifferentGame(game)),
            Answer::GoTo(directions) => Ok(Reply::GoTo(target(directions)?)),
            Answer::Linked { epoch, seating, profile, signature, directions } => {
                greeting::is_vouched(profile.key, &signature, connection, Role::Host)?;
                let line = Line { endpoint, connection: connection.clone(), send, receive };
                Ok(Reply::Accepted(Box::new(Accepted { line, epoch, seating, profile, target: target(directions)? })))
            }
        })
    }
}

fn target(directions: Directions) -> Option<Target> {
    let url = |relay: Option<String>| relay?.parse().ok();
    let spares = directions.spares.into_iter().take(MAX_SPARES);
    Some(Target {
        key: PublicKey::from_bytes(&directions.endpoint).ok()?,
        spares: spares.filter_map(|(key, relay)| Some((PublicKey::from_bytes(&key).ok()?, url(relay)))).collect(),
        addresses: directions.addresses,
        relay: url(directions.relay),
    })
}

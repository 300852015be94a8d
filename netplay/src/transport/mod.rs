//! iroh on a thread of its own: finds the other player, and keeps a link to them.
//!
//! The frame thread talks to it only through bounded channels and atomics, so no call here waits, apart from a drop.

mod bridge;
mod dial;
mod door;
mod endpoint;
mod greeting;
mod guest;
mod headroom;
mod host;
mod invite;
mod limit;
mod link;
mod presence;
mod quic;
mod report;
mod settings;
mod spares;
mod thread;

use std::{
    collections::VecDeque,
    io,
    sync::Arc,
    time::{Duration, Instant},
};

use self::{bridge::Bridge, endpoint::Endpoints, thread::Thread};
pub use self::{
    greeting::{ALPN, RoomKeys},
    invite::{Invite, InviteError},
    presence::{Audience, News, Presence, Status},
    report::{Refusal, Report, Trouble},
    settings::{Identity, Network, Prepare, Settings, Setup},
};
use crate::{
    Epoch, PlayerKey, RoomCode,
    session::Transmit,
    wire::{self, Farewell, Lobby, Message, Profile, Version, Voice},
};

/// A peer that leaves this many messages unread is not playing.
const MAX_BACKLOG: usize = 1024;
/// iroh would wait 3 s for an unreachable peer to acknowledge a close.
const CLOSING_TIME: Duration = Duration::from_millis(100);

/// Which end of a room this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Opens it.
    Host,
    /// Looks for it.
    Guest,
}

/// A room to open or join.
pub struct Plan {
    /// Which of the two.
    pub role: Role,
    /// The room's code.
    pub code: RoomCode,
    /// For a host: others may have the same code, so the room opens only if none of them is hosting.
    pub is_standing: bool,
    /// For a host: who may come in at first.
    pub admission: Admission,
    /// For a guest: more ways to the host.
    pub invite: Option<Invite>,
    /// Which routes may be used.
    pub network: Network,
    /// This player. The transport fills in the key, the relays and the frame cost.
    pub profile: Profile,
    /// Only games with the same revision play together.
    pub emulation_revision: u16,
    /// Reads the player's files.
    pub prepare: Prepare,
}

/// Whom a host lets in, besides a guest who has a seat already.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Admission {
    /// No one, unless a seat is kept for them.
    pub is_locked: bool,
    /// Those for whom a seat is kept.
    pub expected: Vec<PlayerKey>,
}

/// What a host's or guest's tasks share.
struct Room {
    bridge: Arc<Bridge>,
    keys: RoomKeys,
    endpoints: Endpoints,
    version: Version,
    profile: Profile,
    identity: Identity,
    code: RoomCode,
}

impl Room {
    fn profile(&self) -> Profile {
        Profile { frame_cost: self.bridge.frame_cost(), ..self.profile.clone() }
    }
}

/// The frame thread's handle. Dropping it says farewell and joins the thread, in about a tenth of a second.
pub struct Transport {
    bridge: Arc<Bridge>,
    backlog: VecDeque<(Epoch, Message)>,
    thread: Thread,
}

impl Transport {
    /// Starts the thread. Anything else that goes wrong comes as a [`Report`].
    pub fn start(plan: Plan) -> io::Result<Self> {
        let bridge = Arc::new(Bridge::new());
        let (working, failing) = (bridge.clone(), bridge.clone());
        let thread = Thread::spawn(move || run(plan, &working), move |why| failing.report_last(Report::Failed(why)))?;
        Ok(Self { bridge, backlog: VecDeque::new(), thread })
    }

    /// Call it on every frame: without it, the peer is told that this player is paused.
    pub fn note_frame(&self, now: Instant, frame_cost: Duration) {
        self.bridge.note_frame(now, frame_cost);
    }

    /// The next thing that has happened.
    pub fn poll(&mut self) -> Option<Report> {
        if self.backlog.len() > MAX_BACKLOG {
            self.backlog.clear();
            return Some(Report::Violation("no sign of reading its messages"));
        }
        self.bridge.messages_out.take_from(&mut self.backlog);
        self.bridge.next_report()
    }

    /// Queues something for the link. When that falls behind, old datagrams are dropped, and messages never are.
    pub fn send(&mut self, transmit: Transmit) {
        match transmit {
            Transmit::Datagram(packet) => self.bridge.datagrams_out.push_dropping_oldest(packet),
            Transmit::Control(epoch, control) => self.backlog.push_back((epoch, Message::Control(control))),
        }
        self.bridge.messages_out.take_from(&mut self.backlog);
    }

    /// Queues voice. It leaves with the next input, in the same packet, or is dropped if it can't leave soon.
    pub fn speak(&self, voice: Voice) {
        self.bridge.voice_out.push_dropping_oldest((Instant::now(), voice));
    }

    /// Queues a message for the link with this epoch.
    pub fn tell(&mut self, epoch: Epoch, lobby: Lobby) {
        self.backlog.push_back((epoch, Message::Lobby(lobby)));
        self.bridge.messages_out.take_from(&mut self.backlog);
    }

    /// For a host: changes who may come in.
    pub fn admit(&self, admission: Admission) {
        self.bridge.admission.push_dropping_oldest(admission);
    }

    /// For a host: closes the link and frees the seat, with the room still open. [`Report::Vacated`] follows.
    pub fn dismiss(&self, farewell: Farewell) {
        self.bridge.dismissals.push_dropping_oldest(farewell);
    }

    /// Starts to close everything, without waiting.
    pub fn close(&self, farewell: Farewell) {
        // Only the first farewell counts.
        let _ = self.bridge.closing.try_push(farewell);
    }

    /// Whether the thread has ended, so that a drop would not wait.
    pub fn is_closed(&self) -> bool {
        self.thread.has_ended()
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        self.close(Farewell::Left);
    }
}

fn runtime() -> Result<tokio::runtime::Runtime, String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| format!("The network can't start: {error}."))
}

fn run(plan: Plan, bridge: &Arc<Bridge>) -> Result<(), String> {
    let Setup { settings, identity, notices } = (plan.prepare)()?;
    notices.into_iter().for_each(|notice| bridge.report_if_room(Report::Notice(notice)));
    let route = plan.invite.map(|invite| invite.route);
    let endpoints = Endpoints::new(plan.network, &settings, route.as_ref())?;
    let version = Version { wire: wire::VERSION, emulation: plan.emulation_revision };
    let (code, keys) = (plan.code, RoomKeys::derive(plan.code));
    let profile =
        Profile { key: PlayerKey(*identity.key().public().as_bytes()), relays: endpoints.own_relays(), ..plan.profile };
    let room = Arc::new(Room { bridge: bridge.clone(), keys, endpoints, version, profile, identity, code });
    let runtime = runtime()?;
    let result = runtime.block_on(async {
        let work = async {
            match plan.role {
                Role::Host => host::serve(&room, plan.is_standing, plan.admission).await,
                Role::Guest => guest::visit(&room).await,
            }
        };
        let mut work = Box::pin(work);
        let (result, farewell) = tokio::select! {
            result = &mut work => (result, Farewell::Violation),
            farewell = bridge.closing.pop() => (Ok(()), farewell),
        };
        // Before the work is dropped, which would close the link with no reason given.
        let _ = tokio::time::timeout(CLOSING_TIME, bridge.say_farewell(farewell)).await;
        result
    });
    runtime.shutdown_timeout(CLOSING_TIME);
    result
}

//! iroh on a thread of its own: finds the other players, and keeps links to them.
//!
//! The frame thread talks to it only through bounded channels and atomics, so no call here waits, apart from a drop.

mod admission;
mod bridge;
mod desk;
mod dial;
mod dispatch;
mod door;
mod endpoint;
mod framing;
mod greeting;
mod guest;
mod headroom;
mod host;
mod invite;
mod knock;
mod limit;
mod link;
mod news;
mod outlet;
mod presence;
mod quic;
mod report;
mod routing;
mod settings;
mod spares;
mod switchboard;
mod thread;

use std::{
    collections::VecDeque,
    io,
    sync::Arc,
    time::{Duration, Instant},
};

pub use self::{
    admission::{AdmissionRules, MAX_SPECTATORS},
    greeting::{ALPN, RoomKeys},
    invite::{Invite, InviteError},
    presence::{Audience, News, Presence, Status},
    report::{Meeting, Refusal, NetEvent, Trouble},
    settings::{Identity, Routes, Prepare, Settings, Setup},
};
use self::{
    bridge::{Bridge, Order},
    endpoint::Endpoints,
    routing::To,
    thread::Thread,
};
use crate::{
    FrameCost, Peer, PlayerKey, RoomCode, Seats,
    session::Transmit,
    wire::{self, CloseReason, Lobby, Message, Profile, Version, Voice},
};

/// iroh would wait 3 s for an unreachable peer to acknowledge a close.
const CLOSING_TIME: Duration = Duration::from_millis(100);

/// Which end of a room this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Opens it.
    Host,
    /// Looks for it, to play.
    Guest,
    /// Looks for it, to watch.
    Spectator,
}

/// A room to open or join.
pub struct RoomPlan {
    /// What to do there.
    pub role: Role,
    /// A host's own seats. A guest asks for as many.
    pub seats: Seats,
    /// The room's code.
    pub code: RoomCode,
    /// For a host: others may have the same code, so the room opens only if none of them is hosting.
    pub is_standing: bool,
    /// For a host: who may come in at first.
    pub admission: AdmissionRules,
    /// For a guest: more ways to the host.
    pub invite: Option<Invite>,
    /// Which routes may be used.
    pub network: Routes,
    /// This player. The transport fills in the key, the relays and the frame cost.
    pub profile: Profile,
    /// Only games with the same revision play together.
    pub emulation_revision: u16,
    /// Reads the player's files.
    pub prepare: Prepare,
}

/// What a transport's tasks share.
struct Room {
    bridge: Arc<Bridge>,
    keys: RoomKeys,
    endpoints: Endpoints,
    version: Version,
    profile: Profile,
    identity: Identity,
    code: RoomCode,
    visit: knock::Visit,
}

impl Room {
    fn profile(&self) -> Profile {
        Profile { frame_cost: self.bridge.frame_cost(), ..self.profile.clone() }
    }
}

/// The frame thread's handle. Dropping it says reason and joins the thread, in about a tenth of a second.
pub struct Transport {
    bridge: Arc<Bridge>,
    messages: VecDeque<(To, Message)>,
    orders: VecDeque<Order>,
    thread: Thread,
}

impl Transport {
    /// Starts the thread. Anything else that goes wrong comes as a [`NetEvent`].
    pub fn start(plan: RoomPlan) -> io::Result<Self> {
        let bridge = Arc::new(Bridge::new());
        let (working, failing) = (bridge.clone(), bridge.clone());
        let thread = Thread::spawn(move || run(plan, &working), move |why| failing.report_last(NetEvent::Failed(why)))?;
        Ok(Self { bridge, messages: VecDeque::new(), orders: VecDeque::new(), thread })
    }

    /// Call it on every frame: without it, the others are told that this player is paused.
    pub fn note_frame(&self, now: Instant, frame_cost: FrameCost) {
        self.bridge.note_frame(now, frame_cost);
    }

    /// The next thing that has happened.
    pub fn poll(&mut self) -> Option<NetEvent> {
        self.flush();
        self.bridge.next_report()
    }

    fn flush(&mut self) {
        self.bridge.orders.take_from(&mut self.orders);
        self.bridge.messages_out.take_from(&mut self.messages);
    }

    fn queue(&mut self, to: To, message: Message) {
        self.messages.push_back((to, message));
        self.flush();
    }

    fn order(&mut self, order: Order) {
        self.orders.push_back(order);
        self.flush();
    }

    /// When a link falls behind, old datagrams are dropped, and messages to a player never are.
    pub fn send(&mut self, transmit: Transmit) {
        match transmit {
            Transmit::Datagram(peer, packet) => self.bridge.datagrams_out.push_dropping_oldest((peer, packet)),
            Transmit::Control(peer, epoch, control) => self.queue(To::Link(peer, epoch), Message::Control(control)),
            Transmit::Broadcast(control) => self.queue(To::Spectators, Message::Control(control)),
        }
    }

    /// Queues voice. It leaves with the next input, in the same packet, or is dropped if it can't leave soon.
    pub fn speak(&self, voice: Voice) {
        self.bridge.voice_out.push_dropping_oldest((Instant::now(), voice));
    }

    /// Queues a message for the current link to that machine, or else for every link.
    pub fn tell(&mut self, peer: Option<Peer>, lobby: Lobby) {
        self.queue(peer.map_or(To::Everyone, To::Peer), Message::Lobby(lobby));
    }

    /// For a host: changes who may come in.
    pub fn admit(&mut self, admission: AdmissionRules) {
        self.order(Order::Admit(admission));
    }

    /// For a host: closes the link to that machine and frees its seats, with the room still open.
    pub fn dismiss(&mut self, peer: Peer, reason: CloseReason) {
        self.order(Order::Dismiss(peer, reason));
    }

    /// For a guest who has been elected: opens the room under its code, with these guests in it.
    pub fn lead(&mut self, guests: Vec<Peer>, admission: AdmissionRules) {
        self.order(Order::Lead(guests, admission));
    }

    /// For a guest: that other guest is now the host.
    pub fn follow(&mut self, host: Peer) {
        self.order(Order::Follow(host));
    }

    /// Starts to close everything, without waiting.
    pub fn close(&self, reason: CloseReason) {
        // Only the first reason counts.
        let _ = self.bridge.closing.try_push(reason);
    }

    /// Whether the thread has ended, so that a drop would not wait.
    pub fn is_closed(&self) -> bool {
        self.thread.has_ended()
    }
}

impl Drop for Transport {
    fn drop(&mut self) {
        self.close(CloseReason::Left);
    }
}

fn runtime() -> Result<tokio::runtime::Runtime, String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| format!("The network can't start: {error}."))
}

fn run(plan: RoomPlan, bridge: &Arc<Bridge>) -> Result<(), String> {
    let Setup { settings, identity, notices } = (plan.prepare)()?;
    notices.into_iter().for_each(|notice| bridge.report_if_room(NetEvent::Notice(notice)));
    let route = plan.invite.map(|invite| invite.route);
    let endpoints = Endpoints::new(plan.network, &settings, route.as_ref())?;
    let version = Version { wire: wire::VERSION, emulation: plan.emulation_revision };
    let (code, keys) = (plan.code, RoomKeys::derive(plan.code));
    let profile =
        Profile { key: PlayerKey(*identity.key().public().as_bytes()), relays: endpoints.own_relays(), ..plan.profile };
    let visit = knock::Visit::new(if plan.role == Role::Spectator { 0 } else { plan.seats.len() as u8 });
    let room = Arc::new(Room { bridge: bridge.clone(), keys, endpoints, version, profile, identity, code, visit });
    let runtime = runtime()?;
    let result = runtime.block_on(async {
        let hosting = (plan.role == Role::Host).then_some((plan.seats, plan.is_standing, plan.admission));
        let mut work = Box::pin(switchboard::run(&room, hosting));
        let reason = tokio::select! {
            biased;
            never = dispatch::run(bridge) => match never {},
            result = &mut work => return result,
            reason = bridge.closing.pop() => reason,
        };
        // Before the work is dropped, which would close the links with no reason given.
        let _ = tokio::time::timeout(CLOSING_TIME, dispatch::say_farewell(bridge, reason)).await;
        Ok(())
    });
    runtime.shutdown_timeout(CLOSING_TIME);
    result
}

//! Every other computer that this one knows of in its room, and the link to each. `host.rs` and `guest.rs` have what
//! only one of the two roles does.
//!
//! A guest dials its host, and a later guest dials an earlier one. A host's successor is the earliest guest, so the
//! other guests' links to it serve unchanged when it takes over.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use iroh::SecretKey;
use n0_future::{
    task::{self, AbortOnDropHandle},
    time::{self, MissedTickBehavior},
};
use tokio::sync::mpsc;
use web_time::Instant;

use super::{
    channels::MembershipCommand,
    context::Context,
    dial::{self, DialResult},
    endpoint::{EndpointKind, MAX_ADDRESSES, MAX_SPARES},
    framing,
    handshake::Connection,
    host_state::HostState,
    keys::{self, Side},
    link::Link,
    listener::Listener,
    platform, quic,
    sender::LinkSender,
    spares::Spares,
    task_event::{LinkEnd, TaskEvent, TaskEvents},
};
use crate::{
    Epoch, Peer, PlayerKey, Seats,
    room::{HostPauses, NetEvent, NetFailure, Owner, Refusal, Role, RoomPlan},
    wire::{self, Answer, CloseReason, GuestInfo, JoinRequest, Linked, PeerAddress},
};

const UPDATE_EVERY: Duration = Duration::from_millis(100);
/// An answer fits any honest peer's flow-control window, so writing it doesn't wait.
const WRITE_ANSWER_TIMEOUT: Duration = Duration::from_millis(100);
/// The most bytes in a peer's encoded address.
const MAX_ADDRESS_LEN: usize = 2 << 10;

/// What this computer knows of another.
pub(super) struct PeerRecord {
    pub(super) owner: Owner,
    pub(super) seats: Seats,
    pub(super) address: Option<PeerAddress>,
    /// It is kept after it has ended, to tell how long the silence has been.
    link: Option<Link>,
    /// The `visit` and `number` of the peer's join request for that link. None if this computer dialled it.
    request: Option<(u64, u32)>,
    /// The peer's `visit` on that link, whoever dialled.
    pub(super) visit: Option<u64>,
    /// Gets a first link to the peer, or watches the current one and replaces it.
    pub(super) dial_task: Option<AbortOnDropHandle<()>>,
    /// The last list of guests that the peer sent. It is kept unused until the peer is known to be the host.
    pub(super) guest_list: Option<Vec<GuestInfo>>,
    /// On the current link, the peer has been sent what every link starts with: the list of guests if this computer is
    /// its host, or this computer's address if the peer is the host.
    pub(super) is_informed: bool,
}

impl PeerRecord {
    pub(super) fn new(owner: Owner, seats: Seats) -> Self {
        Self {
            owner,
            seats,
            address: None,
            link: None,
            request: None,
            visit: None,
            dial_task: None,
            guest_list: None,
            is_informed: false,
        }
    }

    pub(super) fn is_spectator(&self) -> bool {
        self.seats.is_empty()
    }

    pub(super) fn link(&self) -> Option<&Arc<LinkSender>> {
        self.link.as_ref().map(|link| &link.sender)
    }

    pub(super) fn is_silent(&self) -> bool {
        self.link().is_none_or(|link| link.is_silent())
    }

    pub(super) fn silence(&self) -> Duration {
        self.link().map_or(Duration::MAX, |link| link.silence())
    }

    /// Whether the current link came from a later request than this one, which was delayed and must not replace it.
    pub(super) fn has_newer_link_than(&self, request: &JoinRequest) -> bool {
        self.request.is_some_and(|(visit, number)| visit == request.visit && number >= request.number)
    }

    /// Takes an address that another computer has sent, unless it is oversized. Dialling starts again if it has changed.
    pub(super) fn update_address(&mut self, address: PeerAddress) {
        let is_oversized = address.addresses.len() > MAX_ADDRESSES
            || address.spares.len() > MAX_SPARES
            || wire::encode(&address).len() > MAX_ADDRESS_LEN;
        if !is_oversized && self.address.as_ref() != Some(&address) {
            self.address = Some(address);
            self.dial_task = None;
        }
    }

    fn retire_link(&mut self) {
        if let Some(link) = self.link.take() {
            // A link that this computer dialled has an endpoint to itself. Any other runs on a listener's.
            let has_own_endpoint = self.request.is_none();
            link.retire(has_own_endpoint);
        }
    }
}

/// This computer's place in the room.
pub(super) enum Membership {
    /// It has not yet found the room, or opened it.
    Outside,
    /// It is a guest or spectator of this host. That stays so after the host has left, until there is another.
    Guest(KnownHost),
    Host(Box<HostState>),
}

#[derive(Clone, Copy)]
pub(super) struct KnownHost {
    pub(super) peer: Peer,
    pub(super) owner: Owner,
    pub(super) seats: Seats,
}

impl Membership {
    /// This computer's host, if it is a guest.
    pub(super) fn known_host(&self) -> Option<KnownHost> {
        match self {
            Self::Guest(host) => Some(*host),
            Self::Outside | Self::Host(_) => None,
        }
    }

    pub(super) fn host_state(&mut self) -> Option<&mut HostState> {
        match self {
            Self::Host(state) => Some(state),
            Self::Outside | Self::Guest(_) => None,
        }
    }
}

pub(super) struct Peers {
    pub(super) context: Arc<Context>,
    pub(super) events: TaskEvents,
    pub(super) own_peer: Peer,
    pub(super) own_seats: Seats,
    pub(super) membership: Membership,
    pub(super) records: BTreeMap<Peer, PeerRecord>,
    /// Where players dial this computer. Callers are sent to the last, and earlier ones stay while a link uses them.
    pub(super) listeners: Vec<Listener>,
    pub(super) spares: Spares,
    /// The address that this computer, as a guest, last sent to its host.
    pub(super) announced_address: Option<PeerAddress>,
    /// Looks for the room: at first, and whenever it may have moved to another host.
    pub(super) search_task: Option<AbortOnDropHandle<()>>,
    /// The players who could have taken the room over.
    pub(super) possible_successors: Vec<PlayerKey>,
    pub(super) host_pauses: HostPauses,
    /// The epoch of the last link that this computer accepted.
    last_epoch: Epoch,
}

/// Returns only if the room can't be opened, or after reporting that this computer has been refused.
pub(super) async fn run(context: &Arc<Context>, plan: RoomPlan) -> Result<(), NetFailure> {
    let channels = &context.channels;
    let (events, mut task_events) = mpsc::channel(16);
    let mut peers = Peers::new(context.clone(), events);
    match plan.role {
        Role::Host if plan.code_may_be_in_use && dial::is_code_in_use(context).await => {
            channels.report_and_wait(NetEvent::Refused(Refusal::CodeInUse)).await;
            return Ok(());
        }
        Role::Host => peers.open_room(plan.seats, plan.admission).await?,
        Role::Guest | Role::Spectator => peers.look_for_room().await?,
    }
    let mut updates = time::interval(UPDATE_EVERY);
    updates.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            biased;
            command = channels.commands.pop() => peers.handle_command(command),
            Some(event) = task_events.recv() => {
                if let Err(refusal) = peers.handle_task_event(event).await {
                    channels.report_and_wait(NetEvent::Refused(refusal)).await;
                    return Ok(());
                }
            }
            _ = updates.tick() => {}
        }
        peers.note_host_pause();
        match peers.membership {
            Membership::Outside => {}
            Membership::Guest(host) => peers.update_as_guest(host.peer).await,
            Membership::Host(_) => peers.update_as_host().await,
        }
        channels.flush_backlog();
    }
}

impl Peers {
    fn new(context: Arc<Context>, events: TaskEvents) -> Self {
        Self {
            spares: Spares::new(context.endpoints.relay_urls()),
            context,
            events,
            own_peer: Peer(0),
            own_seats: Seats::NONE,
            membership: Membership::Outside,
            records: BTreeMap::new(),
            listeners: Vec::new(),
            announced_address: None,
            search_task: None,
            possible_successors: Vec::new(),
            host_pauses: HostPauses::default(),
            last_epoch: Epoch(0),
        }
    }

    fn handle_command(&mut self, command: MembershipCommand) {
        match command {
            MembershipCommand::Admit(rules) => self.set_admission_rules(rules),
            MembershipCommand::Dismiss(peer, reason) => self.dismiss(peer, reason),
            MembershipCommand::BecomeHost(guests, rules) => self.become_host(&guests, rules),
            MembershipCommand::ChangeHost(host) => self.change_host(host),
            MembershipCommand::AskForSeats(pads) => self.ask_for_seats(pads),
            MembershipCommand::Rename(name) => self.context.rename(name),
        }
    }

    /// An error ends the room.
    async fn handle_task_event(&mut self, event: TaskEvent) -> Result<(), Refusal> {
        match event {
            TaskEvent::Called(caller) if self.is_hosting() => self.answer_as_host(*caller).await,
            TaskEvent::Called(caller) => self.answer_as_guest(*caller).await,
            TaskEvent::Dialled(peer, result) => return self.handle_dial_result(peer, result),
            TaskEvent::LinkEnded(peer, epoch, end) => self.handle_link_end(peer, epoch, end),
            TaskEvent::RelayIsBack => self.spares.start_afresh(),
            TaskEvent::GuestList(peer, guests) => {
                if let Some(record) = self.records.get_mut(&peer) {
                    record.guest_list = Some(guests);
                }
            }
            TaskEvent::Address(peer, address) => {
                if let Some(record) = self.records.get_mut(&peer) {
                    record.update_address(address);
                }
            }
        }
        Ok(())
    }

    fn handle_link_end(&mut self, peer: Peer, epoch: Epoch, end: LinkEnd) {
        let Some(record) = self.records.get(&peer) else { return };
        let Some(link) = record.link().filter(|link| link.epoch == epoch) else { return };
        match end {
            LinkEnd::ClosedByPeer(reason) => self.remove_and_report(peer, reason),
            LinkEnd::Violation(what) if self.is_hosting() || self.is_own_host(peer) => {
                self.context.channels.report_violation(peer, what);
            }
            // A spectator has no seat to keep. If it comes back, it does so as a newcomer.
            LinkEnd::Lost if record.is_spectator() => self.remove_and_report(peer, CloseReason::TimedOut),
            // One guest can't dismiss another, so a violation between two of them only ends their link.
            LinkEnd::Lost | LinkEnd::Violation(_) => {
                quic::hang_up(&link.connection);
                self.context.channels.report_link_closed(peer, epoch);
            }
        }
    }

    fn note_host_pause(&mut self) {
        let is_paused = match self.membership.known_host() {
            Some(host) => {
                let link = self.records.get(&host.peer).and_then(PeerRecord::link);
                link.is_some_and(|link| link.pings().peer_paused_since.is_some())
            }
            None => self.context.channels.is_paused(),
        };
        self.host_pauses.note(Instant::now(), is_paused);
    }

    pub(super) fn is_hosting(&self) -> bool {
        matches!(self.membership, Membership::Host(_))
    }

    /// Whether this computer is a guest of that peer.
    pub(super) fn is_own_host(&self, peer: Peer) -> bool {
        self.membership.known_host().is_some_and(|host| host.peer == peer)
    }

    /// `own_seats` must have been set first.
    pub(super) fn set_membership(&mut self, membership: Membership) {
        self.membership = membership;
        self.search_task = None;
        self.host_pauses = HostPauses::default();
        let mut routing = self.context.routing();
        routing.own_seats = self.own_seats;
        routing.host = self.membership.known_host().map(|host| host.peer);
        routing.listening_spectators.clear();
    }

    /// Forgets a peer and retires its link, without telling the frame thread.
    pub(super) fn remove(&mut self, peer: Peer) -> Option<PeerRecord> {
        let mut record = self.records.remove(&peer)?;
        record.retire_link();
        Some(record)
    }

    pub(super) fn remove_and_report(&mut self, peer: Peer, reason: CloseReason) {
        self.remove(peer);
        self.context.channels.report(NetEvent::PeerLeft(peer, reason));
    }

    /// The peers whose records pass a test.
    pub(super) fn peers_where(&self, test: impl Fn(Peer, &PeerRecord) -> bool) -> Vec<Peer> {
        self.records.iter().filter(|(peer, record)| test(**peer, record)).map(|(peer, _)| *peer).collect()
    }

    /// Opens a listener under a new key, for others to play or watch on.
    pub(super) async fn open_listener(&self) -> Result<Listener, NetFailure> {
        let listener = Listener::open(&self.context, EndpointKind::Play, SecretKey::generate(), self.events.clone());
        Ok(listener.await?.kept_on_a_live_relay(&self.context))
    }

    pub(super) async fn ensure_listening(&mut self) -> Result<(), NetFailure> {
        if self.listeners.is_empty() {
            let listener = self.open_listener().await?;
            self.listeners.push(listener);
        }
        Ok(())
    }

    /// Where players should dial this computer, if it is listening.
    pub(super) fn own_address(&self) -> Option<PeerAddress> {
        Some(PeerAddress { spares: self.spares.addresses(), ..self.listeners.last()?.address() })
    }

    /// Tells a caller that its connection is now a link, with its number and seats and where to redial. Gives the
    /// link's epoch, unless the answer can't be sent.
    pub(super) async fn accept_link(
        &mut self,
        connection: &mut Connection,
        peer: Peer,
        seats: Seats,
        own_address: PeerAddress,
    ) -> Option<Epoch> {
        self.last_epoch.0 += 1;
        let answer = Answer::Linked(Linked {
            epoch: self.last_epoch,
            caller: (peer, seats),
            answerer: (self.own_peer, self.own_seats),
            hosts: self.is_hosting(),
            profile: self.context.profile(),
            slot: self.context.slot,
            signature: keys::sign(&self.context.secret_key, &connection.quic, Side::Answerer)?,
            visit: self.context.visit,
            address: own_address,
        });
        time::timeout(WRITE_ANSWER_TIMEOUT, framing::write(&mut connection.send, &answer)).await.ok()??;
        Some(self.last_epoch)
    }

    /// Makes the connection the peer's link, in place of any other. `request` is the peer's, unless this computer
    /// dialled.
    pub(super) fn start_link(
        &mut self,
        peer: Peer,
        connection: Connection,
        epoch: Epoch,
        request: Option<&JoinRequest>,
    ) {
        let Some(record) = self.records.get_mut(&peer) else { return };
        record.retire_link();
        record.link = Some(Link::start(&self.context, connection, peer, record.seats, epoch, self.events.clone()));
        record.request = request.map(|request| (request.visit, request.number));
        if let Some(request) = request {
            record.visit = Some(request.visit);
        }
        record.dial_task = None;
        record.is_informed = false;
    }
}

/// Runs a dial to that peer, or with no peer a search for the room, until it ends or the handle is dropped.
pub(super) fn spawn_dial_task(
    events: &TaskEvents,
    peer: Option<Peer>,
    dial: impl Future<Output = DialResult> + platform::Spawnable + 'static,
) -> AbortOnDropHandle<()> {
    let events = events.clone();
    AbortOnDropHandle::new(task::spawn(async move {
        let _ = events.send(TaskEvent::Dialled(peer, dial.await)).await;
    }))
}

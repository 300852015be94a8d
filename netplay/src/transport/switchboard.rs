//! Every machine that this one knows of in its room, and the link to each.
//!
//! A guest dials its host, and a later guest an earlier one. The heir to a host is the earliest guest, so the others'
//! links to it serve unchanged when it takes over.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use iroh::SecretKey;
use tokio::{sync::mpsc, task::JoinSet};

use super::{
    AdmissionRules, NetEvent, NetFailure, Refusal, Role, Room, RoomKeys,
    bridge::Order,
    desk::Desk,
    dial,
    door::{Door, MAX_ADDRESSES},
    endpoint::EndpointKind,
    framing,
    link::{self, Link},
    news::{Ending, Line, News, Reached},
    spares::{MAX_SPARES, Spares},
};
use crate::{
    Epoch, Peer, PlayerKey, Seats,
    room::Owner,
    session::Arrival,
    wire::{self, Answer, CloseReason, GuestInfo, JoinRequest, Linked, PeerAddress},
};

const CHECK_EVERY: Duration = Duration::from_millis(100);
const MAX_DIRECTIONS_LEN: usize = 2 << 10;

#[derive(Default)]
pub(super) struct Contact {
    pub(super) owner: Owner,
    pub(super) seats: Seats,
    pub(super) directions: Option<PeerAddress>,
    /// It stays after it has ended, to tell how long the silence has been.
    pub(super) link: Option<Link>,
    /// The visit and number of its knock, if that is how the link came.
    knock: Option<(u64, u32)>,
    pub(super) dialler: Option<JoinSet<()>>,
    /// The last list that it sent, which counts once it is known to be the host.
    pub(super) fellows: Option<Vec<GuestInfo>>,
    /// It has been told the latest list of fellows, or the latest directions to this machine.
    pub(super) is_informed: bool,
}

impl Contact {
    pub(super) fn new(owner: Owner, seats: Seats) -> Self {
        Self { owner, seats, ..Self::default() }
    }

    pub(super) fn is_silent(&self) -> bool {
        self.link.as_ref().is_none_or(|link| link.outlet.is_silent())
    }

    pub(super) fn silence(&self) -> Duration {
        self.link.as_ref().map_or(Duration::MAX, |link| link.outlet.silence())
    }

    /// A delayed knock must not displace a newer link.
    pub(super) fn is_outdated(&self, knock: &JoinRequest) -> bool {
        self.knock.is_some_and(|(visit, number)| visit == knock.visit && number >= knock.number)
    }

    /// Its dialler starts again with the new directions.
    pub(super) fn redirect(&mut self, directions: Option<PeerAddress>) {
        if directions.as_ref().is_some_and(is_plausible) && self.directions != directions {
            (self.directions, self.dialler) = (directions, None);
        }
    }

    fn retire_link(&mut self) {
        self.link.take().into_iter().for_each(|link| link.retire(self.knock.is_none()));
    }
}

pub(super) struct Switchboard {
    pub(super) room: Arc<Room>,
    pub(super) news: mpsc::Sender<News>,
    pub(super) me: (Peer, Seats),
    /// This machine's host, once it has found one. It stays when that host has left.
    pub(super) host: Option<(Peer, Owner, Seats)>,
    /// Only a host has one.
    pub(super) desk: Option<Desk>,
    pub(super) contacts: BTreeMap<Peer, Contact>,
    /// The last is the one that callers are sent to. Earlier ones stay while a link uses them.
    pub(super) doors: Vec<Door>,
    pub(super) spares: Spares,
    pub(super) told_door: Option<PeerAddress>,
    pub(super) search: Option<JoinSet<()>>,
    /// The players who could have taken the room over.
    pub(super) heirs: Vec<PlayerKey>,
    epoch: Epoch,
}

/// Returns once there is nothing more to try, and has reported why. A host gives its seats, whether its code is a
/// standing one, and its rules.
pub(super) async fn run(room: &Arc<Room>, hosting: Option<(Seats, bool, AdmissionRules)>) -> Result<(), NetFailure> {
    let (news, mut inbox) = mpsc::channel(16);
    let (me, contacts, doors, heirs, epoch) = Default::default();
    let (spares, host, desk, told_door, search) = (Spares::new(room.endpoints.relay_urls()), None, None, None, None);
    let mut board = Switchboard {
        room: room.clone(),
        news,
        me,
        host,
        desk,
        contacts,
        doors,
        spares,
        told_door,
        search,
        heirs,
        epoch,
    };
    match hosting {
        Some((_, true, _)) if dial::has_rival(room).await => {
            room.bridge.report(NetEvent::Refused(Refusal::CodeInUse)).await;
            return Ok(());
        }
        Some((seats, _, admission)) => board.open_room(seats, admission).await?,
        None => board.look_for_room().await?,
    }
    let mut checks = tokio::time::interval(CHECK_EVERY);
    checks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            biased;
            order = room.bridge.orders.pop() => board.obey(order),
            Some(news) = inbox.recv() => {
                if let Err(refusal) = board.hear(news).await {
                    room.bridge.report(NetEvent::Refused(refusal)).await;
                    return Ok(());
                }
            }
            _ = checks.tick() => {}
        }
        if board.desk.is_some() {
            board.tend_as_host().await
        } else {
            board.tend_as_guest().await
        }
        room.bridge.flush();
    }
}

fn is_plausible(directions: &PeerAddress) -> bool {
    let is_short = directions.addresses.len() <= MAX_ADDRESSES && directions.spares.len() <= MAX_SPARES;
    is_short && wire::encode(directions).len() <= MAX_DIRECTIONS_LEN
}

impl Switchboard {
    fn obey(&mut self, order: Order) {
        match order {
            Order::Admit(admission) => self.admit(admission),
            Order::Dismiss(peer, reason) => self.dismiss(peer, reason),
            Order::Lead(guests, admission) => self.lead(&guests, admission),
            Order::Follow(host) => self.follow(host),
        }
    }

    async fn hear(&mut self, news: News) -> Result<(), Refusal> {
        match news {
            News::Caller(caller) if self.desk.is_some() => self.receive_guest(*caller).await,
            News::Caller(caller) => self.receive_fellow(*caller).await,
            News::Reached(errand, reached) => return self.arrive(errand, reached),
            News::Ended(peer, epoch, ending) => self.lose_link(peer, epoch, ending),
            News::Fellows(peer, fellows) => {
                self.contacts.entry(peer).and_modify(|contact| contact.fellows = Some(fellows));
            }
            News::Door(peer, directions) => {
                self.contacts.entry(peer).and_modify(|contact| contact.redirect(Some(directions)));
            }
        }
        Ok(())
    }

    pub(super) fn is_host(&self, peer: Peer) -> bool {
        self.host.is_some_and(|(host, ..)| host == peer)
    }

    pub(super) fn set_place(&mut self, me: (Peer, Seats), host: Option<(Peer, Owner, Seats)>) {
        (self.me, self.host, self.search) = (me, host, None);
        let mut routing = self.room.bridge.routing();
        (routing.own_seats, routing.host, routing.spectators_listen) = (me.1, host.map(|(host, ..)| host), false);
    }

    fn lose_link(&mut self, peer: Peer, epoch: Epoch, ending: Ending) {
        let Some(contact) = self.contacts.get(&peer) else { return };
        let Some(link) = contact.link.as_ref().filter(|link| link.outlet.epoch == epoch) else { return };
        match ending {
            Ending::CloseReason(reason) => self.part(peer, reason),
            Ending::Violation(what) if self.desk.is_some() || self.is_host(peer) => {
                self.room.bridge.post(NetEvent::Violation(peer, what));
            }
            // A spectator has no seat to keep. If it comes back, it does so as a newcomer.
            Ending::Closed if contact.seats.is_empty() => self.part(peer, CloseReason::TimedOut),
            _ => {
                link::hang_up(&link.outlet.connection);
                self.room.bridge.post_link(peer, epoch, Arrival::Closed);
            }
        }
    }

    pub(super) fn forget(&mut self, peer: Peer) -> Option<Contact> {
        self.contacts.remove(&peer).map(|mut contact| {
            contact.retire_link();
            contact
        })
    }

    pub(super) fn part(&mut self, peer: Peer, reason: CloseReason) {
        self.forget(peer);
        self.room.bridge.post(NetEvent::PeerLeft(peer, reason));
    }

    pub(super) async fn ensure_door(&mut self) -> Result<(), NetFailure> {
        if self.doors.is_empty() {
            self.doors
                .push(Door::open(&self.room, EndpointKind::Play, SecretKey::generate(), self.news.clone()).await?);
        }
        Ok(())
    }

    pub(super) fn directions(&self) -> Option<PeerAddress> {
        Some(self.doors.last()?.directions(self.spares.directions()))
    }

    /// Returns the epoch of the link that the line is to be.
    pub(super) async fn answer(
        &mut self,
        line: &mut Line,
        caller: (Peer, Seats),
        directions: PeerAddress,
    ) -> Option<Epoch> {
        self.epoch.0 += 1;
        let signature = RoomKeys::vouch(&self.room.identity.key(), &line.connection, Role::Host)?;
        let (epoch, hosts, profile) = (self.epoch, self.desk.is_some(), self.room.profile());
        let (answerer, slot) = (self.me, self.room.identity.slot);
        let answer = Answer::Linked(Linked { epoch, caller, answerer, hosts, profile, slot, signature, directions });
        // It fits any honest peer's flow-control window, so it doesn't wait.
        tokio::time::timeout(CHECK_EVERY, framing::write(&mut line.send, &answer)).await.ok()?.map(|()| epoch)
    }

    /// `knock` is the peer's, unless this machine dialled.
    pub(super) fn start_link(&mut self, peer: Peer, line: Line, epoch: Epoch, knock: Option<&JoinRequest>) {
        let Some(contact) = self.contacts.get_mut(&peer) else { return };
        contact.retire_link();
        contact.link = Some(Link::start(line, (peer, contact.seats), epoch, &self.room.bridge, self.news.clone()));
        (contact.knock, contact.dialler, contact.is_informed) =
            (knock.map(|knock| (knock.visit, knock.number)), None, false);
    }

    /// Runs a dialler or a search, until the task is dropped.
    pub(super) fn send_on_errand(
        news: &mpsc::Sender<News>,
        errand: Option<Peer>,
        work: impl Future<Output = Reached> + Send + 'static,
    ) -> JoinSet<()> {
        let (mut task, news) = (JoinSet::new(), news.clone());
        task.spawn(async move { _ = news.send(News::Reached(errand, work.await)).await });
        task
    }
}

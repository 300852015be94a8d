//! What [`Peers`] does as a guest or spectator: it finds the room, keeps its links up, and finds the room again if that
//! moves to another host.

use web_time::Instant;

use super::{
    dial::{self, DialResult, Target},
    dispatch, endpoint,
    handshake::{Accepted, Caller},
    peers::{KnownHost, Membership, PeerRecord, Peers, spawn_dial_task},
    quic,
    search::Search,
};
use crate::{
    Peer, PlayerKey, SEATS,
    room::{Meeting, NetEvent, NetFailure, Refusal},
    session::SEARCH_AFTER,
    wire::{CloseReason, GuestInfo, Linked, Message},
};

impl Peers {
    /// Starts the first search for the room, which reports what may be wrong if it takes long.
    pub(super) async fn look_for_room(&mut self) -> Result<(), NetFailure> {
        let search = Search::open(self.context.clone(), true).await?;
        self.search_task = Some(spawn_dial_task(&self.events, None, search.run()));
        Ok(())
    }

    /// `dialled` is none for a search. A refusal is returned only if it is final: one from this computer's own host, or
    /// from the room that it is looking for as a guest.
    pub(super) fn handle_dial_result(&mut self, dialled: Option<Peer>, result: DialResult) -> Result<(), Refusal> {
        match dialled {
            Some(peer) => {
                if let Some(record) = self.records.get_mut(&peer) {
                    record.dial_task = None;
                }
            }
            None => self.search_task = None,
        }
        match result {
            Ok(accepted) => self.handle_accepted(*accepted),
            Err(refusal) if self.is_changing_place() && dialled.is_some_and(|peer| self.is_own_host(peer)) => {
                self.stay_in_place();
                self.context.channels.report(NetEvent::PlaceRefused(refusal));
            }
            Err(refusal) => {
                if !self.is_hosting() && dialled.is_none_or(|peer| self.is_own_host(peer)) {
                    return Err(refusal);
                }
            }
        }
        Ok(())
    }

    /// Dials the host afresh for that many seats, or to watch. The link stays up meanwhile.
    pub(super) fn ask_for_seats(&mut self, pads: u8) {
        if let Some(host) = self.membership.known_host().and_then(|host| self.records.get_mut(&host.peer)) {
            host.dial_task = None;
            self.context.set_pads(pads);
        }
    }

    /// Whether this guest has asked to watch, or this spectator to play.
    fn is_changing_place(&self) -> bool {
        (self.context.pads() == 0) != self.own_seats.is_empty()
    }

    /// Drops that wish.
    pub(super) fn stay_in_place(&self) {
        if self.is_changing_place() {
            self.context.set_pads(self.own_seats.len() as u8);
        }
    }

    /// The connection is a new link to a known peer, or the first link to a new host, or else it is closed.
    fn handle_accepted(&mut self, Accepted { connection, terms }: Accepted) {
        let Linked { epoch, caller, answerer: (peer, seats), hosts: is_host, profile, slot, visit, address, .. } =
            terms;
        let is_known = self.records.get(&peer).is_some_and(|record| {
            let is_restarted_host = is_host && record.visit.is_some_and(|earlier| earlier != visit);
            record.owner.0 == profile.key && !is_restarted_host
        });
        if is_known && caller == (self.own_peer, self.own_seats) && !self.is_hosting() {
            self.context.channels.report_link_opened(peer, epoch);
        } else if is_host && self.may_join(profile.key) && !self.context.channels.is_backlog_full() {
            let (own_peer, own_seats) = caller;
            self.own_peer = own_peer;
            self.own_seats = own_seats;
            self.join(KnownHost { peer, owner: (profile.key, slot), seats });
            let meeting = Meeting { peer, seats, epoch, profile };
            self.context.channels.report(NetEvent::Joined(meeting, own_peer, own_seats));
        } else {
            if is_host {
                // That host has given this computer seats, which it should free.
                quic::close(&connection.quic, CloseReason::Left);
            } else {
                quic::hang_up(&connection.quic);
            }
            return endpoint::close_in_background(connection.endpoint);
        }
        if let Some(record) = self.records.get_mut(&peer) {
            record.address = Some(address);
            record.visit = Some(visit);
        }
        self.start_link(peer, connection, epoch, None);
    }

    /// Whether to join the host with this key as a newcomer. Anyone with the code can open a room under it, so a
    /// computer that has been in a room follows only someone who was in it too.
    fn may_join(&self, key: PlayerKey) -> bool {
        let is_successor = self.possible_successors.contains(&key);
        match &self.membership {
            Membership::Outside => true,
            Membership::Host(_) => is_successor,
            Membership::Guest(host) => key == host.owner.0 || (is_successor && self.may_have_lost_room(host.peer)),
        }
    }

    /// Whether this guest's host is gone, silent or long paused, so that another may have taken over.
    fn may_have_lost_room(&self, host: Peer) -> bool {
        self.records.get(&host).is_none_or(PeerRecord::is_silent) || self.host_pauses.is_replaceable(Instant::now())
    }

    /// Forgets everyone, and starts afresh as this host's guest.
    fn join(&mut self, host: KnownHost) {
        // Those who stayed with a host who has been replaced then look for the room at once.
        if self.is_hosting() {
            for link in self.records.values().filter_map(PeerRecord::link) {
                quic::close(&link.connection, CloseReason::Left);
            }
        }
        for peer in self.peers_where(|_, _| true) {
            self.remove(peer);
        }
        self.records.insert(host.peer, PeerRecord::new(host.owner, host.seats));
        self.set_membership(Membership::Guest(host));
        self.possible_successors.clear();
        self.spares.close();
    }

    /// That other guest has been elected, and the link to it stays as it is.
    pub(super) fn change_host(&mut self, peer: Peer) {
        let Some(&PeerRecord { owner, seats, .. }) = self.records.get(&peer) else {
            return self.context.channels.report(NetEvent::PeerLeft(peer, CloseReason::Left));
        };
        if let Some(last_host) = self.membership.known_host()
            && last_host.peer != peer
        {
            self.remove(last_host.peer);
        }
        self.set_membership(Membership::Guest(KnownHost { peer, owner, seats }));
        self.announced_address = None;
    }

    /// Links to a caller only if it is a later guest whom the host has listed.
    pub(super) async fn answer_as_guest(&mut self, Caller { mut connection, request }: Caller) {
        let owner = (request.profile.key, request.slot);
        let is_caller =
            |peer, record: &PeerRecord| peer > self.own_peer && !self.is_own_host(peer) && record.owner == owner;
        let Some(&peer) = self.peers_where(is_caller).first() else { return };
        let seats = self.records[&peer].seats;
        if !self.records[&peer].has_newer_link_than(&request)
            && let Some(own_address) = self.own_address()
            && let Some(epoch) = self.accept_link(&mut connection, peer, seats, own_address).await
        {
            self.context.channels.report_link_opened(peer, epoch);
            self.start_link(peer, connection, epoch, Some(&request));
        }
    }

    pub(super) async fn update_as_guest(&mut self, host: Peer) {
        // Each list can add events to the backlog. While that is full the latest list waits, and replaces those before
        // it.
        if !self.context.channels.is_backlog_full()
            && let Some(guests) = self.records.get_mut(&host).and_then(|host| host.guest_list.take())
        {
            self.apply_guest_list(guests);
        }
        // While this guest has no listener the host passes its input on, so a failure is only tried again.
        let has_other_guests = self.records.keys().any(|&peer| peer != host);
        // Even the only guest may take over from a paused host, who must then be able to find it.
        let may_take_over = !self.own_seats.is_empty() && self.host_pauses.is_replaceable(Instant::now());
        if (has_other_guests || may_take_over) && self.ensure_listening().await.is_ok() {
            self.announce_address(host);
        }
        self.start_dial_tasks(host);
        self.look_for_new_host(host);
    }

    fn apply_guest_list(&mut self, mut guests: Vec<GuestInfo>) {
        guests.retain(|guest| guest.peer != self.own_peer && !self.is_own_host(guest.peer) && !guest.seats.is_empty());
        guests.truncate(SEATS - 1);
        self.possible_successors = guests.iter().map(|guest| guest.owner.0).collect();
        let is_listed = |peer| guests.iter().any(|guest| guest.peer == peer);
        for peer in self.peers_where(|peer, _| !self.is_own_host(peer) && !is_listed(peer)) {
            self.remove_and_report(peer, CloseReason::Left);
        }
        // A spectator links only to the host.
        if self.own_seats.is_empty() {
            return;
        }
        for GuestInfo { peer, owner, seats, address } in guests {
            let record = self.records.entry(peer).or_insert_with(|| PeerRecord::new(owner, seats));
            if let Some(address) = address {
                record.update_address(address);
            }
        }
    }

    /// Tells the host where the other guests can dial this one: on every new link, and when that has changed.
    fn announce_address(&mut self, host: Peer) {
        let Some(address) = self.own_address() else { return };
        let has_changed = self.announced_address.as_ref() != Some(&address);
        self.announced_address = Some(address.clone());
        let Some(host) = self.records.get_mut(&host) else { return };
        if (has_changed || !host.is_informed)
            && let Some(link) = host.link()
        {
            dispatch::send(&self.context, link, &Message::Address(address));
        }
        host.is_informed = true;
    }

    /// Keeps a dial task running for the host and for each earlier guest. A later guest may have been elected while this
    /// one was paused, so one that is silent is dialled too while the host is away.
    fn start_dial_tasks(&mut self, host: Peer) {
        let may_have_moved = self.may_have_lost_room(host);
        let is_changing_place = self.is_changing_place();
        for (&peer, record) in &mut self.records {
            let is_dialled = peer == host || peer < self.own_peer || may_have_moved && record.is_silent();
            if !is_dialled {
                record.dial_task = None;
            } else if record.dial_task.is_none()
                && let Some(target) = record.address.as_ref().and_then(Target::from_address)
            {
                let context = self.context.clone();
                let current_link = record.link().filter(|_| !(is_changing_place && peer == host)).cloned();
                record.dial_task = Some(spawn_dial_task(&self.events, Some(peer), async move {
                    match current_link {
                        Some(link) => dial::replace(&context, &link, &target).await,
                        None => dial::connect(&context, &target).await,
                    }
                }));
            }
        }
    }

    /// Searches under the room's code while the host is gone or long silent. Someone else may have taken over, or
    /// the host may have restarted.
    fn look_for_new_host(&mut self, host: Peer) {
        let is_host_there = self.records.get(&host).is_some_and(|host| host.silence() < SEARCH_AFTER);
        // Only a host sends a list of guests. A search would replace the link on which its welcome is arriving.
        let is_linked_to_successor =
            self.records.values().any(|record| record.guest_list.is_some() && !record.is_silent());
        if is_host_there || is_linked_to_successor {
            self.search_task = None;
        } else if self.search_task.is_none() {
            let search = Search::for_moved_room(self.context.clone());
            self.search_task = Some(spawn_dial_task(&self.events, None, search));
        }
    }
}

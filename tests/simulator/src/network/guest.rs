//! The calling side: finding a room, keeping links up, and finding the room again if it moves to another host.

use std::time::Duration;

use contra_netplay::{
    Peer,
    room::{Meeting, NetEvent, Refusal, Role, Trouble},
    session::{Arrival, SEARCH_AFTER},
    wire::{CloseReason, Profile},
};

use super::{
    connection::{End, EndId},
    model::{Network, Task},
    room::{Contact, Dial, Place, Record, Visit},
};
use crate::clock::{ms, secs};

const DIAL_EVERY: Duration = ms(500);
const ANSWER_TIMEOUT: Duration = secs(2);
/// The wait before looking for a room that may have moved.
pub(super) const SEARCH_DELAY: Duration = ms(700);
/// How long a first search goes on before the player is told that no one answers.
const TROUBLE_AFTER: Duration = secs(6);
/// How long a host must be silent to be replaced.
pub(super) const REPLACED_AFTER: Duration = secs(10);

/// A request for a link.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub(super) caller: Visit,
    pub(super) answerer: Visit,
    pub(super) pads: usize,
    /// The answerer's number as the caller knows it, or none for a search.
    dialled: Option<Peer>,
    attempt: u32,
}

/// The answer that makes a connection a link.
pub(super) struct Acceptance {
    pub(super) request: Request,
    pub(super) is_from_host: bool,
    pub(super) profile: Profile,
}

impl Network {
    pub(super) fn update_outside(&mut self, who: usize) {
        let now = self.now;
        let room = self.room_mut(who);
        if room.plan.role == Role::Host {
            return self.open_room_when_due(who);
        }
        room.search.get_or_insert_default();
        if now - room.began >= TROUBLE_AFTER && !std::mem::replace(&mut room.has_reported_trouble, true) {
            self.report(who, NetEvent::Trouble(Trouble::NoRoom));
        }
        self.dial(who, None, self.host_under_code(who));
    }

    /// Of the hosts that this computer can reach under its code, the one who began last.
    pub(super) fn host_under_code(&self, who: usize) -> Option<Visit> {
        let rooms = self.nodes.iter().filter_map(|node| node.room.as_ref());
        let hosts = rooms.filter_map(|room| match &room.place {
            Place::Host(host) if room.plan.code == self.room(who).plan.code => Some((host.since, room.own.visit)),
            _ => None,
        });
        let reachable = hosts.filter(|(_, host)| host.who != who && self.can_talk(who, host.who));
        reachable.max_by_key(|(since, _)| *since).map(|(_, host)| host)
    }

    /// Searches at the target, after a delay, for as long as this is called with `is_wanted`.
    fn search(&mut self, who: usize, is_wanted: bool, target: impl FnOnce(&Self) -> Option<Visit>) {
        let next_at = self.now + SEARCH_DELAY;
        if is_wanted {
            self.room_mut(who).search.get_or_insert(Dial { attempt: 0, next_at });
            self.dial(who, None, target(self));
        } else {
            self.room_mut(who).search = None;
        }
    }

    /// Makes the next attempt, if it is due.
    pub(super) fn dial(&mut self, who: usize, dialled: Option<Peer>, target: Option<Visit>) {
        let now = self.now;
        if self.room_mut(who).dial(dialled).is_none_or(|dial| now < dial.next_at) {
            return;
        }
        self.counter += 1;
        let attempt = self.counter;
        let mut next_at = now + DIAL_EVERY;
        if let Some(answerer) = target.filter(|&target| self.is_current(target) && self.can_talk(who, target.who))
            && let Some(trip) = self.link.trip(now, &mut self.dice)
        {
            let request =
                Request { caller: self.room(who).own.visit, answerer, pads: self.room(who).pads, dialled, attempt };
            let due = now + self.link.round_trip + trip;
            self.schedule.add(due, Task::Request(request));
            next_at = due + ANSWER_TIMEOUT;
        }
        *self.room_mut(who).dial(dialled).unwrap() = Dial { attempt, next_at };
    }

    pub(super) fn is_awaited(&mut self, Request { caller, dialled, attempt, .. }: Request) -> bool {
        self.is_current(caller) && self.room_mut(caller.who).dial(dialled).is_some_and(|dial| dial.attempt == attempt)
    }

    /// It is final only from this computer's own host, or from the room that it is looking for as a guest.
    pub(super) fn take_refusal(&mut self, request: Request, refusal: Refusal) {
        let who = request.caller.who;
        if !self.is_awaited(request) {
            return;
        }
        let room = self.room_mut(who);
        if room.is_changing_place() && request.dialled.is_some_and(|peer| room.is_own_host(peer)) {
            room.stay_in_place();
            self.report(who, NetEvent::PlaceRefused(refusal));
        } else if !room.is_hosting() && request.dialled.is_none_or(|peer| room.is_own_host(peer)) {
            self.report(who, NetEvent::Refused(refusal));
            self.drop_room(who);
        }
    }

    /// The connection is a new link to a known peer, or the first link to a new host, or else it is closed.
    pub(super) fn take_acceptance(&mut self, id: EndId, Acceptance { request, is_from_host, profile }: Acceptance) {
        if !self.is_awaited(request) {
            return self.send_close(id, None);
        }
        let End { own, other, epoch, .. } = self.ends[id.0];
        let who = own.visit.who;
        if request.dialled.is_none() {
            self.room_mut(who).search = None;
        }
        let room = self.room(who);
        let is_known = room.records.get(&other.peer).is_some_and(|record| {
            let is_restarted_host = is_from_host && record.contact.visit != other.visit;
            record.contact.visit.who == other.visit.who && !is_restarted_host
        });
        if is_known && own == room.own && !room.is_hosting() {
            self.report_arrival(id, Arrival::Linked);
        } else if is_from_host && self.may_join(who, other.visit.who) {
            let was_hosting = room.is_hosting();
            for peer in room.peers_where(|_| true) {
                // Those who stayed with a host who has been replaced then look for the room at once.
                if let Some(end) = self.room(who).records[&peer].link.filter(|_| was_hosting) {
                    self.close(end, Some(CloseReason::Left));
                }
                self.remove(who, peer);
            }
            let room = self.room_mut(who);
            room.own = own;
            room.set_place(Place::Guest(other));
            room.possible_successors.clear();
            let meeting = Meeting { peer: other.peer, seats: other.seats, epoch, profile };
            self.report(who, NetEvent::Joined(meeting, own.peer, own.seats));
        } else {
            // A host has given this computer seats, which it should free.
            return self.send_close(id, is_from_host.then_some(CloseReason::Left));
        }
        self.start_link(id);
    }

    /// A computer that has been in a room follows only someone who was in it too.
    fn may_join(&self, who: usize, new_host: usize) -> bool {
        let room = self.room(who);
        let is_successor = room.possible_successors.contains(&new_host);
        match &room.place {
            Place::Outside => true,
            Place::Host(_) => is_successor,
            Place::Guest(host) => {
                new_host == host.visit.who || (is_successor && self.may_have_lost_room(who, host.peer))
            }
        }
    }

    /// Whether this guest's host is gone, silent or long paused, so that another may have taken over.
    fn may_have_lost_room(&self, who: usize, host: Peer) -> bool {
        let room = self.room(who);
        room.records.get(&host).is_none_or(|record| self.is_silent(record))
            || room.host_pauses.is_replaceable(self.instant())
    }

    pub(super) fn change_host(&mut self, who: usize, peer: Peer) {
        let Some(host) = self.room(who).records.get(&peer).map(|record| record.contact) else {
            return self.report(who, NetEvent::PeerLeft(peer, CloseReason::Left));
        };
        if let Some(last_host) = self.room(who).known_host().filter(|last_host| last_host.peer != peer) {
            self.remove(who, last_host.peer);
        }
        self.room_mut(who).set_place(Place::Guest(host));
    }

    pub(super) fn ask_for_seats(&mut self, who: usize, pads: u8) {
        let room = self.room_mut(who);
        if let Some(host) = room.known_host().and_then(|host| room.records.get_mut(&host.peer)) {
            host.dial = Dial::default();
            room.pads = pads.into();
        }
    }

    /// Links to a caller only if it is a later guest whom the host has listed.
    pub(super) fn answer_as_guest(&mut self, request: Request) {
        let room = self.room(request.answerer.who);
        if let Some(caller) = room.record_of(request.caller.who).map(|record| record.contact)
            && caller.peer > room.own.peer
            && !room.is_own_host(caller.peer)
        {
            let end = self.accept(request, Contact { visit: request.caller, ..caller });
            self.report_arrival(end, Arrival::Linked);
        }
    }

    pub(super) fn update_as_guest(&mut self, who: usize, host: Peer) {
        if let Some(guests) = self.room_mut(who).records.get_mut(&host).and_then(|host| host.guest_list.take()) {
            self.apply_guest_list(who, guests);
        }
        let room = self.room(who);
        // A later guest may have been elected while this one was paused.
        let dials_later_guests = self.may_have_lost_room(who, host);
        let is_dialled =
            |record: &&Record| record.contact.peer == host || record.contact.peer < room.own.peer || dials_later_guests;
        let needs_link =
            |record: &&Record| self.is_silent(record) || record.contact.peer == host && room.is_changing_place();
        for contact in
            Vec::from_iter(room.records.values().filter(is_dialled).filter(needs_link).map(|record| record.contact))
        {
            self.dial(who, Some(contact.peer), Some(contact.visit));
        }

        let room = self.room(who);
        let is_host_there = room.records.get(&host).is_some_and(|host| self.silence(host) < SEARCH_AFTER);
        // Only a host sends a list of guests.
        let is_linked_to_successor =
            room.records.values().any(|record| record.guest_list.is_some() && !self.is_silent(record));
        let must_search = !is_host_there && !is_linked_to_successor;
        self.search(who, must_search, |network| network.host_under_code(who));
    }

    fn apply_guest_list(&mut self, who: usize, mut guests: Vec<Contact>) {
        let room = self.room_mut(who);
        guests.retain(|guest| guest.peer != room.own.peer && !room.is_own_host(guest.peer));
        room.possible_successors = guests.iter().map(|guest| guest.visit.who).collect();
        let is_listed = |peer| guests.iter().any(|guest| guest.peer == peer);
        for peer in room.peers_where(|contact| !room.is_own_host(contact.peer) && !is_listed(contact.peer)) {
            self.remove_and_report(who, peer, CloseReason::Left);
        }
        // A spectator links only to the host.
        let room = self.room_mut(who);
        if !room.own.seats.is_empty() {
            for guest in guests {
                room.records.entry(guest.peer).or_insert_with(|| Record::new(guest)).contact.visit = guest.visit;
            }
        }
    }
}

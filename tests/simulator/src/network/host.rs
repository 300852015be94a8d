//! The answering side: opening a room, letting newcomers in, and telling guests of each other.

use std::{cmp::Ordering, time::Duration};

use contra_netplay::{
    Peer,
    room::{AdmissionRules, Invite, Meeting, NetEvent, Refusal, Route},
    session::Arrival,
    wire::CloseReason,
};

use super::{
    connection::{EndId, StreamItem},
    guest::{Acceptance, REPLACED_AFTER, Request, SEARCH_DELAY},
    model::{Network, Task, key_of},
    room::{Contact, Dial, HostState, Place, Record},
};
use crate::clock::ms;

/// How long a host looks for another room with its code.
const OTHER_HOST_TIMEOUT: Duration = ms(800);
/// A new host numbers its newcomers from the next multiple of this.
const PEER_NUMBERS_PER_HOST: u32 = 1 << 16;

fn refusal_for(reason: CloseReason) -> Refusal {
    match reason {
        CloseReason::Full => Refusal::Full,
        CloseReason::Locked => Refusal::Locked,
        CloseReason::Removed => Refusal::Removed,
        CloseReason::NoSpectators => Refusal::NoSpectators,
        CloseReason::NoSitting => Refusal::NoSitting,
        other => unreachable!("admission never gives {other:?}"),
    }
}

impl Network {
    pub(super) fn open_room_when_due(&mut self, who: usize) {
        let room = self.room(who);
        if room.plan.code_may_be_in_use {
            if self.host_under_code(who).is_some() {
                self.report(who, NetEvent::Refused(Refusal::CodeInUse));
                return self.drop_room(who);
            }
            if self.now - room.began < OTHER_HOST_TIMEOUT {
                return;
            }
        }
        let room = self.room_mut(who);
        room.own.seats = room.plan.seats;
        let rules = room.plan.admission.clone();
        self.start_hosting(who, Peer(0), rules);
    }

    fn start_hosting(&mut self, who: usize, last_peer: Peer, rules: AdmissionRules) {
        let admission = AdmissionRules::default();
        let since = self.now;
        self.room_mut(who).set_place(Place::Host(HostState { admission, last_peer, since }));
        self.set_admission_rules(who, rules);
        self.report(who, NetEvent::Opened);
        self.report(who, NetEvent::Invite(Invite { code: self.room(who).plan.code, route: Route::default() }));
    }

    pub(super) fn become_host(&mut self, who: usize, guests: &[Peer], rules: AdmissionRules) {
        let room = self.room(who);
        let highest = room.records.keys().fold(room.own.peer, |highest, &peer| highest.max(peer));
        for peer in room.peers_where(|contact| !guests.contains(&contact.peer)) {
            if let Some(end) = self.room_mut(who).records.remove(&peer).and_then(|record| record.link) {
                self.close(end, None);
            }
        }
        self.room_mut(who).stay_in_place();
        for record in self.room_mut(who).records.values_mut() {
            record.dial = Default::default();
        }
        for &guest in guests.iter().filter(|guest| !self.room(who).records.contains_key(guest)) {
            self.report(who, NetEvent::PeerLeft(guest, CloseReason::Left));
        }
        self.start_hosting(who, Peer((highest.0 | (PEER_NUMBERS_PER_HOST - 1)) + 1), rules);
    }

    pub(super) fn set_admission_rules(&mut self, who: usize, rules: AdmissionRules) {
        let room = self.room_mut(who);
        // A command that comes while the room is opening waits for it.
        room.plan.admission = rules.clone();
        let Some(host) = room.host_state() else { return };
        host.admission = rules.clone();
        for Contact { peer, seats, visit } in Vec::from_iter(room.records.values().map(|record| record.contact)) {
            if let Some(reason) = rules.bars(key_of(visit.who), seats.is_empty()) {
                self.dismiss(who, peer, reason);
                self.report(who, NetEvent::PeerLeft(peer, reason));
            }
        }
    }

    pub(super) fn dismiss(&mut self, who: usize, peer: Peer, reason: CloseReason) {
        if let Some(end) = self.room_mut(who).records.remove(&peer).and_then(|record| record.link) {
            self.close(end, Some(reason));
        }
    }

    pub(super) fn answer(&mut self, request: Request) {
        let Request { caller, answerer, .. } = request;
        if !self.is_awaited(request) || !self.is_current(answerer) || self.is_cut(caller.who, answerer.who) {
            return;
        }
        let revision_of = |who| self.room(who).plan.emulation_revision;
        let (ours, theirs) = match revision_of(caller.who).cmp(&revision_of(answerer.who)) {
            Ordering::Equal if self.room(answerer.who).is_hosting() => return self.answer_as_host(request),
            Ordering::Equal => return self.answer_as_guest(request),
            Ordering::Less => (Refusal::TheirsIsOlder, Refusal::OursIsOlder),
            Ordering::Greater => (Refusal::OursIsOlder, Refusal::TheirsIsOlder),
        };
        self.report(answerer.who, NetEvent::TurnedAway(ours));
        self.refuse(request, theirs);
    }

    fn refuse(&mut self, request: Request, refusal: Refusal) {
        if !self.is_cut(request.answerer.who, request.caller.who) {
            self.schedule.add(self.now + self.link.round_trip / 2, Task::Refusal(request, Box::new(refusal)));
        }
    }

    fn answer_as_host(&mut self, request: Request) {
        let who = request.answerer.who;
        let profile = self.profile(request.caller.who);
        let pads = request.pads;
        let room = self.room_mut(who);
        let earlier = room.record_of(request.caller.who).map(|record| record.contact);
        // A player who comes back to watch, or a spectator who comes back to play, is a newcomer.
        let returning = earlier.filter(|earlier| earlier.seats.is_empty() == (pads == 0));
        let taken = room.guests().fold(room.own.seats, |taken, guest| taken | guest.contact.seats);
        let spectators = room.records.len() - room.guests().count();
        let seats = match returning {
            Some(returning) => Ok(returning.seats),
            None => room.host_state().unwrap().admission.seat(profile.key, pads, taken, spectators),
        };
        let seats = match seats {
            Ok(seats) => seats,
            Err(reason) => {
                if reason == CloseReason::Full && pads > 0 && earlier.is_none() {
                    self.report(who, NetEvent::NoSeatFor(profile.name));
                }
                return self.refuse(request, refusal_for(reason));
            }
        };
        let host = room.host_state().unwrap();
        if pads == 0 {
            host.admission.visitors.note_watching(profile.key);
        }
        if let Some(returning) = returning {
            let end = self.accept(request, Contact { visit: request.caller, ..returning });
            self.report_arrival(end, Arrival::Linked);
        } else {
            host.last_peer.0 += 1;
            let peer = host.last_peer;
            if let Some(earlier) = earlier {
                self.remove_and_report(who, earlier.peer, CloseReason::ChangedPlace);
            }
            let end = self.accept(request, Contact { peer, seats, visit: request.caller });
            self.report(who, NetEvent::PeerAdded(Meeting { peer, seats, epoch: self.ends[end.0].epoch, profile }));
        }
        self.announce_guests(who);
    }

    /// Makes a link to the caller, in that place, and tells it so. Returns the answerer's end.
    pub(super) fn accept(&mut self, request: Request, caller: Contact) -> EndId {
        let who = request.answerer.who;
        self.room_mut(who).last_epoch.0 += 1;
        let room = self.room(who);
        let acceptance = Acceptance { request, is_from_host: room.is_hosting(), profile: self.profile(who) };
        let end = self.connect(room.own, caller, room.last_epoch);
        self.start_link(end);
        self.send_on_stream(end, StreamItem::Acceptance(Box::new(acceptance)));
        end
    }

    pub(super) fn update_as_host(&mut self, who: usize) {
        self.announce_guests(who);
        self.look_for_successor(who);
    }

    /// Dials each guest who may have been elected: any that fell silent while this host was long paused, or all of them once
    /// all have been silent for long.
    fn look_for_successor(&mut self, who: usize) {
        let room = self.room(who);
        let is_cut_off = room.guests().count() > 1 && room.guests().all(|guest| self.silence(guest) >= REPLACED_AFTER);
        let may_be_elected = |guest: &&Record| {
            is_cut_off || self.is_silent(guest) && room.host_pauses.could_explain(self.silence(guest), self.instant())
        };
        let candidates = Vec::from_iter(room.guests().filter(may_be_elected).map(|guest| guest.contact));
        let not_before = self.now + SEARCH_DELAY;
        let room = self.room_mut(who);
        room.possible_successors = candidates.iter().map(|guest| guest.visit.who).collect();
        for record in room.records.values_mut().filter(|record| !candidates.contains(&record.contact)) {
            record.dial = Dial { attempt: 0, next_at: not_before };
        }
        for guest in candidates {
            self.dial(who, Some(guest.peer), Some(guest.visit));
        }
    }

    /// Sends the list of guests on every new link, and to everyone when it has changed.
    fn announce_guests(&mut self, who: usize) {
        let room = self.room_mut(who);
        let guests = Vec::from_iter(room.guests().map(|guest| guest.contact));
        let mut uninformed = Vec::new();
        for record in room.records.values_mut().filter(|record| record.announced_guests.as_ref() != Some(&guests)) {
            record.announced_guests = Some(guests.clone());
            uninformed.extend(record.link);
        }
        for end in uninformed {
            self.send_on_stream(end, StreamItem::GuestList(guests.clone()));
        }
    }
}

//! The switchboard of a host: it keeps the room open, lets newcomers in, and introduces its guests to each other.

use std::{sync::Arc, time::Duration};

use iroh::{Endpoint, SecretKey};
use tokio::task::JoinSet;

use super::{
    AdmissionRules, Invite, Meeting, NetEvent, NetFailure, Refusal, Room,
    desk::Desk,
    dispatch,
    door::{Door, GREETING_TIME},
    endpoint::EndpointKind,
    framing, knock, link,
    news::{Caller, Line},
    switchboard::{Contact, Switchboard},
};
use crate::{
    Peer, Seats,
    session::{Arrival, REPLACED_AFTER},
    wire::{Answer, CloseReason, GuestInfo, Message, PeerAddress},
};

/// An invite waits this long for the host's relay to be known, and is looked over as often afterwards.
const INVITE_TIME: Duration = Duration::from_secs(3);
/// A new host's numbers start at a multiple of this, past any that the last gave out without its knowing.
const NUMBERS_A_TERM: u32 = 1 << 16;

async fn issue_invites(room: Arc<Room>, rendezvous: Endpoint) {
    if !room.endpoints.relay_urls().is_empty() {
        let _ = tokio::time::timeout(INVITE_TIME, rendezvous.online()).await;
    }
    let mut issued = None;
    loop {
        let route = room.endpoints.route_to(&rendezvous);
        if issued.as_ref() != Some(&route) {
            issued = Some(route.clone());
            room.bridge.report(NetEvent::Invite(Invite { code: room.code, route })).await;
        }
        tokio::time::sleep(INVITE_TIME).await;
    }
}

async fn diagnose(room: Arc<Room>, rendezvous: Endpoint) {
    if let Some(trouble) = room.endpoints.diagnose(&rendezvous).await {
        room.bridge.report(NetEvent::Trouble(trouble)).await;
    }
}

impl Switchboard {
    pub(super) async fn open_room(&mut self, seats: Seats, admission: AdmissionRules) -> Result<(), NetFailure> {
        self.set_place((Peer(0), seats), None);
        self.desk = Some(Desk::default());
        self.admit(admission);
        self.ensure_open().await
    }

    async fn ensure_open(&mut self) -> Result<(), NetFailure> {
        self.ensure_door().await?;
        if let Some(desk) = self.desk.as_mut().filter(|desk| desk.rendezvous.is_none()) {
            let (room, mut tasks) = (&self.room, JoinSet::new());
            let door =
                Door::open(room, EndpointKind::Rendezvous, room.keys.rendezvous.clone(), self.news.clone()).await?;
            room.bridge.post(NetEvent::Opened);
            tasks.spawn(issue_invites(room.clone(), door.endpoint.clone()));
            tasks.spawn(diagnose(room.clone(), door.endpoint.clone()));
            desk.rendezvous = Some((door, tasks));
        }
        Ok(())
    }

    /// Anyone who is left out can come back as a newcomer.
    pub(super) fn lead(&mut self, guests: &[Peer], admission: AdmissionRules) {
        let highest = self.contacts.keys().fold(self.me.0, |highest, &peer| highest.max(peer));
        let mut desk = Desk::default();
        desk.last_peer = Peer((highest.0 | (NUMBERS_A_TERM - 1)).saturating_add(1));
        desk.usher.former.extend(self.host.map(|(_, owner, seats)| (owner, seats)));
        for peer in Vec::from_iter(self.contacts.keys().copied().filter(|peer| !guests.contains(peer))) {
            self.contacts[&peer].link.iter().for_each(|link| link::hang_up(&link.outlet.connection));
            desk.usher.former.extend(self.forget(peer).map(|contact| (contact.owner, contact.seats)));
        }
        self.contacts.values_mut().for_each(|contact| contact.dialler = None);
        self.set_place(self.me, None);
        self.desk = Some(desk);
        self.admit(admission);
        // One of them may have said reason since the session counted it.
        let gone = guests.iter().filter(|guest| !self.contacts.contains_key(guest));
        gone.for_each(|&guest| self.room.bridge.post(NetEvent::PeerLeft(guest, CloseReason::Left)));
    }

    pub(super) fn admit(&mut self, admission: AdmissionRules) {
        let Some(desk) = &mut self.desk else { return };
        let spectators = admission.spectators;
        (desk.usher.admission, self.room.bridge.routing().spectators_listen) = (admission, spectators.may_listen);
        let shut_out = self.contacts.iter().filter(|(_, contact)| contact.seats.is_empty() && spectators.are_shut_out);
        for peer in Vec::from_iter(shut_out.map(|(&peer, _)| peer)) {
            self.dismiss(peer, CloseReason::NoSpectators);
            self.room.bridge.post(NetEvent::PeerLeft(peer, CloseReason::NoSpectators));
        }
    }

    pub(super) fn dismiss(&mut self, peer: Peer, reason: CloseReason) {
        let link = self.contacts.get(&peer).and_then(|contact| contact.link.as_ref());
        link.into_iter().for_each(|link| link::close(&link.outlet.connection, reason));
        if let (Some(contact), Some(desk), CloseReason::Removed) = (self.forget(peer), &mut self.desk, reason) {
            desk.usher.note_removed(contact.owner);
        }
    }

    fn players(&self) -> impl Iterator<Item = (&Peer, &Contact)> {
        self.contacts.iter().filter(|(_, contact)| !contact.seats.is_empty())
    }

    pub(super) async fn receive_guest(&mut self, Caller { mut line, knock }: Caller) {
        let (owner, watches) = ((knock.profile.key, knock.slot), knock.pads == 0);
        let earlier = self.contacts.iter().find(|(_, contact)| contact.owner == owner).map(|(&peer, _)| peer);
        let known = earlier.filter(|peer| self.contacts[peer].seats.is_empty() == watches);
        let taken = self.players().fold(self.me.1, |taken, (_, contact)| taken | contact.seats);
        let watching = self.contacts.len() - self.players().count();
        let Some(desk) = &self.desk else { return };
        let seats = match known {
            Some(peer) => Ok(self.contacts[&peer].seats),
            None => desk.usher.seat(owner, knock.pads.into(), taken, watching),
        };
        if knock.profile.game.id != self.room.profile.game.id && matches!(seats, Ok(_) | Err(CloseReason::Full)) {
            self.room.bridge.report_if_room(NetEvent::TurnedAway(Refusal::DifferentGame(knock.profile.game)));
            return answer_and_close(line, Answer::DifferentGame(self.room.profile.game.clone()));
        }
        let Ok(seats) = seats.inspect_err(|&reason| link::close(&line.connection, reason)) else { return };
        let is_outdated = earlier.is_some_and(|peer| self.contacts[&peer].is_outdated(&knock));
        if is_outdated || known.is_none() && self.room.bridge.is_swamped() {
            return;
        }
        let Some((is_right_door, directions)) = self.door_for(&line, watches).await else { return };
        if !is_right_door {
            return answer_and_close(line, Answer::GoTo(directions));
        }
        let Some(desk) = &mut self.desk else { return };
        let peer = known.unwrap_or_else(|| {
            desk.last_peer.0 = desk.last_peer.0.wrapping_add(1);
            desk.last_peer
        });
        if watches {
            desk.usher.note_watching(owner);
        }
        let Some(epoch) = self.answer(&mut line, (peer, seats), directions).await else { return };
        if known.is_some() {
            self.room.bridge.post_link(peer, epoch, Arrival::Linked);
        } else {
            earlier.into_iter().for_each(|earlier| self.part(earlier, CloseReason::Left));
            self.contacts.insert(peer, Contact::new(owner, seats));
            self.room.bridge.post(NetEvent::PeerAdded(Meeting { peer, seats, epoch, profile: knock.profile.clone() }));
        }
        self.start_link(peer, line, epoch, Some(&knock));
    }

    /// Whether a caller may stay at the door that it came to, and where it should dial next.
    async fn door_for(&mut self, line: &Line, watches: bool) -> Option<(bool, PeerAddress)> {
        let is_its_door = |door: &Door| door.endpoint.id() == line.endpoint.id();
        if watches {
            let gallery = &mut self.desk.as_mut()?.gallery;
            if gallery.is_none() {
                *gallery =
                    Door::open(&self.room, EndpointKind::Play, SecretKey::generate(), self.news.clone()).await.ok();
            }
            return gallery.as_ref().map(|door| (is_its_door(door), door.directions(Vec::new())));
        }
        self.doors.extend(self.spares.take(line.endpoint.id()));
        Some((self.doors.iter().any(is_its_door), self.directions()?))
    }

    pub(super) async fn tend_as_host(&mut self) {
        // A new host's port may still be the last host's, so it tries until that is free.
        let _ = self.ensure_open().await;
        self.introduce();
        self.announce_new_door();
        let is_used = |door: &Door| {
            let mut links = self.contacts.values().filter_map(|contact| contact.link.as_ref());
            links.any(|link| link.outlet.endpoint.id() == door.endpoint.id())
        };
        let earlier_doors = ..self.doors.len().saturating_sub(1);
        self.doors.extract_if(earlier_doors, |door| !is_used(door)).for_each(Door::shut);
        if !self.players().any(|(_, contact)| contact.is_silent()) {
            self.spares.shut();
        } else if self.spares.keep_open(&self.room, &self.news).await
            && let Some(door) = self.doors.last()
        {
            // Where the system announces no change of network, as on Android, this is how iroh learns of one.
            door.endpoint.network_change().await;
        }
        self.look_for_successor();
    }

    fn introduce(&mut self) {
        let fellow = |(&peer, contact): (&Peer, &Contact)| {
            let Contact { owner, seats, ref directions, .. } = *contact;
            GuestInfo { peer, owner, seats, directions: directions.clone() }
        };
        let fellows = Vec::from_iter(self.players().map(fellow));
        let Some(desk) = &mut self.desk else { return };
        let is_news = desk.fellows != fellows;
        for contact in self.contacts.values_mut().filter(|contact| is_news || !contact.is_informed) {
            let mut fellows = fellows.clone();
            fellows.iter_mut().filter(|_| contact.seats.is_empty()).for_each(|fellow| fellow.directions = None);
            let link = contact.link.as_ref();
            link.into_iter()
                .for_each(|link| dispatch::send(&self.room.bridge, &link.outlet, Message::Fellows(fellows.clone())));
            contact.is_informed = true;
        }
        desk.fellows = fellows;
    }

    /// When one guest has taken a spare, the others need the key of the next.
    fn announce_new_door(&mut self) {
        let door = self.doors.last().map(|door| door.endpoint.id());
        let earlier = self.desk.as_mut().and_then(|desk| std::mem::replace(&mut desk.door, door));
        if earlier.is_some_and(|earlier| Some(earlier) != door)
            && let Some(directions) = self.directions()
        {
            for link in self.players().filter_map(|(_, guest)| guest.link.as_ref()) {
                dispatch::send(&self.room.bridge, &link.outlet, Message::Door(directions.clone()));
            }
        }
    }

    /// Guests who have all been silent for long may have elected the earliest of them.
    fn look_for_successor(&mut self) {
        let is_cut_off =
            self.players().count() > 1 && self.players().all(|(_, guest)| guest.silence() >= REPLACED_AFTER);
        let heir =
            self.players().next().filter(|_| is_cut_off).and_then(|(_, heir)| knock::target(heir.directions.as_ref()?));
        match heir {
            None => self.search = None,
            Some(heir) if self.search.is_none() => {
                self.heirs = self.players().map(|(_, guest)| guest.owner.0).collect();
                self.search_at(heir);
            }
            Some(_) => {}
        }
    }
}

fn answer_and_close(mut line: Line, answer: Answer) {
    tokio::spawn(tokio::time::timeout(GREETING_TIME, async move {
        framing::write(&mut line.send, &answer).await;
        // Closing first could lose the answer.
        line.connection.closed().await;
    }));
}

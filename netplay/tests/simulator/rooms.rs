//! A model of who the transport links to whom: joining, redialling, introductions, and a room that moves.

use std::collections::BTreeMap;

use contra_netplay::{
    Peer, Seats,
    session::{Arrival, Event},
};
use rand::RngExt;

use crate::{machine::NetEvent, network::secs, world::World};

#[derive(Default)]
pub(crate) struct RoomState {
    pub(crate) place: (Peer, Seats),
    /// By machine.
    pub(crate) contacts: BTreeMap<usize, (Peer, Seats)>,
    pub(crate) is_hosting: bool,
    /// It stays when that host has left.
    pub(crate) host: Option<usize>,
    pub(crate) is_down: bool,
    last_peer: u32,
}

impl RoomState {
    pub(crate) fn new(is_hosting: bool) -> Self {
        Self { is_hosting, ..Self::default() }
    }

    fn players(&self) -> impl Iterator<Item = usize> {
        self.contacts.iter().filter(|(_, (_, seats))| !seats.is_empty()).map(|(&who, _)| who)
    }

    fn machine_of(&self, peer: Peer) -> Option<usize> {
        self.contacts.iter().find(|(_, (known, _))| *known == peer).map(|(&who, _)| who)
    }
}

impl World {
    /// The machine stays down until it is restarted.
    pub(crate) fn crash(&mut self, who: usize) -> &mut Self {
        self.everyone().filter(|&other| other != who).for_each(|other| self.drop_link(who, other));
        self.forget_answers_to(who);
        (self.machines[who].session, self.machines[who].inbox) = (None, Vec::new());
        self.rooms[who] = RoomState { is_down: true, ..RoomState::default() };
        self
    }

    /// Each reason is one packet.
    pub(crate) fn leave(&mut self, who: usize) -> &mut Self {
        for other in Vec::from_iter(self.rooms[who].contacts.keys().copied()) {
            if !self.is_silent((other, who)) && self.can_reach(who, other) && !self.dice.random_bool(self.link.loss) {
                self.remove_contact(other, who);
            }
        }
        self.crash(who)
    }

    /// It comes back as a guest or spectator.
    pub(crate) fn restart(&mut self, who: usize) -> &mut Self {
        self.rooms[who].is_down = false;
        self
    }

    fn remove_contact(&mut self, who: usize, gone: usize) {
        if let Some((peer, _)) = self.rooms[who].contacts.remove(&gone) {
            self.drop_link(who, gone);
            self.post(who, NetEvent::PeerRemoved(peer));
        }
    }

    /// What the core does about an event.
    pub(crate) fn react(&mut self, who: usize, peer: Peer, event: &Event) {
        let room = &mut self.rooms[who];
        match (event, room.machine_of(peer)) {
            (Event::Ended { .. }, Some(guest)) if room.is_hosting => self.remove_contact(who, guest),
            (Event::Ended { .. }, _) if !room.is_hosting => _ = self.leave(who),
            (Event::NewHost, Some(successor)) => {
                room.host
                    .replace(successor)
                    .into_iter()
                    .for_each(|earlier| _ = self.rooms[who].contacts.remove(&earlier));
            }
            (Event::NewHost, None) if peer == room.place.0 => {
                let guests = Vec::from_iter(self.machines[who].session().players());
                let highest = room.contacts.values().fold(peer, |highest, &(other, _)| highest.max(other));
                (room.is_hosting, room.host, room.last_peer) = (true, None, highest.0 + 0x1_0000);
                room.contacts.retain(|_, (other, _)| guests.contains(other));
                let gone = Vec::from_iter(guests.into_iter().filter(|&guest| room.machine_of(guest).is_none()));
                gone.into_iter().for_each(|guest| self.post(who, NetEvent::PeerRemoved(guest)));
            }
            (Event::NewHost, None) => self.post(who, NetEvent::PeerRemoved(peer)),
            _ => return,
        }
        for other in self.everyone().filter(|other| !self.rooms[who].contacts.contains_key(other)).collect::<Vec<_>>() {
            self.drop_link(who, other);
        }
    }

    pub(crate) fn update_links(&mut self, who: usize) {
        if self.rooms[who].is_down || !self.dice.random_bool(0.2) {
            return;
        }
        let (room, is_long_silent) = (&self.rooms[who], |other| self.silence((who, other)) >= secs(10));
        let looks_for_room = match room.host {
            _ if room.is_hosting => room.players().count() > 1 && room.players().all(is_long_silent),
            None => true,
            Some(host) => !room.contacts.contains_key(&host) || is_long_silent(host),
        };
        let is_room = |&other: &usize| other != who && self.rooms[other].is_hosting && self.can_reach(who, other);
        let own_room = room.host.filter(|host| is_room(host) && self.is_silent((who, *host)));
        if let Some(host) = own_room.or_else(|| self.everyone().find(is_room).filter(|_| looks_for_room))
            && !self.awaits_answer(who)
        {
            self.request_link(who, host);
        }
        if let Some(host) = self.rooms[who].host {
            self.link_to_other_guests(who, host);
        }
    }

    fn request_link(&mut self, who: usize, host: usize) {
        if self.rooms[host].place.1.is_empty() {
            self.rooms[host].place.1 = Seats::ALL.take(self.machines[host].pads);
        }
        let (host_room, pads) = (&self.rooms[host], self.machines[who].pads);
        let (hosts_place, known) = (host_room.place, host_room.contacts.get(&who).copied());
        let free = host_room.contacts.values().fold(Seats::ALL - hosts_place.1, |free, &(_, seats)| free - seats);
        let place = known.unwrap_or((Peer(host_room.last_peer + 1), free.take(pads)));
        let is_back = self.rooms[who].place == place && self.rooms[who].contacts.get(&host) == Some(&hosts_place);
        if is_back && self.rooms[who].host != Some(host) && !self.is_silent((who, host))
            || place.1.is_empty() && pads > 0
        {
            return;
        }
        if !is_back {
            self.everyone().filter(|&other| other != who).for_each(|other| self.drop_link(who, other));
            self.rooms[who] =
                RoomState { place, host: Some(host), contacts: [(host, hosts_place)].into(), ..RoomState::default() };
        }
        let epoch = self.open_link((host, who), |epoch| match is_back {
            true => NetEvent::Arrival(hosts_place.0, epoch, Box::new(Arrival::Linked)),
            false => NetEvent::Joined(place, hosts_place.0, epoch),
        });
        if known.is_some() {
            self.inject((who, host), Arrival::Linked);
        } else {
            self.rooms[host].last_peer += 1;
            self.rooms[host].contacts.insert(who, place);
            self.post(host, NetEvent::PeerAdded([hosts_place, place], epoch));
        }
    }

    /// A later guest dials an earlier one.
    fn link_to_other_guests(&mut self, who: usize, host: usize) {
        let place = self.rooms[who].place;
        if place.1.is_empty() || self.awaits_answer(who) {
            return;
        }
        if !self.is_silent((who, host)) && self.rooms[host].is_hosting {
            let host_room = &self.rooms[host];
            let other_guests = BTreeMap::from_iter(
                host_room.players().filter(|&other| other != who).map(|other| (other, host_room.contacts[&other])),
            );
            for (other, known) in self.rooms[who].contacts.clone() {
                if other != host && other_guests.get(&other) != Some(&known) {
                    self.remove_contact(who, other);
                }
            }
            self.rooms[who].contacts.extend(other_guests);
        }
        for (other, theirs) in self.rooms[who].contacts.clone() {
            let is_expected = self.rooms[other].place == theirs && self.rooms[other].contacts.get(&who) == Some(&place);
            if other != host
                && theirs.0 < place.0
                && is_expected
                && self.is_silent((who, other))
                && self.can_reach(who, other)
                && !self.awaits_answer(other)
            {
                self.open_link((other, who), |epoch| NetEvent::Arrival(theirs.0, epoch, Box::new(Arrival::Linked)));
                self.inject((who, other), Arrival::Linked);
            }
        }
    }
}

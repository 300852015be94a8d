//! A model of which machines the transport links: joining, redialling, links between guests, and a change of host.

use std::collections::BTreeMap;

use contra_netplay::{
    Peer, Seats,
    session::{Arrival, Event},
};
use rand::RngExt;

use crate::{machine::NetEvent, network::secs, world::World};

/// What one machine's transport knows of its room.
#[derive(Default)]
pub(crate) struct RoomState {
    /// This machine's number and seats.
    pub(crate) place: (Peer, Seats),
    /// The number and seats of each other machine that it knows, by index in the world.
    pub(crate) contacts: BTreeMap<usize, (Peer, Seats)>,
    pub(crate) is_hosting: bool,
    /// The index of the machine that it follows. It stays set after that host has left.
    pub(crate) host: Option<usize>,
    /// It has crashed or left, and has not been restarted.
    pub(crate) is_down: bool,
    /// For a host, the last number that it gave a newcomer.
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
        self.drop_all_links(who);
        self.forget_answers_to(who);
        self.machines[who].session = None;
        self.machines[who].inbox.clear();
        self.rooms[who] = RoomState { is_down: true, ..RoomState::default() };
        self
    }

    /// Leaves the room. The close reason is one packet to each machine, so some may miss it.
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

    fn drop_all_links(&mut self, who: usize) {
        for other in self.everyone().filter(|&other| other != who) {
            self.drop_link(who, other);
        }
    }

    fn remove_contact(&mut self, who: usize, gone: usize) {
        if let Some((peer, _)) = self.rooms[who].contacts.remove(&gone) {
            self.drop_link(who, gone);
            self.post(who, NetEvent::PeerRemoved(peer));
        }
    }

    /// Does what the player's room does about an event from its session.
    pub(crate) fn react(&mut self, who: usize, peer: Peer, event: &Event) {
        let room = &mut self.rooms[who];
        match (event, room.machine_of(peer)) {
            (Event::Ended { .. }, Some(guest)) if room.is_hosting => self.remove_contact(who, guest),
            (Event::Ended { .. }, _) if !room.is_hosting => _ = self.leave(who),
            (Event::NewHost, Some(successor)) => {
                if let Some(old_host) = room.host.replace(successor) {
                    room.contacts.remove(&old_host);
                }
            }
            (Event::NewHost, None) if peer == room.place.0 => {
                let guests = Vec::from_iter(self.machines[who].session().players());
                let highest = room.contacts.values().fold(peer, |highest, &(other, _)| highest.max(other));
                room.is_hosting = true;
                room.host = None;
                // Far past any number that the old host may have given out.
                room.last_peer = highest.0 + 0x1_0000;
                room.contacts.retain(|_, (other, _)| guests.contains(other));
                let gone = Vec::from_iter(guests.into_iter().filter(|&guest| room.machine_of(guest).is_none()));
                for guest in gone {
                    self.post(who, NetEvent::PeerRemoved(guest));
                }
            }
            (Event::NewHost, None) => self.post(who, NetEvent::PeerRemoved(peer)),
            _ => return,
        }
        for other in self.everyone().filter(|other| !self.rooms[who].contacts.contains_key(other)).collect::<Vec<_>>() {
            self.drop_link(who, other);
        }
    }

    /// Now and then, redials a silent host, looks for the room, and dials the other guests.
    pub(crate) fn update_links(&mut self, who: usize) {
        if self.rooms[who].is_down || !self.dice.random_bool(0.2) {
            return;
        }
        let room = &self.rooms[who];
        let is_long_silent = |other| self.silence((who, other)) >= secs(10);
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
        let host_room = &self.rooms[host];
        let pads = self.machines[who].pads;
        let hosts_place = host_room.place;
        let known = host_room.contacts.get(&who).copied();
        let free = host_room.contacts.values().fold(Seats::ALL - hosts_place.1, |free, &(_, seats)| free - seats);
        let place = known.unwrap_or((Peer(host_room.last_peer + 1), free.take(pads)));
        let is_back = self.rooms[who].place == place && self.rooms[who].contacts.get(&host) == Some(&hosts_place);
        let is_already_linked = is_back && self.rooms[who].host != Some(host) && !self.is_silent((who, host));
        let is_full = place.1.is_empty() && pads > 0;
        if is_already_linked || is_full {
            return;
        }
        if !is_back {
            self.drop_all_links(who);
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

    /// Takes the list of guests from the host, and dials each earlier guest that it has no working link to.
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

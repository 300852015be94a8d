//! A model of who the transport links to whom: joining, redialling, introductions, and a room that moves.

use std::collections::BTreeMap;

use contra_netplay::{
    Peer, Seats,
    session::{Arrival, Event},
};
use rand::RngExt;

use crate::{machine::Mail, network::secs, world::World};

#[derive(Default)]
pub(crate) struct Board {
    pub(crate) place: (Peer, Seats),
    /// By machine.
    pub(crate) contacts: BTreeMap<usize, (Peer, Seats)>,
    pub(crate) is_hosting: bool,
    /// It stays when that host has left.
    pub(crate) host: Option<usize>,
    pub(crate) is_down: bool,
    last_peer: u32,
}

impl Board {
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
        self.boards[who] = Board { is_down: true, ..Board::default() };
        self
    }

    /// Each reason is one packet.
    pub(crate) fn leave(&mut self, who: usize) -> &mut Self {
        for other in Vec::from_iter(self.boards[who].contacts.keys().copied()) {
            if !self.is_silent((other, who)) && self.can_reach(who, other) && !self.dice.random_bool(self.link.loss) {
                self.part(other, who);
            }
        }
        self.crash(who)
    }

    /// It comes back as a guest or spectator.
    pub(crate) fn restart(&mut self, who: usize) -> &mut Self {
        self.boards[who].is_down = false;
        self
    }

    fn part(&mut self, who: usize, gone: usize) {
        if let Some((peer, _)) = self.boards[who].contacts.remove(&gone) {
            self.drop_link(who, gone);
            self.post(who, Mail::Parted(peer));
        }
    }

    /// What the core does about an event.
    pub(crate) fn react(&mut self, who: usize, peer: Peer, event: &Event) {
        let board = &mut self.boards[who];
        match (event, board.machine_of(peer)) {
            (Event::Ended { .. }, Some(guest)) if board.is_hosting => self.part(who, guest),
            (Event::Ended { .. }, _) if !board.is_hosting => _ = self.leave(who),
            (Event::NewHost, Some(heir)) => {
                board.host.replace(heir).into_iter().for_each(|earlier| _ = self.boards[who].contacts.remove(&earlier));
            }
            (Event::NewHost, None) if peer == board.place.0 => {
                let guests = Vec::from_iter(self.machines[who].session().players());
                let highest = board.contacts.values().fold(peer, |highest, &(other, _)| highest.max(other));
                (board.is_hosting, board.host, board.last_peer) = (true, None, highest.0 + 0x1_0000);
                board.contacts.retain(|_, (other, _)| guests.contains(other));
                let gone = Vec::from_iter(guests.into_iter().filter(|&guest| board.machine_of(guest).is_none()));
                gone.into_iter().for_each(|guest| self.post(who, Mail::Parted(guest)));
            }
            (Event::NewHost, None) => self.post(who, Mail::Parted(peer)),
            _ => return,
        }
        for other in self.everyone().filter(|other| !self.boards[who].contacts.contains_key(other)).collect::<Vec<_>>()
        {
            self.drop_link(who, other);
        }
    }

    pub(crate) fn tend(&mut self, who: usize) {
        if self.boards[who].is_down || !self.dice.random_bool(0.2) {
            return;
        }
        let (board, is_long_silent) = (&self.boards[who], |other| self.silence((who, other)) >= secs(10));
        let looks_for_room = match board.host {
            _ if board.is_hosting => board.players().count() > 1 && board.players().all(is_long_silent),
            None => true,
            Some(host) => !board.contacts.contains_key(&host) || is_long_silent(host),
        };
        let is_room = |&other: &usize| other != who && self.boards[other].is_hosting && self.can_reach(who, other);
        let own_room = board.host.filter(|host| is_room(host) && self.is_silent((who, *host)));
        if let Some(host) = own_room.or_else(|| self.everyone().find(is_room).filter(|_| looks_for_room))
            && !self.is_knocking(who)
        {
            self.knock(who, host);
        }
        if let Some(host) = self.boards[who].host {
            self.meet_fellows(who, host);
        }
    }

    fn knock(&mut self, who: usize, host: usize) {
        if self.boards[host].place.1.is_empty() {
            self.boards[host].place.1 = Seats::ALL.take(self.machines[host].pads);
        }
        let (desk, pads) = (&self.boards[host], self.machines[who].pads);
        let (hosts_place, known) = (desk.place, desk.contacts.get(&who).copied());
        let free = desk.contacts.values().fold(Seats::ALL - hosts_place.1, |free, &(_, seats)| free - seats);
        let place = known.unwrap_or((Peer(desk.last_peer + 1), free.take(pads)));
        let is_back = self.boards[who].place == place && self.boards[who].contacts.get(&host) == Some(&hosts_place);
        if is_back && self.boards[who].host != Some(host) && !self.is_silent((who, host))
            || place.1.is_empty() && pads > 0
        {
            return;
        }
        if !is_back {
            self.everyone().filter(|&other| other != who).for_each(|other| self.drop_link(who, other));
            self.boards[who] =
                Board { place, host: Some(host), contacts: [(host, hosts_place)].into(), ..Board::default() };
        }
        let epoch = self.open_link((host, who), |epoch| match is_back {
            true => Mail::Arrival(hosts_place.0, epoch, Box::new(Arrival::Linked)),
            false => Mail::Joined(place, hosts_place.0, epoch),
        });
        if known.is_some() {
            self.inject((who, host), Arrival::Linked);
        } else {
            self.boards[host].last_peer += 1;
            self.boards[host].contacts.insert(who, place);
            self.post(host, Mail::Met([hosts_place, place], epoch));
        }
    }

    /// A later guest dials an earlier one.
    fn meet_fellows(&mut self, who: usize, host: usize) {
        let place = self.boards[who].place;
        if place.1.is_empty() || self.is_knocking(who) {
            return;
        }
        if !self.is_silent((who, host)) && self.boards[host].is_hosting {
            let desk = &self.boards[host];
            let fellows = BTreeMap::from_iter(
                desk.players().filter(|&other| other != who).map(|other| (other, desk.contacts[&other])),
            );
            for (other, known) in self.boards[who].contacts.clone() {
                if other != host && fellows.get(&other) != Some(&known) {
                    self.part(who, other);
                }
            }
            self.boards[who].contacts.extend(fellows);
        }
        for (other, theirs) in self.boards[who].contacts.clone() {
            let is_expected =
                self.boards[other].place == theirs && self.boards[other].contacts.get(&who) == Some(&place);
            if other != host
                && theirs.0 < place.0
                && is_expected
                && self.is_silent((who, other))
                && self.can_reach(who, other)
                && !self.is_knocking(other)
            {
                self.open_link((other, who), |epoch| Mail::Arrival(theirs.0, epoch, Box::new(Arrival::Linked)));
                self.inject((who, other), Arrival::Linked);
            }
        }
    }
}

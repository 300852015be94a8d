//! What one computer's transport knows of its room.

use std::{collections::BTreeMap, time::Duration};

use contra_netplay::{
    Epoch, FrameCost, Peer, Seats,
    room::{AdmissionRules, HostPauses, RoomPlan},
    session::FramePace,
};

use super::connection::EndId;

/// One stay of one computer in a room. It stands for an address, which is new with each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Visit {
    pub(super) who: usize,
    pub(super) number: u32,
}

/// A computer's place in a room, as a host tells it to others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Contact {
    pub(super) peer: Peer,
    pub(super) seats: Seats,
    pub(super) visit: Visit,
}

/// Attempts to reach one target. Only the answer to the latest counts.
#[derive(Clone, Copy, Default)]
pub(super) struct Dial {
    pub(super) attempt: u32,
    pub(super) next_at: Duration,
}

pub(super) struct Record {
    pub(super) contact: Contact,
    /// It is kept after it has ended, to tell how long the silence has been.
    pub(super) link: Option<EndId>,
    pub(super) dial: Dial,
    /// The last list of guests that the peer sent, until the peer is known to be the host.
    pub(super) guest_list: Option<Vec<Contact>>,
    /// The list of guests that was last sent on the current link.
    pub(super) announced_guests: Option<Vec<Contact>>,
}

impl Record {
    pub(super) fn new(contact: Contact) -> Self {
        Self { contact, link: None, dial: Dial::default(), guest_list: None, announced_guests: None }
    }
}

pub(super) enum Place {
    /// It has not yet found the room, or opened it.
    Outside,
    /// That stays so after the host has left, until there is another.
    Guest(Contact),
    Host(HostState),
}

pub(super) struct HostState {
    pub(super) admission: AdmissionRules,
    /// The number that the last newcomer got.
    pub(super) last_peer: Peer,
    pub(super) since: Duration,
}

pub(super) struct Room {
    pub(super) plan: RoomPlan,
    pub(super) began: Duration,
    pub(super) own: Contact,
    /// How many seats it asks a host for. With none, it watches.
    pub(super) pads: usize,
    pub(super) place: Place,
    pub(super) records: BTreeMap<Peer, Record>,
    /// The computers that could have taken the room over.
    pub(super) possible_successors: Vec<usize>,
    /// While it looks for the room: at first, and whenever that may have moved to another host.
    pub(super) search: Option<Dial>,
    pub(super) has_reported_trouble: bool,
    pub(super) last_epoch: Epoch,
    pub(super) last_frame: Duration,
    pub(super) pace: FramePace,
    pub(super) host_pauses: HostPauses,
    pub(super) frame_cost: FrameCost,
}

impl Room {
    pub(super) fn new(plan: RoomPlan, visit: Visit, now: Duration) -> Self {
        Self {
            pads: plan.seats.len(),
            plan,
            began: now,
            own: Contact { peer: Peer(0), seats: Seats::NONE, visit },
            place: Place::Outside,
            records: BTreeMap::new(),
            possible_successors: Vec::new(),
            search: None,
            has_reported_trouble: false,
            last_epoch: Epoch(0),
            last_frame: now,
            pace: FramePace::default(),
            host_pauses: HostPauses::default(),
            frame_cost: FrameCost::default(),
        }
    }

    pub(super) fn set_place(&mut self, place: Place) {
        self.place = place;
        self.search = None;
        self.host_pauses = HostPauses::default();
    }

    /// Whether this guest has asked to watch, or this spectator to play.
    pub(super) fn is_changing_place(&self) -> bool {
        (self.pads == 0) != self.own.seats.is_empty()
    }

    pub(super) fn stay_in_place(&mut self) {
        if self.is_changing_place() {
            self.pads = self.own.seats.len();
        }
    }

    pub(super) fn is_hosting(&self) -> bool {
        matches!(self.place, Place::Host(_))
    }

    pub(super) fn host_state(&mut self) -> Option<&mut HostState> {
        match &mut self.place {
            Place::Host(host) => Some(host),
            Place::Outside | Place::Guest(_) => None,
        }
    }

    pub(super) fn known_host(&self) -> Option<Contact> {
        match self.place {
            Place::Guest(host) => Some(host),
            Place::Outside | Place::Host(_) => None,
        }
    }

    pub(super) fn is_own_host(&self, peer: Peer) -> bool {
        self.known_host().is_some_and(|host| host.peer == peer)
    }

    /// The peers who have seats, earliest first.
    pub(super) fn guests(&self) -> impl Iterator<Item = &Record> + Clone {
        self.records.values().filter(|record| !record.contact.seats.is_empty())
    }

    pub(super) fn peers_where(&self, test: impl Fn(&Contact) -> bool) -> Vec<Peer> {
        self.records.values().filter(|record| test(&record.contact)).map(|record| record.contact.peer).collect()
    }

    pub(super) fn record_of(&self, who: usize) -> Option<&Record> {
        self.records.values().find(|record| record.contact.visit.who == who)
    }

    /// The dialling of that peer, or with no peer the search.
    pub(super) fn dial(&mut self, peer: Option<Peer>) -> Option<&mut Dial> {
        match peer {
            Some(peer) => Some(&mut self.records.get_mut(&peer)?.dial),
            None => self.search.as_mut(),
        }
    }
}

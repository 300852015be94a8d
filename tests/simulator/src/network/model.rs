//! The network as a whole: it takes the players' commands, and runs what is due.

use std::{collections::BTreeMap, time::Duration};

use contra_netplay::{
    Peer, PlayerKey,
    room::{Nearby, NearbyRoom, NetCommand, NetEvent, Refusal},
    session::{Arrival, Transmit},
    wire::{CloseReason, Message, Profile},
};
use rand::{SeedableRng, rngs::StdRng};
use web_time::Instant;

use super::{
    connection::{End, EndId, StreamItem},
    guest::Request,
    link::Link,
    port::{Command, Lossy, Port},
    presence::Presence,
    room::{Place, Room, Visit},
    schedule::Schedule,
};
use crate::clock::{ms, secs};

pub(super) const TICK: Duration = ms(20);
/// Rooms, presence and settled links are looked after on one tick in this many.
const TICKS_AN_UPDATE: u64 = 5;
/// A spectator who has been paused for longer is sent no frames.
const MAX_SPECTATOR_PAUSE: Duration = secs(8);

pub(crate) fn key_of(who: usize) -> PlayerKey {
    PlayerKey([who as u8 + 1; 32])
}

pub(super) enum Task {
    Tick,
    /// A datagram, ping or pong reaches that end.
    Packet(EndId, Lossy),
    Stream(EndId, StreamItem),
    /// The other end has closed the connection: for good if there is a reason.
    Close(EndId, Option<CloseReason>),
    HangUp(EndId),
    Request(Request),
    Refusal(Request, Box<Refusal>),
}

/// One computer's side of the network.
#[derive(Default)]
pub(super) struct Node {
    pub(super) port: Port,
    pub(super) room: Option<Room>,
    pub(super) presence: Option<Presence>,
    pub(super) nearby: Option<Nearby>,
    /// What it was last told of the rooms on the local network.
    pub(super) rooms_seen: Vec<NearbyRoom>,
}

/// All that lies between the players.
pub struct Network {
    /// The quality of every route.
    pub link: Link,
    /// How many bytes of messages each computer has sent each other, by sender and receiver.
    pub stream_bytes: BTreeMap<(usize, usize), usize>,
    /// A computer that, as a guest, sends the other guests different input than it sends the host.
    pub two_faced: Option<usize>,
    pub(super) nodes: Vec<Node>,
    /// Both ends of every connection that there has been.
    pub(super) ends: Vec<End>,
    /// Those of them that may still send something.
    pub(super) live_ends: Vec<EndId>,
    pub(super) schedule: Schedule<Task>,
    pub(super) dice: StdRng,
    pub(super) now: Duration,
    /// Numbers visits and attempts to dial.
    pub(super) counter: u32,
    origin: Instant,
    /// By sender and receiver.
    cuts: Vec<Vec<bool>>,
    /// Swapped with a port's, so that neither is allocated again.
    spare_commands: Vec<Command>,
}

impl Network {
    pub(crate) fn new(computers: usize, origin: Instant, seed: u64) -> Self {
        let mut schedule = Schedule::new();
        schedule.add(TICK, Task::Tick);
        Self {
            link: Link::GATE,
            stream_bytes: BTreeMap::new(),
            two_faced: None,
            nodes: (0..computers).map(|_| Node::default()).collect(),
            ends: Vec::new(),
            live_ends: Vec::new(),
            schedule,
            dice: StdRng::seed_from_u64(seed),
            now: Duration::ZERO,
            counter: 0,
            origin,
            cuts: vec![vec![false; computers]; computers],
            spare_commands: Vec::new(),
        }
    }

    /// The time now, as a session is given it.
    pub fn instant(&self) -> Instant {
        self.origin + self.now
    }

    /// That computer's number in its room.
    pub fn peer_of(&self, who: usize) -> Peer {
        self.room(who).own.peer
    }

    /// The computer whose room that one is in, which is itself if it hosts.
    pub fn host_of(&self, who: usize) -> Option<usize> {
        match &self.nodes[who].room.as_ref()?.place {
            Place::Outside => None,
            Place::Guest(host) => Some(host.visit.who),
            Place::Host(_) => Some(who),
        }
    }

    /// Whether each of the two has a working link to the other.
    pub fn are_linked(&self, first: usize, second: usize) -> bool {
        [(first, second), (second, first)].into_iter().all(|(who, other)| {
            let record = self.nodes[who].room.as_ref().and_then(|room| room.record_of(other));
            record.is_some_and(|record| self.is_current(record.contact.visit) && !self.is_silent(record))
        })
    }

    /// Whether that computer announces a room to the local network, or listens there.
    pub fn uses_local_network(&self, who: usize) -> bool {
        self.nodes[who].nearby.is_some()
    }

    /// Gives a player that event about their room, whatever the model would have done.
    pub fn report(&self, who: usize, event: NetEvent) {
        self.nodes[who].port.report(event);
    }

    /// Delivers something at once, as if it had come on the current link. Does nothing if there has been none.
    pub fn inject(&mut self, from: usize, to: usize, arrival: Arrival) {
        if let Some(end) = self.link_between(to, from) {
            self.report_arrival(end, arrival);
        }
    }

    pub(crate) fn plug_in(&mut self, who: usize) -> Port {
        self.nodes[who].port.clone()
    }

    /// Its links fall silent.
    pub(crate) fn unplug(&mut self, who: usize) {
        self.drop_room(who);
        self.nodes[who] = Node::default();
    }

    pub(crate) fn cut(&mut self, from: usize, to: usize) {
        self.cuts[from][to] = true;
    }

    pub(crate) fn heal(&mut self) {
        for row in &mut self.cuts {
            row.fill(false);
        }
    }

    pub(super) fn is_cut(&self, from: usize, to: usize) -> bool {
        self.cuts[from][to]
    }

    pub(super) fn can_talk(&self, first: usize, second: usize) -> bool {
        !self.is_cut(first, second) && !self.is_cut(second, first)
    }

    pub(super) fn room(&self, who: usize) -> &Room {
        self.nodes[who].room.as_ref().expect("the computer has a room")
    }

    pub(super) fn room_mut(&mut self, who: usize) -> &mut Room {
        self.nodes[who].room.as_mut().expect("the computer has a room")
    }

    pub(super) fn is_current(&self, visit: Visit) -> bool {
        self.nodes[visit.who].room.as_ref().is_some_and(|room| room.own.visit == visit)
    }

    /// The first computer's end of its link to the second.
    pub(super) fn link_between(&self, who: usize, other: usize) -> Option<EndId> {
        self.nodes[who].room.as_ref()?.record_of(other)?.link
    }

    pub(super) fn profile(&self, who: usize) -> Profile {
        let Room { plan, frame_cost, .. } = self.room(who);
        Profile { name: plan.name.clone(), key: key_of(who), relays: Vec::new(), frame_cost: *frame_cost }
    }

    pub(crate) fn run_until(&mut self, end: Duration) {
        while let Some((due, task)) = self.schedule.take_due(end) {
            self.now = due;
            match task {
                Task::Tick => self.tick(),
                Task::Packet(end, lossy) => self.receive_packet(end, lossy),
                Task::Stream(end, item) => self.receive_from_stream(end, item),
                Task::Close(end, reason) => self.end_link(end, reason),
                Task::HangUp(end) => self.send_close(end, None),
                Task::Request(request) => self.answer(request),
                Task::Refusal(request, refusal) => self.take_refusal(request, *refusal),
            }
        }
        self.now = end;
    }

    fn tick(&mut self) {
        self.schedule.add(self.now + TICK, Task::Tick);
        let is_update = (self.now.as_millis() as u64 / TICK.as_millis() as u64).is_multiple_of(TICKS_AN_UPDATE);
        self.update_connections(is_update);
        if is_update {
            for who in 0..self.nodes.len() {
                self.update_room(who);
                self.update_presence(who);
                self.update_nearby(who);
            }
        }
    }

    fn note_host_pause(&mut self, who: usize) {
        let Some(room) = &self.nodes[who].room else { return };
        let is_paused = match room.known_host() {
            Some(host) => {
                let link = room.records.get(&host.peer).and_then(|host| host.link);
                link.is_some_and(|end| self.ends[end.0].other_paused_since.is_some())
            }
            None => self.is_paused(who),
        };
        let now = self.instant();
        self.room_mut(who).host_pauses.note(now, is_paused);
    }

    pub(super) fn update_room(&mut self, who: usize) {
        self.note_host_pause(who);
        match self.nodes[who].room.as_ref().map(|room| &room.place) {
            None => {}
            Some(Place::Outside) => self.update_outside(who),
            Some(&Place::Guest(host)) => self.update_as_guest(who, host.peer),
            Some(Place::Host(_)) => self.update_as_host(who),
        }
    }

    /// Carries out what that computer's player has asked for since the last call.
    pub(crate) fn take_commands(&mut self, who: usize) {
        let mut commands = std::mem::take(&mut self.spare_commands);
        std::mem::swap(&mut commands, &mut self.nodes[who].port.queues().commands);
        for command in commands.drain(..) {
            match (command, &mut self.nodes[who].room) {
                (Command::Other(command), _) => self.carry_out(who, *command),
                (Command::FrameBegan(_) | Command::Datagram(..), None) => {}
                (Command::FrameBegan(frame_cost), Some(room)) => {
                    room.last_frame = self.now;
                    room.pace.note_frame(self.origin + self.now);
                    room.frame_cost = frame_cost;
                }
                (Command::Datagram(peer, packet), Some(room)) => {
                    if let Some(end) = room.records.get(&peer).and_then(|record| record.link) {
                        self.send_datagram(end, packet);
                    }
                }
            }
        }
        self.spare_commands = commands;
    }

    fn carry_out(&mut self, who: usize, command: NetCommand) {
        match command {
            NetCommand::Open(plan) => {
                self.close_room(who, CloseReason::Left);
                self.counter += 1;
                self.nodes[who].room = Some(Room::new(*plan, Visit { who, number: self.counter }, self.now));
            }
            NetCommand::Close(reason) => self.close_room(who, reason),
            NetCommand::ShowPresence(_, friends) => self.nodes[who].presence.get_or_insert_default().show(friends),
            NetCommand::HidePresence => self.nodes[who].presence = None,
            NetCommand::Nearby(wanted) => {
                self.nodes[who].nearby = wanted;
                self.nodes[who].rooms_seen.clear();
            }
            // Every other command is about the room.
            _ if self.nodes[who].room.is_none() => {}
            NetCommand::FrameBegan(..) | NetCommand::Transmit(Transmit::Datagram(..)) => {
                unreachable!("a port sets these apart")
            }
            NetCommand::Transmit(Transmit::Control(peer, epoch, control)) => {
                self.send_message(who, &Message::Control(control), |end| end.other.peer == peer && end.epoch == epoch);
            }
            NetCommand::Transmit(Transmit::Broadcast(control)) => {
                let now = self.now;
                self.send_message(who, &Message::Control(control), |end| {
                    end.other.seats.is_empty()
                        && end.other_paused_since.is_none_or(|since| now - since < MAX_SPECTATOR_PAUSE)
                });
            }
            NetCommand::Lobby(to, lobby) => {
                self.send_message(who, &Message::Lobby(lobby), |end| to.is_none_or(|peer| peer == end.other.peer));
            }
            NetCommand::Voice(_) => unreachable!("no computer has a microphone"),
            NetCommand::Admit(rules) => self.set_admission_rules(who, rules),
            NetCommand::Dismiss(peer, reason) => self.dismiss(who, peer, reason),
            NetCommand::BecomeHost(guests, rules) => self.become_host(who, &guests, rules),
            NetCommand::ChangeHost(host) => self.change_host(who, host),
            NetCommand::AskForSeats(pads) => self.ask_for_seats(who, pads),
            NetCommand::Rename(name) => self.room_mut(who).plan.name = name,
        }
    }

    /// The reason is one packet to each peer, so some may miss it.
    fn close_room(&mut self, who: usize, reason: CloseReason) {
        let Some(room) = self.nodes[who].room.take() else { return };
        for end in room.records.values().filter_map(|record| record.link) {
            self.close(end, Some(reason));
        }
        self.nodes[who].port.queues().forget_room();
    }

    /// With no word to anyone.
    pub(super) fn drop_room(&mut self, who: usize) {
        let Some(room) = self.nodes[who].room.take() else { return };
        for end in room.records.values().filter_map(|record| record.link) {
            self.ends[end.0].is_open = false;
        }
    }

    /// Forgets a peer and retires its link, without telling the player.
    pub(super) fn remove(&mut self, who: usize, peer: Peer) {
        if let Some(end) = self.room_mut(who).records.remove(&peer).and_then(|record| record.link) {
            self.retire(end);
        }
    }

    pub(super) fn remove_and_report(&mut self, who: usize, peer: Peer, reason: CloseReason) {
        self.remove(who, peer);
        self.report(who, NetEvent::PeerLeft(peer, reason));
    }
}

//! A connection between two computers: datagrams, pings, a reliable stream each way, and its close.

use std::{collections::VecDeque, time::Duration};

use contra_netplay::{
    Epoch, Seats,
    room::NetEvent,
    session::Arrival,
    wire::{self, CloseReason, Control, Datagram, Message, Packet},
};
use rand::RngExt;

use super::{
    guest::Acceptance,
    link::RateLimit,
    model::{Network, Task},
    port::Lossy,
    room::{Contact, Record},
};
use crate::clock::{ms, secs};

/// The transport's limit on one message.
const MAX_MESSAGE_LEN: usize = 512 << 10;
/// No more chunks than this may be on their way on one stream, since the transport's queues are short.
const MAX_CHUNKS_IN_FLIGHT: usize = 4;
/// A new link between players is pinged on every tick for this long.
const MEASURING: Duration = secs(3);
const PAUSED_AFTER: Duration = ms(100);
const SILENT_AFTER: Duration = ms(550);
/// A spectator's link is pinged this many times more slowly, and may go this many times as long without a pong.
const SPECTATOR_SLOWDOWN: u32 = 5;
/// A connection on which nothing has come for this long is lost.
const IDLE_TIMEOUT: Duration = secs(30);
const RETIREMENT_TIME: Duration = secs(2);
const MAX_STALE_DATAGRAMS: usize = 200;

/// An index in [`Network::ends`]. The two ends of a connection are neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct EndId(pub(super) usize);

impl EndId {
    pub(super) fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }
}

pub(super) enum StreamItem {
    /// The first thing that the caller gets.
    Acceptance(Box<Acceptance>),
    GuestList(Vec<Contact>),
    Message {
        bytes: Vec<u8>,
        is_chunk: bool,
    },
}

/// One computer's end of a connection, with what it sends.
pub(super) struct End {
    pub(super) own: Contact,
    pub(super) other: Contact,
    pub(super) epoch: Epoch,
    /// Its computer uses it as a link. The caller's end is not open until the acceptance has come.
    pub(super) is_open: bool,
    pub(super) other_paused_since: Option<Duration>,
    began: Duration,
    last_ping: Duration,
    /// Whether that ping said that this computer is paused.
    said_paused: bool,
    last_pong: Duration,
    last_heard: Duration,
    unsent: VecDeque<StreamItem>,
    chunks_in_flight: usize,
    /// When the last item that was sent arrives.
    stream_busy_until: Duration,
    /// When the last item that was sent has left, on a link with a slow stream.
    stream_sent_until: Duration,
    /// The transport's limit on the stream's bytes.
    byte_limit: RateLimit,
    /// The datagrams that a relay holds through a cut, and delivers late after it.
    stale: Vec<Lossy>,
}

impl End {
    fn new(own: Contact, other: Contact, epoch: Epoch, now: Duration) -> Self {
        Self {
            own,
            other,
            epoch,
            is_open: false,
            other_paused_since: None,
            began: now,
            last_ping: Duration::ZERO,
            said_paused: false,
            last_pong: now,
            last_heard: now,
            unsent: VecDeque::new(),
            chunks_in_flight: 0,
            stream_busy_until: now,
            stream_sent_until: now,
            byte_limit: RateLimit::new(1 << 20, 8 << 20),
            stale: Vec::new(),
        }
    }

    fn is_spectator_link(&self) -> bool {
        self.own.seats.is_empty() || self.other.seats.is_empty()
    }
}

/// The same datagram of input, with every button the other way.
fn with_other_pads(packet: &Packet, epoch: Epoch) -> Packet {
    let Ok(Datagram::Inputs(mut inputs)) = Datagram::decode(packet) else { unreachable!("a session sends only input") };
    for pad in inputs.runs.iter_mut().flat_map(|run| &mut run.pads) {
        pad.buttons = !pad.buttons;
    }
    Datagram::Inputs(inputs).encode(epoch)
}

impl Network {
    /// Returns the answerer's end, which is not a link yet.
    pub(super) fn connect(&mut self, answerer: Contact, caller: Contact, epoch: Epoch) -> EndId {
        self.ends.extend([End::new(answerer, caller, epoch, self.now), End::new(caller, answerer, epoch, self.now)]);
        EndId(self.ends.len() - 2)
    }

    /// Makes that end the link to its peer, in place of any other.
    pub(super) fn start_link(&mut self, id: EndId) {
        let end = &mut self.ends[id.0];
        end.is_open = true;
        end.last_pong = self.now;
        end.last_heard = self.now;
        let End { own, other, .. } = *end;
        self.live_ends.push(id);
        let record = Record { link: Some(id), ..Record::new(other) };
        if let Some(earlier) = self.room_mut(own.visit.who).records.insert(other.peer, record) {
            self.room_mut(own.visit.who).records.get_mut(&other.peer).unwrap().guest_list = earlier.guest_list;
            if let Some(earlier_link) = earlier.link {
                self.retire(earlier_link);
            }
        }
    }

    /// For how long no ping to that peer has come back.
    pub(super) fn silence(&self, record: &Record) -> Duration {
        record.link.map_or(Duration::MAX, |end| self.now - self.ends[end.0].last_pong)
    }

    pub(super) fn is_silent(&self, record: &Record) -> bool {
        let Some(end) = record.link.map(|end| &self.ends[end.0]) else { return true };
        let limit = if end.is_spectator_link() { SILENT_AFTER * SPECTATOR_SLOWDOWN } else { SILENT_AFTER };
        !end.is_open || self.silence(record) >= limit
    }

    /// How long a packet sent from that end now takes, if it arrives.
    fn trip(&mut self, from: EndId) -> Option<Duration> {
        let End { own, other, .. } = &self.ends[from.0];
        if self.is_cut(own.visit.who, other.visit.who) { None } else { self.link.trip(self.now, &mut self.dice) }
    }

    pub(super) fn close(&mut self, id: EndId, reason: Option<CloseReason>) {
        if std::mem::take(&mut self.ends[id.0].is_open) {
            self.send_close(id, reason);
        }
    }

    /// Stops using a link, and hangs up a little later.
    pub(super) fn retire(&mut self, id: EndId) {
        if std::mem::take(&mut self.ends[id.0].is_open) {
            self.schedule.add(self.now + RETIREMENT_TIME, Task::HangUp(id));
        }
    }

    pub(super) fn send_close(&mut self, from: EndId, reason: Option<CloseReason>) {
        if let Some(trip) = self.trip(from) {
            self.schedule.add(self.now + trip, Task::Close(from.opposite(), reason));
        }
    }

    pub(crate) fn kill_link(&mut self, first: usize, second: usize) {
        if let Some(end) = self.link_between(first, second) {
            self.end_link(end, None);
            self.end_link(end.opposite(), None);
        }
    }

    /// The other end has closed the connection, or it has been lost.
    pub(super) fn end_link(&mut self, id: EndId, reason: Option<CloseReason>) {
        let End { own, other, is_open, .. } = self.ends[id.0];
        if !is_open {
            return;
        }
        self.ends[id.0].is_open = false;
        match reason {
            Some(reason) => self.remove_and_report(own.visit.who, other.peer, reason),
            None if other.seats.is_empty() => self.remove_and_report(own.visit.who, other.peer, CloseReason::TimedOut),
            None => self.report_arrival(id, Arrival::Closed),
        }
    }

    pub(super) fn report_arrival(&self, id: EndId, arrival: Arrival) {
        let end = &self.ends[id.0];
        self.report(end.own.visit.who, NetEvent::Arrival(self.instant(), end.other.peer, end.epoch, arrival));
    }

    pub(super) fn send_datagram(&mut self, from: EndId, mut packet: Box<Packet>) {
        let End { own, other, is_open, epoch, .. } = self.ends[from.0];
        if !is_open {
            return;
        }
        let is_guest = |who| self.host_of(who).is_some_and(|host| host != who);
        if self.two_faced == Some(own.visit.who)
            && is_guest(own.visit.who)
            && is_guest(other.visit.who)
            && !self.room(own.visit.who).is_own_host(other.peer)
        {
            *packet = with_other_pads(&packet, epoch);
        }
        if self.is_cut(own.visit.who, other.visit.who) && self.ends[from.0].stale.len() < MAX_STALE_DATAGRAMS {
            return self.ends[from.0].stale.push(Lossy::Datagram(packet));
        }
        if self.dice.random_bool(self.link.duplicates) {
            self.send_packet(from, Lossy::Datagram(packet.clone()));
        }
        self.send_packet(from, Lossy::Datagram(packet));
    }

    fn send_packet(&mut self, from: EndId, lossy: Lossy) {
        if let Some(trip) = self.trip(from) {
            self.schedule.add(self.now + trip, Task::Packet(from.opposite(), lossy));
        }
    }

    pub(super) fn receive_packet(&mut self, id: EndId, lossy: Lossy) {
        let end = &mut self.ends[id.0];
        if !end.is_open {
            return;
        }
        end.last_heard = self.now;
        match lossy {
            Lossy::Pong { .. } => end.last_pong = self.now,
            Lossy::Ping { paused: true, .. } => _ = end.other_paused_since.get_or_insert(self.now),
            Lossy::Ping { paused: false, .. } => end.other_paused_since = None,
            Lossy::Datagram(_) => {}
        }
        let End { own, other, epoch, .. } = *end;
        self.nodes[own.visit.who].port.report_lossy(self.instant(), other.peer, epoch, lossy);
    }

    /// On each of that computer's links that passes the test.
    pub(super) fn send_message(&mut self, who: usize, message: &Message, is_recipient: impl Fn(&End) -> bool) {
        let is_chunk = matches!(message, Message::Control(Control::Chunk(_)));
        let bytes = wire::encode(message);
        assert!(bytes.len() <= MAX_MESSAGE_LEN, "a message of {} bytes", bytes.len());
        for index in 0..self.live_ends.len() {
            let id = self.live_ends[index];
            let end = &self.ends[id.0];
            if end.own.visit.who == who && is_recipient(end) {
                self.send_on_stream(id, StreamItem::Message { bytes: bytes.clone(), is_chunk });
            }
        }
    }

    pub(super) fn send_on_stream(&mut self, from: EndId, item: StreamItem) {
        if self.ends[from.0].is_open {
            self.ends[from.0].unsent.push_back(item);
            self.pump_stream(from);
        }
    }

    /// Sends a stream's waiting items in order. One that is lost holds up the rest until the next try. Panics if the real
    /// transport would drop the link for one.
    fn pump_stream(&mut self, from: EndId) {
        while !self.ends[from.0].unsent.is_empty() {
            let Some(trip) = self.trip(from) else { return };
            let end = &mut self.ends[from.0];
            let item = end.unsent.pop_front().unwrap();
            end.stream_sent_until = end.stream_sent_until.max(self.now);
            if let StreamItem::Message { bytes, is_chunk } = &item {
                assert!(end.byte_limit.allows(self.now, bytes.len()), "a flood of messages");
                end.chunks_in_flight += usize::from(*is_chunk);
                assert!(end.chunks_in_flight <= MAX_CHUNKS_IN_FLIGHT, "too many chunks in flight");
                *self.stream_bytes.entry((end.own.visit.who, end.other.visit.who)).or_default() += bytes.len();
                if let Some(speed) = self.link.stream_bytes_per_second {
                    end.stream_sent_until += secs(bytes.len() as u64) / speed;
                }
            }
            end.stream_busy_until = end.stream_busy_until.max(end.stream_sent_until + trip);
            self.schedule.add(end.stream_busy_until, Task::Stream(from.opposite(), item));
        }
    }

    pub(super) fn receive_from_stream(&mut self, id: EndId, item: StreamItem) {
        let End { own, other, is_open, .. } = self.ends[id.0];
        if let StreamItem::Message { is_chunk: true, .. } = item {
            self.ends[id.opposite().0].chunks_in_flight -= 1;
        }
        match item {
            StreamItem::Acceptance(acceptance) => self.take_acceptance(id, *acceptance),
            _ if !is_open => {}
            StreamItem::GuestList(guests) => {
                self.room_mut(own.visit.who).records.get_mut(&other.peer).unwrap().guest_list = Some(guests);
                self.update_room(own.visit.who);
            }
            StreamItem::Message { bytes, .. } => match wire::decode(&bytes).expect("a message decodes") {
                Message::Control(control) => self.report_arrival(id, Arrival::Control(control)),
                Message::Lobby(lobby) => self.report(own.visit.who, NetEvent::Lobby(other.peer, lobby)),
                Message::GuestList(_) | Message::Address(_) | Message::Signal(_) | Message::Throttled => {
                    unreachable!("only a transport sends these")
                }
            },
        }
    }

    /// Retries streams, pings, times out, and delivers a relay's late datagrams.
    pub(super) fn update_connections(&mut self, pings_settled_links: bool) {
        self.live_ends.retain(|id| self.ends[id.0].is_open);
        for index in 0..self.live_ends.len() {
            let id = self.live_ends[index];
            self.pump_stream(id);
            let end = &self.ends[id.0];
            let is_ping_due = match end.is_spectator_link() {
                true => self.now - end.last_ping >= ms(100) * SPECTATOR_SLOWDOWN,
                false => {
                    let has_paused_or_resumed = end.said_paused != self.is_paused(end.own.visit.who);
                    pings_settled_links || has_paused_or_resumed || self.now - end.began < MEASURING
                }
            };
            if self.now - end.last_heard >= IDLE_TIMEOUT {
                self.end_link(id, None);
            } else if is_ping_due && end.is_open {
                self.ping(id);
            }
            let end = &self.ends[id.0];
            if !end.stale.is_empty() && !self.is_cut(end.own.visit.who, end.other.visit.who) {
                for datagram in std::mem::take(&mut self.ends[id.0].stale) {
                    let due = self.now + ms(self.dice.random_range(0..1500));
                    self.schedule.add(due, Task::Packet(id.opposite(), datagram));
                }
            }
        }
    }

    /// Whether that computer's frontend has stopped running frames, or crawls.
    pub(super) fn is_paused(&self, who: usize) -> bool {
        let room = self.room(who);
        room.pace.is_crawling() || self.now - room.last_frame > PAUSED_AFTER
    }

    fn ping(&mut self, from: EndId) {
        self.ends[from.0].last_ping = self.now;
        let who = self.ends[from.0].own.visit.who;
        let paused = self.is_paused(who);
        self.ends[from.0].said_paused = paused;
        let Some(there) = self.trip(from) else { return };
        let working = self.room(who).guests().filter(|record| !self.is_silent(record));
        let reaches = working.fold(Seats::NONE, |seats, record| seats | record.contact.seats);
        self.schedule.add(self.now + there, Task::Packet(from.opposite(), Lossy::Ping { paused, reaches }));
        if self.ends[from.opposite().0].is_open
            && let Some(back) = self.trip(from.opposite())
        {
            let round_trip = there + back;
            let pong = Lossy::Pong { round_trip, is_relayed: self.link.is_relayed };
            self.schedule.add(self.now + round_trip, Task::Packet(from, pong));
        }
    }
}

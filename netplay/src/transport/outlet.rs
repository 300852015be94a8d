//! The sending side of one link, and the pings that measure it.
//!
//! A packet's headers outweigh anything that it carries here, so pings, pongs and voice wait to share one with input.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use arrayvec::ArrayVec;
use iroh::{Endpoint, endpoint::Connection};
use tokio::sync::mpsc;

use super::{headroom::Headroom, quic};
use crate::{
    Epoch, Peer, Seat, Seats,
    session::{Arrival, MEASURING},
    wire::{Datagram, Message, Packet, Voice},
};

/// With no input for this long, nothing waits for any.
pub(super) const IDLE_AFTER: Duration = Duration::from_millis(40);
/// After this long with no pong, a new link is raced against the old. A 300 ms blackout just stays under it.
const SILENCE: Duration = Duration::from_millis(550);
/// A link's first pings go with every frame, while the delay is being chosen.
const MEASURING_PINGS: Duration = Duration::from_millis(12);
const PINGS: Duration = Duration::from_millis(95);
/// A spectator's link needs to be neither measured nor replaced in a hurry.
const LEISURE: u32 = 5;
/// A longer gap in the answers is an outage, not loss.
const OUTAGE_PINGS: i16 = 12;
const PINGS_KEPT: usize = 128;

pub(super) struct Outlet {
    pub(super) peer: Peer,
    /// The peer's.
    pub(super) seats: Seats,
    /// One of the two ends only watches.
    pub(super) is_for_watching: bool,
    pub(super) epoch: Epoch,
    pub(super) endpoint: Endpoint,
    pub(super) connection: Connection,
    pub(super) messages: mpsc::Sender<Message>,
    pub(super) flow: Mutex<Flow>,
}

pub(super) struct Flow {
    pub(super) began: Instant,
    last_input: Option<Instant>,
    headroom: Headroom,
    sent: [Option<(u16, Instant)>; PINGS_KEPT],
    number: u16,
    last_answered: u16,
    next_ping: Instant,
    said_paused: bool,
    first_pong: Option<Instant>,
    last_pong: Instant,
    unanswered: ArrayVec<(u16, Instant), 4>,
    /// From the peer's pings.
    pub(super) peer_paused_since: Option<Instant>,
    pub(super) peer_reaches: Seats,
}

impl Flow {
    pub(super) fn new(now: Instant) -> Mutex<Self> {
        Mutex::new(Self {
            began: now,
            last_input: None,
            headroom: Headroom::new(),
            sent: [None; PINGS_KEPT],
            number: 0,
            last_answered: 0,
            next_ping: now,
            said_paused: false,
            first_pong: None,
            last_pong: now,
            unanswered: ArrayVec::new(),
            peer_paused_since: None,
            peer_reaches: Seats::NONE,
        })
    }

    /// A ping counts as missed once several later ones are back, so reordering isn't taken for loss.
    fn count_missed(&mut self, answered: u16) -> u16 {
        if answered.wrapping_sub(self.last_answered) as i16 > OUTAGE_PINGS {
            self.last_answered = answered;
        }
        let mut missed = 0;
        while (answered.wrapping_sub(self.last_answered) as i16) > 4 {
            self.last_answered = self.last_answered.wrapping_add(1);
            let old = self.last_answered;
            missed += u16::from(self.sent[usize::from(old) % PINGS_KEPT].is_some_and(|(sent, _)| sent == old));
        }
        missed
    }
}

impl Outlet {
    pub(super) fn flow(&self) -> MutexGuard<'_, Flow> {
        self.flow.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send(&self, packet: &Packet) {
        // A closed connection is noticed by the readers.
        let _ = self.connection.send_datagram(packet.bytes().to_vec().into());
    }

    pub(super) fn send_input(&self, packet: &Packet, now: Instant) {
        self.send(packet);
        self.flow().last_input = Some(now);
    }

    pub(super) fn is_idle(&self, now: Instant) -> bool {
        self.flow().last_input.is_none_or(|last| now - last >= IDLE_AFTER)
    }

    pub(super) fn send_pongs(&self, now: Instant) {
        for (number, at) in self.flow().unanswered.take() {
            let held_ms = ((now - at).as_micros().saturating_add(500) / 1000).try_into().unwrap_or(u8::MAX);
            self.send(&Datagram::Pong { number, held_ms }.encode(self.epoch));
        }
    }

    pub(super) fn ping_if_due(&self, now: Instant, paused: bool, reaches: Seats) {
        let flow = &mut *self.flow();
        if std::mem::replace(&mut flow.said_paused, paused) == paused && now < flow.next_ping {
            return;
        }
        flow.next_ping = match now - flow.began {
            _ if self.is_for_watching => now + PINGS * LEISURE,
            age => now + if age < MEASURING { MEASURING_PINGS } else { PINGS },
        };
        flow.number = flow.number.wrapping_add(1);
        flow.sent[usize::from(flow.number) % PINGS_KEPT] = Some((flow.number, now));
        self.send(&Datagram::Ping { number: flow.number, paused, reaches }.encode(self.epoch));
    }

    pub(super) fn take_ping(&self, at: Instant, number: u16, paused: bool, reaches: Seats) {
        let mut flow = self.flow();
        (flow.peer_paused_since, flow.peer_reaches) = (flow.peer_paused_since.or(Some(at)).filter(|_| paused), reaches);
        flow.unanswered.push((number, at));
        let is_full = flow.unanswered.is_full();
        drop(flow);
        if is_full || self.is_idle(at) {
            self.send_pongs(at);
        }
    }

    /// Also returns whether voice has now had to give way for long enough to tell the player.
    pub(super) fn take_pong(&self, at: Instant, number: u16, held_ms: u8) -> Option<(Arrival, bool)> {
        let flow = &mut *self.flow();
        let (_, sent_at) = flow.sent[usize::from(number) % PINGS_KEPT].take_if(|(sent, _)| *sent == number)?;
        let (missed, round_trip) =
            (flow.count_missed(number), (at - sent_at).saturating_sub(Duration::from_millis(held_ms.into())));
        flow.last_pong = at;
        // Until the peer is known to be reading, a ping may have waited for the greeting to get through.
        (sent_at >= *flow.first_pong.get_or_insert(at))
            .then(|| (Arrival::Pong { round_trip, missed }, flow.headroom.measure(at, round_trip)))
    }

    pub(super) fn send_voice(&self, now: Instant, seat: Seat, voice: &Voice) {
        // A full buffer would make room by dropping input.
        let has_room = self.connection.datagram_send_buffer_space() > quic::DATAGRAM_BUFFER / 2;
        if has_room && self.flow().headroom.admits(now) {
            self.send(&Datagram::Voice(seat, voice.clone()).encode(self.epoch));
        }
    }

    /// Pongs need both directions, so this sees a one-way cut from either end.
    pub(super) fn silence(&self) -> Duration {
        self.flow().last_pong.elapsed()
    }

    pub(super) fn is_silent(&self) -> bool {
        let limit = if self.is_for_watching { SILENCE * LEISURE } else { SILENCE };
        self.silence() >= limit || self.connection.close_reason().is_some()
    }

    pub(super) fn is_relayed(&self) -> bool {
        self.connection.paths().iter().any(|path| path.is_selected() && path.is_relay())
    }
}

//! The sending side of one link, which any task may use.
//!
//! A packet's headers outweigh anything that it carries here, so pings, pongs and voice wait to share one with input.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use iroh::Endpoint;
use web_time::Instant;

use super::{
    data_channel::DataChannel, message_queue::MessageQueue, ping_tracker::PingTracker, quic,
    voice_throttle::VoiceThrottle,
};
use crate::{
    Epoch, Peer, Seat, Seats,
    wire::{Datagram, Packet, Voice},
};

pub(super) struct LinkSender {
    pub(super) peer: Peer,
    pub(super) peer_seats: Seats,
    /// One of the two ends is a spectator.
    pub(super) is_spectator_link: bool,
    pub(super) epoch: Epoch,
    pub(super) endpoint: Endpoint,
    pub(super) connection: quic::Connection,
    /// Only a browser's link to another player has one.
    pub(super) data_channel: Option<DataChannel>,
    pub(super) messages: MessageQueue,
    pub(super) pings: Mutex<PingTracker>,
    pub(super) voice_throttle: Mutex<VoiceThrottle>,
}

impl LinkSender {
    pub(super) fn pings(&self) -> MutexGuard<'_, PingTracker> {
        self.pings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn voice_throttle(&self) -> MutexGuard<'_, VoiceThrottle> {
        self.voice_throttle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send_datagram(&self, packet: &Packet) {
        if self.data_channel.as_ref().is_some_and(|channel| channel.try_send(Instant::now(), packet.bytes())) {
            return;
        }
        // The link's reader notices a closed connection.
        let _ = self.connection.send_datagram(packet.bytes().to_vec().into());
    }

    pub(super) fn send_input(&self, packet: &Packet, now: Instant) {
        self.send_datagram(packet);
        self.pings().last_input_sent = Some(now);
    }

    pub(super) fn send_pongs(&self, now: Instant) {
        let unanswered = self.pings().unanswered.take();
        for (number, came_at) in unanswered {
            let rounded_ms = (now - came_at).as_micros().saturating_add(500) / 1000;
            let held_ms = rounded_ms.try_into().unwrap_or(u8::MAX);
            self.send_datagram(&Datagram::Pong { number, held_ms }.encode(self.epoch));
        }
    }

    /// `reaches` are the seats to which this computer has a working link.
    pub(super) fn ping_if_due(&self, now: Instant, paused: bool, reaches: Seats) {
        let number = self.pings().start_ping(now, paused);
        if let Some(number) = number {
            self.send_datagram(&Datagram::Ping { number, paused, reaches }.encode(self.epoch));
        }
    }

    /// The packet is dropped if the link has no room for it.
    pub(super) fn send_voice(&self, now: Instant, seat: Seat, voice: &Voice) {
        // A full buffer would make room by dropping input.
        let has_room = self.connection.datagram_send_buffer_space() > quic::DATAGRAM_BUFFER / 2;
        if has_room && self.voice_throttle().admits(now) {
            self.send_datagram(&Datagram::Voice(seat, voice.clone()).encode(self.epoch));
        }
    }

    /// The time since the last pong, or for which messages have had no way to the peer.
    pub(super) fn silence(&self) -> Duration {
        self.pings().silence().max(self.relay_silence())
    }

    fn relay_silence(&self) -> Duration {
        self.data_channel.as_ref().map_or(Duration::ZERO, |channel| channel.relay_silence(Instant::now()))
    }

    /// Whether the link is closed, or has had no pong for so long that it should be replaced.
    pub(super) fn is_silent(&self) -> bool {
        self.pings().is_silent() || !self.relay_silence().is_zero() || self.connection.close_reason().is_some()
    }

    /// Whether a relay has said that it is throttling this link's endpoint. It says so once for each connection, and never
    /// that it has stopped.
    pub(super) fn has_been_throttled(&self) -> bool {
        self.endpoint.metrics().socket.relay_conns_ratelimited.get() > 0
    }

    pub(super) fn is_relayed(&self) -> bool {
        let has_data_channel = self.data_channel.as_ref().is_some_and(|channel| channel.works(Instant::now()));
        !has_data_channel && self.connection.paths().iter().any(|path| path.is_selected() && path.is_relay())
    }
}

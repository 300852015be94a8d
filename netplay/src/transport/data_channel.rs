//! A direct path for a link's datagrams between two browsers: a WebRTC data channel, unordered and with no retransmits.
//!
//! In a browser, iroh reaches only relays, and over TCP, where one lost packet holds up all that follow. So two browsers
//! set a data channel up over their link, and send datagrams on it for as long as it works both ways. Messages stay on the
//! link. Every datagram of input repeats all that is unacknowledged, so a change of path loses no press.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use web_time::Instant;

use super::queue::Queue;
use crate::wire::Signal;

/// Each end sends something on the channel at least this often.
const HEARTBEAT_EVERY: Duration = Duration::from_millis(40);
/// After this long with nothing from the channel, datagrams go through the relay again.
const SILENT_AFTER: Duration = Duration::from_millis(200);
/// While datagrams avoid the relay, an empty one goes through it this often. Messages still need it.
const RELAY_HEARTBEAT_EVERY: Duration = Duration::from_millis(100);
/// TCP's own recovery from a lost packet is no reason to give up on a relay that carries only messages.
const RELAY_GRACE: Duration = Duration::from_millis(1500);
const MAX_WAITING_DATAGRAMS: usize = 256;
const MAX_WAITING_SIGNALS: usize = 64;

/// The first byte of all that goes over a channel. A datagram may follow it.
const HEARS_PEER: u8 = 1;
const DOES_NOT_HEAR_PEER: u8 = 0;

/// A platform's WebRTC.
pub trait WebRtc: Send + Sync {
    /// Starts to connect to one peer. Exactly one of the two ends makes the offer.
    fn connect(&self, makes_offer: bool, inbox: Arc<WebRtcInbox>) -> Box<dyn WebRtcConnection>;
}

/// A peer connection with one data channel. Dropping it closes both.
pub trait WebRtcConnection: Send + Sync {
    /// Takes what the other end has put in its [`WebRtcInbox::push_signal`].
    fn handle_signal(&self, signal: &str);

    /// The packet is dropped unless the channel is open.
    fn send(&self, packet: &[u8]);
}

/// What a [`WebRtcConnection`] has for its link.
pub struct WebRtcInbox {
    signals: Queue<String>,
    packets: Queue<Vec<u8>>,
}

impl WebRtcInbox {
    /// A description or a candidate, for the other end.
    pub fn push_signal(&self, signal: String) {
        self.signals.push_dropping_oldest(signal);
    }

    /// A packet that has come over the channel.
    pub fn push_packet(&self, packet: Vec<u8>) {
        self.packets.push_dropping_oldest(packet);
    }
}

/// One link's data channel, from before the peer has said whether it can have one.
pub(super) struct DataChannel {
    web_rtc: Arc<dyn WebRtc>,
    makes_offer: bool,
    inbox: Arc<WebRtcInbox>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    connection: Option<Box<dyn WebRtcConnection>>,
    last_sent: Option<Instant>,
    last_heard: Option<Instant>,
    /// As the peer's last packet said.
    is_heard_by_peer: bool,
    last_sent_to_relay: Option<Instant>,
    last_heard_from_relay: Option<Instant>,
}

impl State {
    fn hears_peer(&self, now: Instant) -> bool {
        self.last_heard.is_some_and(|last| now - last < SILENT_AFTER)
    }

    fn works(&self, now: Instant) -> bool {
        self.is_heard_by_peer && self.hears_peer(now)
    }

    fn send(&mut self, now: Instant, datagram: &[u8]) {
        let first = if self.hears_peer(now) { HEARS_PEER } else { DOES_NOT_HEAR_PEER };
        if let Some(connection) = &self.connection {
            connection.send(&[&[first], datagram].concat());
            self.last_sent = Some(now);
        }
    }
}

impl DataChannel {
    pub(super) fn new(web_rtc: Arc<dyn WebRtc>, makes_offer: bool) -> Self {
        let inbox =
            WebRtcInbox { signals: Queue::new(MAX_WAITING_SIGNALS), packets: Queue::new(MAX_WAITING_DATAGRAMS) };
        Self { web_rtc, makes_offer, inbox: Arc::new(inbox), state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Nothing is opened, and so no address is gathered, until the peer has said that it has WebRTC too.
    pub(super) fn handle_signal(&self, signal: &Signal) {
        let mut state = self.state();
        match (signal, &state.connection) {
            (Signal::HasWebRtc, None) => {
                state.connection = Some(self.web_rtc.connect(self.makes_offer, self.inbox.clone()))
            }
            (Signal::WebRtc(text), Some(connection)) => connection.handle_signal(text),
            (Signal::HasWebRtc, Some(_)) | (Signal::WebRtc(_), None) => {}
        }
    }

    pub(super) async fn next_signal(&self) -> Signal {
        Signal::WebRtc(self.inbox.signals.pop().await)
    }

    pub(super) fn works(&self, now: Instant) -> bool {
        self.state().works(now)
    }

    /// Returns false, and sends nothing, unless the channel works.
    pub(super) fn try_send(&self, now: Instant, datagram: &[u8]) -> bool {
        let mut state = self.state();
        let works = state.works(now);
        if works {
            state.send(now, datagram);
        }
        works
    }

    /// It is empty for a heartbeat.
    pub(super) async fn next_datagram(&self) -> Vec<u8> {
        let packet = self.inbox.packets.pop().await;
        self.handle_packet(Instant::now(), &packet).to_vec()
    }

    fn handle_packet<'a>(&self, now: Instant, packet: &'a [u8]) -> &'a [u8] {
        let Some((&first, datagram)) = packet.split_first() else { return &[] };
        let mut state = self.state();
        state.last_heard = Some(now);
        state.is_heard_by_peer = first == HEARS_PEER;
        datagram
    }

    /// Sends the channel's heartbeat if it is due. Returns whether the relay's is.
    pub(super) fn keep_alive(&self, now: Instant) -> bool {
        let mut state = self.state();
        if state.last_sent.is_none_or(|last| now - last >= HEARTBEAT_EVERY) {
            state.send(now, &[]);
        }
        let is_due =
            state.works(now) && state.last_sent_to_relay.is_none_or(|last| now - last >= RELAY_HEARTBEAT_EVERY);
        if is_due {
            state.last_sent_to_relay = Some(now);
        }
        is_due
    }

    pub(super) fn note_datagram_from_relay(&self, now: Instant) {
        self.state().last_heard_from_relay = Some(now);
    }

    /// For how long the link counts as silent for want of its relay, even though pongs may come over the channel.
    pub(super) fn relay_silence(&self, now: Instant) -> Duration {
        self.state().last_heard_from_relay.map_or(Duration::ZERO, |last| (now - last).saturating_sub(RELAY_GRACE))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Keeps what is sent, for the test to carry across or lose.
    #[derive(Clone, Default)]
    struct Wire(Arc<Mutex<Vec<Vec<u8>>>>);

    impl WebRtc for Wire {
        fn connect(&self, _: bool, _: Arc<WebRtcInbox>) -> Box<dyn WebRtcConnection> {
            Box::new(self.clone())
        }
    }

    impl WebRtcConnection for Wire {
        fn handle_signal(&self, _: &str) {}

        fn send(&self, packet: &[u8]) {
            self.0.lock().unwrap().push(packet.into());
        }
    }

    #[test]
    fn both_ends_use_the_channel_only_while_it_works_both_ways() {
        let wires = [Wire::default(), Wire::default()];
        let ends = [0, 1].map(|side| DataChannel::new(Arc::new(wires[side].clone()), side == 0));
        let mut now = Instant::now();
        let mut works_after_half_a_second = |gets_through: [bool; 2]| {
            for _ in 0..25 {
                now += Duration::from_millis(20);
                for side in 0..2 {
                    ends[side].keep_alive(now);
                    for packet in wires[side].0.lock().unwrap().drain(..).filter(|_| gets_through[side]) {
                        ends[1 - side].handle_packet(now, &packet);
                    }
                }
            }
            ends.each_ref().map(|end| end.try_send(now, b"input"))
        };
        assert_eq!(works_after_half_a_second([true, true]), [false, false], "neither has heard of the other's WebRTC");
        for end in &ends {
            end.handle_signal(&Signal::HasWebRtc);
        }
        for gets_through in [[true, true], [true, false], [true, true], [false, false], [true, true]] {
            assert_eq!(works_after_half_a_second(gets_through), [gets_through == [true, true]; 2], "{gets_through:?}");
        }
    }
}

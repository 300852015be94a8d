//! One link to another computer, and the task that reads it, writes its messages and keeps it alive.

use std::{
    convert::Infallible,
    future,
    sync::{Arc, Mutex},
    time::Duration,
};

use iroh::endpoint::{RecvStream, SendStream};
use n0_future::{
    task::{self, AbortOnDropHandle},
    time,
};
use web_time::Instant;

use super::{
    context::Context,
    data_channel::DataChannel,
    dispatch,
    framing::{self, ReadError},
    handshake::Connection,
    message_queue::MessageQueue,
    ping_tracker::{Measurement, PingTracker},
    platform, quic,
    rate_limit::RateLimit,
    sender::LinkSender,
    task_event::{LinkEnd, TaskEvent, TaskEvents},
    voice_throttle::VoiceThrottle,
};
use crate::{
    Epoch, Peer, Seats,
    room::NetEvent,
    session::Arrival,
    wire::{self, Datagram, Message, Packet, Signal},
};

/// A silent link is closed before QUIC gives its paths up at 15 s, since noq 1.6 panics on a connection with none.
const MAX_SILENCE: Duration = Duration::from_secs(10);
/// How often an idle link is looked at. The peer hears within this time that the frontend has paused or resumed.
const KEEP_ALIVE_EVERY: Duration = Duration::from_millis(20);
const SPECTATOR_KEEP_ALIVE_EVERY: Duration = Duration::from_millis(250);
const CHECK_ROUTE_EVERY: Duration = Duration::from_millis(100);
/// How long to wait for the peer's close reason once its stream has ended.
const CLOSE_REASON_TIMEOUT: Duration = Duration::from_millis(550);
/// How long a link stays open after it has been replaced.
const RETIREMENT_TIME: Duration = Duration::from_secs(2);

const MAX_SPECTATOR_MESSAGE: usize = 256;

/// A link and its task. Dropping it stops the task.
pub(super) struct Link {
    pub(super) sender: Arc<LinkSender>,
    context: Arc<Context>,
    _task: AbortOnDropHandle<()>,
}

impl Link {
    pub(super) fn start(
        context: &Arc<Context>,
        connection: Connection,
        peer: Peer,
        peer_seats: Seats,
        epoch: Epoch,
        events: TaskEvents,
    ) -> Self {
        let now = Instant::now();
        let is_spectator_link = peer_seats.is_empty() || context.routing().own_seats.is_empty();
        let web_rtc = context.web_rtc.clone().filter(|_| !is_spectator_link);
        let sender = Arc::new(LinkSender {
            peer,
            peer_seats,
            is_spectator_link,
            epoch,
            endpoint: connection.endpoint,
            data_channel: web_rtc.map(|web_rtc| DataChannel::new(web_rtc, connection.quic.side().is_client())),
            connection: connection.quic,
            messages: MessageQueue::new(is_spectator_link),
            pings: Mutex::new(PingTracker::new(is_spectator_link, now)),
            voice_throttle: Mutex::new(VoiceThrottle::new()),
        });
        context.routing().links.push(sender.clone());
        let link_task = LinkTask { context: context.clone(), link: sender.clone(), events };
        let task = task::spawn(link_task.run(connection.send, connection.receive));
        Self { sender, context: context.clone(), _task: AbortOnDropHandle::new(task) }
    }

    /// Stops using the link, but leaves its connection open for a moment, so that the peer hears of the next link
    /// before it hears that this one has closed.
    pub(super) fn retire(self, close_endpoint: bool) {
        let connection = self.sender.connection.clone();
        let endpoint = self.sender.endpoint.clone();
        task::spawn(async move {
            time::sleep(RETIREMENT_TIME).await;
            quic::hang_up(&connection);
            if close_endpoint {
                endpoint.close().await;
            }
        });
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.context.routing().links.retain(|link| !Arc::ptr_eq(link, &self.sender));
    }
}

struct LinkTask {
    context: Arc<Context>,
    link: Arc<LinkSender>,
    events: TaskEvents,
}

impl LinkTask {
    async fn run(self, mut send: SendStream, mut receive: RecvStream) {
        let connection = &self.link.connection;
        let violation = tokio::select! {
            biased;
            violation = self.read_datagrams() => violation,
            violation = self.read_messages(&mut receive) => violation,
            () = self.write_messages(&mut send) => None,
            never = self.send_signals() => match never {},
            () = self.keep_alive() => {
                quic::hang_up(connection);
                None
            }
        };
        let end = match violation {
            Some(violation) => LinkEnd::Violation(violation),
            None => {
                // A peer drops a link's streams before it closes the connection.
                let _ = time::timeout(CLOSE_REASON_TIMEOUT, connection.closed()).await;
                quic::peers_close_reason(connection).map_or(LinkEnd::Lost, LinkEnd::ClosedByPeer)
            }
        };
        let _ = self.events.send(TaskEvent::LinkEnded(self.link.peer, self.link.epoch, end)).await;
    }

    fn is_peer_a_spectator(&self) -> bool {
        self.link.peer_seats.is_empty()
    }

    /// Returns when the stream is closed.
    async fn write_messages(&self, stream: &mut SendStream) {
        loop {
            let message = self.link.messages.pop().await;
            if stream.write_all(&message).await.is_err() {
                return;
            }
        }
    }

    async fn send_signals(&self) -> Infallible {
        let Some(channel) = &self.link.data_channel else { return future::pending().await };
        let mut signal = Signal::HasWebRtc;
        loop {
            dispatch::send(&self.context, &self.link, &Message::Signal(signal));
            signal = channel.next_signal().await;
        }
    }

    /// Returns when the connection is closed, or else with what the peer has done wrong.
    async fn read_datagrams(&self) -> Option<&'static str> {
        let LinkSender { peer, epoch, ref connection, .. } = *self.link;
        // The bursts are large because a relay delivers hundreds at once after an outage.
        let mut limit = if self.is_peer_a_spectator() { RateLimit::new(20, 200) } else { RateLimit::new(1000, 4000) };
        let mut voice_limit = RateLimit::new(400, 200);
        loop {
            let bytes = match &self.link.data_channel {
                None => connection.read_datagram().await.ok()?,
                Some(channel) => tokio::select! {
                    bytes = connection.read_datagram() => {
                        channel.note_datagram_from_relay(Instant::now());
                        bytes.ok()?
                    }
                    bytes = channel.next_datagram() => bytes.into(),
                },
            };
            let at = Instant::now();
            if Packet::is_voice(&bytes) && !self.is_peer_a_spectator() {
                if voice_limit.allows(at, 1) {
                    self.handle_voice(&bytes, at);
                }
                // A flood of voice doesn't end the link, so it must leave time for the other tasks.
                platform::yield_if_busy().await;
                continue;
            }
            if !limit.allows(at, 1) {
                return Some("a flood of datagrams");
            }
            let is_heartbeat = bytes.is_empty() && self.link.data_channel.is_some();
            if is_heartbeat {
                continue;
            }
            let Ok(packet) = Packet::new(&bytes) else { return Some("an oversized datagram") };
            let arrival = match Datagram::decode(&packet) {
                Err(_) => return Some("a malformed datagram"),
                Ok(_) if !packet.is_from(epoch) => None,
                Ok(Datagram::Voice(..)) => None,
                Ok(Datagram::Inputs(_)) => Some(Arrival::Datagram(packet)),
                Ok(Datagram::Pong { number, held_ms }) => self.handle_pong(at, number, held_ms),
                Ok(Datagram::Ping { number, paused, reaches }) => {
                    let must_answer_now = self.link.pings().handle_ping(at, number, paused, reaches);
                    if must_answer_now {
                        self.link.send_pongs(at);
                    }
                    Some(Arrival::Ping { paused, reaches })
                }
            };
            if let Some(arrival) = arrival
                && !self.is_peer_a_spectator()
            {
                self.context.channels.lossy_events.push_dropping_oldest(NetEvent::Arrival(at, peer, epoch, arrival));
            }
        }
    }

    /// A packet that is damaged in any way is dropped.
    fn handle_voice(&self, bytes: &[u8], at: Instant) {
        let routing = self.context.routing();
        if let Ok(packet) = Packet::new(bytes)
            && packet.is_from(self.link.epoch)
            && let Ok(Datagram::Voice(claimed, voice)) = Datagram::decode(&packet)
            && let Some(speaker) = routing.speaker(&self.link, claimed)
        {
            routing.forward_voice(&self.link, speaker, &voice, at);
            if !routing.own_seats.contains(speaker) {
                self.context.channels.voice_events.push_dropping_oldest(NetEvent::Voice(at, speaker, voice));
            }
        }
    }

    /// Gives the measurement for the session, if the pong makes one.
    fn handle_pong(&self, at: Instant, number: u16, held_ms: u8) -> Option<Arrival> {
        let held = Duration::from_millis(held_ms.into());
        let Measurement { round_trip, missed } = self.link.pings().handle_pong(at, number, held)?;
        let voice_gives_way = self.link.voice_throttle().measure(at, round_trip);
        if voice_gives_way && !self.is_peer_a_spectator() {
            self.context.channels.voice_events.push_dropping_oldest(NetEvent::VoiceGivesWay);
        }
        Some(Arrival::Pong { round_trip, missed, is_relayed: self.link.is_relayed() })
    }

    /// Returns when the stream is closed, or else with what the peer has done wrong.
    async fn read_messages(&self, stream: &mut RecvStream) -> Option<&'static str> {
        let LinkSender { peer, epoch, .. } = *self.link;
        let channels = &self.context.channels;
        // The session paces the chunks of a large state to stay within these limits.
        let (mut message_limit, max_len) = if self.is_peer_a_spectator() {
            (RateLimit::new(5, 20), MAX_SPECTATOR_MESSAGE)
        } else {
            (RateLimit::new(100, 200), wire::MAX_MESSAGE)
        };
        let mut byte_limit = RateLimit::new(1 << 20, 8 << 20);
        loop {
            let message = match framing::read_bytes(stream, max_len).await {
                Ok(message) => message,
                Err(ReadError::Oversized) => return Some("an oversized message"),
                Err(ReadError::Closed) => return None,
            };
            let at = Instant::now();
            if !message_limit.allows(at, 1) || !byte_limit.allows(at, message.len()) {
                return Some("a flood of messages");
            }
            // While the frontend is paused this stream waits here, and pings go on being answered.
            match wire::decode(&message) {
                Ok(Message::Control(control)) => {
                    channels.report_and_wait(NetEvent::Arrival(at, peer, epoch, Arrival::Control(control))).await;
                }
                Ok(Message::Lobby(lobby)) => channels.report_and_wait(NetEvent::Lobby(peer, lobby)).await,
                Ok(Message::GuestList(guests)) => self.events.send(TaskEvent::GuestList(peer, guests)).await.ok()?,
                Ok(Message::Address(address)) => self.events.send(TaskEvent::Address(peer, address)).await.ok()?,
                Ok(Message::Signal(signal)) => {
                    if let Some(channel) = &self.link.data_channel {
                        channel.handle_signal(&signal);
                    }
                }
                Ok(Message::Throttled) if self.is_peer_a_spectator() => {}
                Ok(Message::Throttled) => channels.report_and_wait(NetEvent::Throttled(peer)).await,
                Err(_) => return Some("a malformed message"),
            }
            let now = Instant::now();
            message_limit.refill_past_burst(now);
            byte_limit.refill_past_burst(now);
        }
    }

    /// Pings while no input is going out, and reports changes of route and throttling. Returns when the link has been
    /// silent too long.
    async fn keep_alive(&self) {
        let link = &self.link;
        let channels = &self.context.channels;
        let mut was_relayed = None;
        let mut was_throttled = false;
        let mut next_route_check = Instant::now();
        while link.silence() < MAX_SILENCE {
            let now = Instant::now();
            let paused = channels.is_paused();
            let is_idle = link.pings().is_idle(now);
            if is_idle {
                let reaches =
                    if link.is_spectator_link { Seats::NONE } else { self.context.routing().reachable_seats() };
                link.send_pongs(now);
                link.ping_if_due(now, paused, reaches);
            }
            if link.data_channel.as_ref().is_some_and(|channel| channel.keep_alive(now)) {
                // The link's reader notices a closed connection.
                let _ = link.connection.send_datagram(Default::default());
            }
            if now >= next_route_check && !paused && !self.is_peer_a_spectator() {
                let is_relayed = link.is_relayed();
                if was_relayed != Some(is_relayed) {
                    was_relayed = Some(is_relayed);
                    channels.report(NetEvent::Relayed(link.peer, is_relayed));
                }
                if is_relayed && !was_throttled && link.has_been_throttled() {
                    was_throttled = true;
                    channels.report(NetEvent::Throttled(link.peer));
                    dispatch::send(&self.context, link, &Message::Throttled);
                }
                next_route_check = now + CHECK_ROUTE_EVERY;
            }
            channels.flush_backlog();
            time::sleep(if link.is_spectator_link { SPECTATOR_KEEP_ALIVE_EVERY } else { KEEP_ALIVE_EVERY }).await;
        }
    }
}

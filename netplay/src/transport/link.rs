//! One connection to the other player: datagrams, control messages and pings, both ways.

use std::{
    convert::Infallible,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use iroh::{
    Endpoint,
    endpoint::{Connection, ConnectionError, RecvStream, SendStream, VarInt},
};
use tokio::{sync::watch, task::JoinSet};

use super::{
    Report,
    bridge::Bridge,
    greeting::{self, ReadError},
    headroom::Headroom,
    limit::RateLimit,
    quic,
};
use crate::{
    Epoch,
    session::Arrival,
    wire::{self, Datagram, Farewell, Message, Packet},
};

/// After this long with no pong, a new link is raced against the old. A 300 ms blackout just stays under it.
const SILENCE: Duration = Duration::from_millis(550);
/// A silent link is closed before QUIC gives its paths up at 15 s, since noq 1.6 panics on a connection with none.
const HOPELESS: Duration = Duration::from_secs(10);
/// A link often starts on a relay. Its round trips there would set a delay that the direct path doesn't need.
const HOLE_PUNCHING: Duration = Duration::from_secs(2);
/// Pings go this often while the delay is being chosen, and a change in pausing is noticed within it.
const TICK: Duration = Duration::from_millis(20);
const MEASURING: Duration = Duration::from_secs(3);
const TICKS_A_PING: u32 = 5;
/// A longer gap in the answers is an outage, not loss.
const OUTAGE_PINGS: i16 = 12;
const PINGS_KEPT: usize = 128;

/// Voice waits for input for at most a tick. Any that is older was left from before this link.
const STALE_VOICE: Duration = Duration::from_millis(60);

/// A connection whose greeting is over.
pub(super) struct Line {
    pub(super) endpoint: Endpoint,
    pub(super) connection: Connection,
    pub(super) send: SendStream,
    pub(super) receive: RecvStream,
}

/// How a link ended.
pub(super) enum Ending {
    Closed,
    Farewell(Farewell),
    Violation(&'static str),
}

struct Pings {
    sent: [Option<(u16, Instant)>; PINGS_KEPT],
    last_answered: u16,
    first_pong: Option<Instant>,
    last_pong: Instant,
}

/// A running link. Dropping it stops its work.
pub(super) struct Link {
    pub(super) epoch: Epoch,
    pub(super) endpoint: Endpoint,
    pub(super) connection: Connection,
    pings: watch::Sender<Pings>,
    task: JoinSet<Ending>,
}

impl Link {
    pub(super) fn start(line: Line, epoch: Epoch, bridge: &Arc<Bridge>) -> Self {
        let Line { endpoint, connection, send, receive } = line;
        bridge.set_link(Some((endpoint.clone(), connection.clone())));
        let pings = watch::Sender::new(Pings {
            sent: [None; PINGS_KEPT],
            last_answered: 0,
            first_pong: None,
            last_pong: Instant::now(),
        });
        let work = Work {
            bridge: bridge.clone(),
            connection: connection.clone(),
            epoch,
            began: Instant::now(),
            pings: pings.clone(),
            headroom: Mutex::new((Headroom::new(), Instant::now())),
        };
        let mut task = JoinSet::new();
        task.spawn(work.run(send, receive));
        Self { epoch, endpoint, connection, pings, task }
    }

    /// Resolves once, and never again.
    pub(super) async fn ended(&mut self) -> Ending {
        match self.task.join_next().await {
            Some(ending) => ending.unwrap_or(Ending::Closed),
            None => std::future::pending().await,
        }
    }

    pub(super) fn health(&self) -> Health {
        Health { connection: self.connection.clone(), pings: self.pings.subscribe() }
    }

    /// Leaves the connection open for a moment, so that the peer hears of its successor before it hears of its end.
    pub(super) fn retire(self, close_endpoint: bool) {
        let Self { endpoint, connection, .. } = self;
        tokio::spawn(async move {
            tokio::time::sleep(Duration::from_secs(2)).await;
            drop(connection);
            if close_endpoint {
                endpoint.close().await;
            }
        });
    }
}

/// A view of a link, for deciding whether to replace it.
pub(super) struct Health {
    connection: Connection,
    pings: watch::Receiver<Pings>,
}

impl Health {
    /// Pongs need both directions, so this sees a one-way cut from either end.
    pub(super) fn is_silent(&self) -> bool {
        self.pings.borrow().last_pong.elapsed() >= SILENCE || self.connection.close_reason().is_some()
    }

    pub(super) fn is_relayed(&self) -> bool {
        is_relayed(&self.connection)
    }
}

fn is_relayed(connection: &Connection) -> bool {
    connection.paths().iter().any(|path| path.is_selected() && path.is_relay())
}

pub(super) fn close(connection: &Connection, farewell: Farewell) {
    connection.close(VarInt::from_u32(farewell as u32), b"");
}

pub(super) fn farewell_of(connection: &Connection) -> Option<Farewell> {
    match connection.close_reason()? {
        ConnectionError::ApplicationClosed(close) => Farewell::from_code(close.error_code.into_inner()),
        _ => None,
    }
}

struct Work {
    bridge: Arc<Bridge>,
    connection: Connection,
    epoch: Epoch,
    began: Instant,
    pings: watch::Sender<Pings>,
    /// With the time at which input last went out.
    headroom: Mutex<(Headroom, Instant)>,
}

impl Work {
    async fn run(self, mut send: SendStream, mut receive: RecvStream) -> Ending {
        let violation = tokio::select! {
            biased;
            never = self.write_datagrams() => match never {},
            violation = self.read_datagrams() => violation,
            violation = self.read_messages(&mut receive) => violation,
            () = self.write_messages(&mut send) => None,
            () = self.ping() => {
                self.connection.close(VarInt::from_u32(0), b"");
                None
            }
        };
        if let Some(violation) = violation {
            return Ending::Violation(violation);
        }
        // A peer that retires a link drops its streams first.
        let _ = tokio::time::timeout(SILENCE, self.connection.closed()).await;
        farewell_of(&self.connection).map_or(Ending::Closed, Ending::Farewell)
    }

    fn send(&self, packet: &Packet) {
        // A closed connection is noticed by the readers.
        let _ = self.connection.send_datagram(packet.bytes().to_vec().into());
    }

    async fn write_datagrams(&self) -> Infallible {
        loop {
            let packet = self.bridge.datagrams_out.pop().await;
            if packet.is_from(self.epoch) {
                self.send(&packet);
                self.send_voice(true);
            }
        }
    }

    /// Voice that doesn't follow input goes only when none has for a while.
    fn send_voice(&self, follows_input: bool) {
        let (now, (headroom, last_input)) =
            (Instant::now(), &mut *self.headroom.lock().unwrap_or_else(PoisonError::into_inner));
        if follows_input {
            *last_input = now;
        } else if now - *last_input < 2 * TICK {
            return;
        }
        while let Some((at, voice)) = self.bridge.voice_out.try_pop() {
            let packet = Datagram::Voice(voice).encode(self.epoch);
            // A full buffer would make room by dropping input.
            let has_room = self.connection.datagram_send_buffer_space() > quic::DATAGRAM_BUFFER / 2;
            if now - at < STALE_VOICE && has_room && headroom.admits(now) {
                self.send(&packet);
            }
        }
    }

    fn take_voice(&self, bytes: &[u8], at: Instant) {
        let packet = Packet::new(bytes).ok().filter(|packet| packet.is_from(self.epoch));
        if let Some(Ok(Datagram::Voice(voice))) = packet.as_ref().map(Datagram::decode) {
            self.bridge.voice_in.push_dropping_oldest(Report::Voice(at, voice));
        }
    }

    async fn write_messages(&self, stream: &mut SendStream) {
        loop {
            let (epoch, message) = self.bridge.messages_out.pop().await;
            if epoch == self.epoch && greeting::write(stream, &message).await.is_none() {
                return;
            }
        }
    }

    async fn read_datagrams(&self) -> Option<&'static str> {
        // After an outage, a relay delivers hundreds at once.
        let (mut limit, mut voice_limit) = (RateLimit::new(1000, 4000), RateLimit::new(100, 100));
        loop {
            let bytes = self.connection.read_datagram().await.ok()?;
            let at = Instant::now();
            if Packet::is_voice(&bytes) {
                voice_limit.allows(at, 1).then(|| self.take_voice(&bytes, at));
                // A flood must leave time for everything else on this thread.
                tokio::task::coop::consume_budget().await;
                continue;
            }
            if !limit.allows(at, 1) {
                return Some("a flood of datagrams");
            }
            let Ok(packet) = Packet::new(&bytes) else { return Some("an oversized datagram") };
            let arrival = match Datagram::decode(&packet) {
                Err(_) => return Some("a malformed datagram"),
                Ok(_) if !packet.is_from(self.epoch) => None,
                Ok(Datagram::Voice(_)) => None,
                Ok(Datagram::Inputs(_)) => Some(Arrival::Datagram(packet)),
                Ok(Datagram::Pong(number)) => self
                    .take_pong(number, at)
                    .filter(|_| at - self.began >= HOLE_PUNCHING || !is_relayed(&self.connection)),
                Ok(Datagram::Ping { number, paused }) => {
                    self.send(&Datagram::Pong(number).encode(self.epoch));
                    Some(Arrival::Ping { paused })
                }
            };
            if let Some(arrival) = arrival {
                self.bridge.lossy_reports.push_dropping_oldest(Report::Arrival(at, self.epoch, arrival));
            }
        }
    }

    fn take_pong(&self, number: u16, at: Instant) -> Option<Arrival> {
        let mut pong = None;
        self.pings.send_modify(|pings| {
            let slot = &mut pings.sent[usize::from(number) % PINGS_KEPT];
            if let Some((_, sent_at)) = slot.take_if(|(sent, _)| *sent == number) {
                // A ping counts as missed once several later ones are back, so reordering isn't taken for loss.
                let mut missed = 0;
                if number.wrapping_sub(pings.last_answered) as i16 > OUTAGE_PINGS {
                    pings.last_answered = number;
                }
                while (number.wrapping_sub(pings.last_answered) as i16) > 4 {
                    pings.last_answered = pings.last_answered.wrapping_add(1);
                    let old = pings.last_answered;
                    missed += u16::from(pings.sent[usize::from(old) % PINGS_KEPT].is_some_and(|(sent, _)| sent == old));
                }
                pings.last_pong = at;
                // Until the peer is known to be reading, a ping may have waited for the greeting to get through.
                pong = (sent_at >= *pings.first_pong.get_or_insert(at))
                    .then_some(Arrival::Pong { round_trip: at - sent_at, missed });
            }
        });
        if let Some(Arrival::Pong { round_trip, .. }) = pong
            && self.headroom.lock().unwrap_or_else(PoisonError::into_inner).0.measure(at, round_trip)
        {
            self.bridge.voice_in.push_dropping_oldest(Report::VoiceGivesWay);
        }
        pong
    }

    async fn read_messages(&self, stream: &mut RecvStream) -> Option<&'static str> {
        let (mut messages, mut bytes) = (RateLimit::new(100, 200), RateLimit::new(1 << 20, 8 << 20));
        loop {
            let message = match greeting::read_bytes(stream, wire::MAX_MESSAGE).await {
                Ok(message) => message,
                Err(ReadError::Oversized) => return Some("an oversized message"),
                Err(ReadError::Closed) => return None,
            };
            let at = Instant::now();
            if !messages.allows(at, 1) || !bytes.allows(at, message.len()) {
                return Some("a flood of messages");
            }
            let report = match wire::decode(&message) {
                Ok(Message::Control(control)) => Report::Arrival(at, self.epoch, Arrival::Control(control)),
                Ok(Message::Lobby(lobby)) => Report::Lobby(lobby),
                Err(_) => return Some("a malformed message"),
            };
            // While the frontend is paused, pings must go on being answered, so only this stream waits.
            self.bridge.report(report).await;
        }
    }

    /// Returns when the link is hopeless.
    async fn ping(&self) {
        let (mut number, mut was_paused, mut was_relayed) = (0u16, false, None);
        let mut ticks_since_ping = 0;
        while self.pings.borrow().last_pong.elapsed() < HOPELESS {
            let paused = self.bridge.is_paused();
            ticks_since_ping += 1;
            if ticks_since_ping >= TICKS_A_PING || self.began.elapsed() < MEASURING || paused != was_paused {
                (number, was_paused, ticks_since_ping) = (number.wrapping_add(1), paused, 0);
                self.pings
                    .send_modify(|pings| pings.sent[usize::from(number) % PINGS_KEPT] = Some((number, Instant::now())));
                self.send(&Datagram::Ping { number, paused }.encode(self.epoch));
                let relayed = is_relayed(&self.connection);
                if !paused && was_relayed.replace(relayed) != Some(relayed) {
                    self.bridge.report(Report::Relayed(relayed)).await;
                }
            }
            self.send_voice(false);
            self.bridge.flush();
            tokio::time::sleep(TICK).await;
        }
    }
}

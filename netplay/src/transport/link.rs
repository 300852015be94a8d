//! One connection to another machine, and the task that reads it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use iroh::endpoint::{Connection, ConnectionError, RecvStream, SendStream, VarInt};
use tokio::{sync::mpsc, task::JoinSet};

use super::{
    NetEvent,
    bridge::Bridge,
    framing::{self, ReadError},
    limit::RateLimit,
    news::{Ending, Line, News},
    outlet::{Flow, Outlet},
};
use crate::{
    Epoch, Peer, Seats,
    session::Arrival,
    wire::{self, CloseReason, Datagram, Message, Packet},
};

/// A silent link is closed before QUIC gives its paths up at 15 s, since noq 1.6 panics on a connection with none.
const HOPELESS: Duration = Duration::from_secs(10);
/// A link often starts on a relay. Its round trips there would set a delay that the direct path doesn't need.
const HOLE_PUNCHING: Duration = Duration::from_secs(2);
/// A change in pausing is noticed within this time.
const TICK: Duration = Duration::from_millis(20);
const WATCHING_TICK: Duration = Duration::from_millis(250);
const ROUTE_EVERY: Duration = Duration::from_millis(100);
const CLOSE_TIME: Duration = Duration::from_millis(550);
/// Messages that may wait for a player's link, and for a spectator's.
const MAX_QUEUED: [usize; 2] = [1024, 64];
const MAX_SPECTATORS_MESSAGE: usize = 256;

/// A running link. Dropping it stops its work.
pub(super) struct Link {
    pub(super) outlet: Arc<Outlet>,
    bridge: Arc<Bridge>,
    _task: JoinSet<()>,
}

impl Link {
    /// `seats` are the peer's.
    pub(super) fn start(
        line: Line,
        (peer, seats): (Peer, Seats),
        epoch: Epoch,
        bridge: &Arc<Bridge>,
        news: mpsc::Sender<News>,
    ) -> Self {
        let (Line { endpoint, connection, send, receive }, flow) = (line, Flow::new(Instant::now()));
        let is_for_watching = seats.is_empty() || bridge.routing().own_seats.is_empty();
        let (messages, queue) = mpsc::channel(MAX_QUEUED[usize::from(is_for_watching)]);
        let outlet = Arc::new(Outlet { peer, seats, is_for_watching, epoch, endpoint, connection, messages, flow });
        bridge.routing().outlets.push(outlet.clone());
        let mut task = JoinSet::new();
        task.spawn(Work { bridge: bridge.clone(), outlet: outlet.clone(), news }.run(send, receive, queue));
        Self { outlet, bridge: bridge.clone(), _task: task }
    }

    /// Leaves the connection open for a moment, so that the peer hears of its successor before it hears of its end.
    pub(super) fn retire(self, close_endpoint: bool) {
        let outlet = self.outlet.clone();
        tokio::spawn(async move {
            tokio::time::sleep(Duration::from_secs(2)).await;
            hang_up(&outlet.connection);
            if close_endpoint {
                outlet.endpoint.close().await;
            }
        });
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.bridge.routing().outlets.retain(|outlet| !Arc::ptr_eq(outlet, &self.outlet));
    }
}

pub(super) fn close(connection: &Connection, reason: CloseReason) {
    connection.close(VarInt::from_u32(reason as u32), b"");
}

/// With no reason, so the one who dialled does so again.
pub(super) fn hang_up(connection: &Connection) {
    connection.close(VarInt::from_u32(0), b"");
}

pub(super) fn farewell_of(connection: &Connection) -> Option<CloseReason> {
    match connection.close_reason()? {
        ConnectionError::ApplicationClosed(close) => CloseReason::from_code(close.error_code.into_inner()),
        _ => None,
    }
}

struct Work {
    bridge: Arc<Bridge>,
    outlet: Arc<Outlet>,
    news: mpsc::Sender<News>,
}

impl Work {
    async fn run(self, mut send: SendStream, mut receive: RecvStream, mut queue: mpsc::Receiver<Message>) {
        let Outlet { peer, epoch, ref connection, .. } = *self.outlet;
        let write_messages = async {
            while let Some(message) = queue.recv().await
                && framing::write(&mut send, &message).await.is_some()
            {}
        };
        let violation = tokio::select! {
            biased;
            violation = self.read_datagrams() => violation,
            violation = self.read_messages(&mut receive) => violation,
            () = write_messages => None,
            () = self.keep_alive() => {
                hang_up(connection);
                None
            }
        };
        let ending = match violation {
            Some(violation) => Ending::Violation(violation),
            None => {
                // A peer that retires a link drops its streams first.
                let _ = tokio::time::timeout(CLOSE_TIME, connection.closed()).await;
                farewell_of(connection).map_or(Ending::Closed, Ending::CloseReason)
            }
        };
        let _ = self.news.send(News::Ended(peer, epoch, ending)).await;
    }

    fn is_from_spectator(&self) -> bool {
        self.outlet.seats.is_empty()
    }

    fn take_voice(&self, bytes: &[u8], at: Instant) {
        let packet = Packet::new(bytes).ok().filter(|packet| packet.is_from(self.outlet.epoch));
        if let Some(Ok(Datagram::Voice(claimed, voice))) = packet.as_ref().map(Datagram::decode)
            && let Some(seat) = self.bridge.routing().pass_on(&self.outlet, claimed, &voice, at)
        {
            self.bridge.voice_in.push_dropping_oldest(NetEvent::Voice(at, seat, voice));
        }
    }

    async fn read_datagrams(&self) -> Option<&'static str> {
        let Outlet { peer, epoch, ref connection, .. } = *self.outlet;
        // After an outage, a relay delivers hundreds at once.
        let mut limit = if self.is_from_spectator() { RateLimit::new(20, 200) } else { RateLimit::new(1000, 4000) };
        let mut voice_limit = RateLimit::new(200, 100);
        loop {
            let bytes = connection.read_datagram().await.ok()?;
            let at = Instant::now();
            if Packet::is_voice(&bytes) && !self.is_from_spectator() {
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
                Ok(_) if !packet.is_from(epoch) => None,
                Ok(Datagram::Voice(..)) => None,
                Ok(Datagram::Inputs(_)) => Some(Arrival::Datagram(packet)),
                Ok(Datagram::Pong { number, held_ms }) => self.take_pong(at, number, held_ms),
                Ok(Datagram::Ping { number, paused, reaches }) => {
                    self.outlet.take_ping(at, number, paused, reaches);
                    Some(Arrival::Ping { paused })
                }
            };
            if let Some(arrival) = arrival.filter(|_| !self.is_from_spectator()) {
                self.bridge.lossy_reports.push_dropping_oldest(NetEvent::Arrival(at, peer, epoch, arrival));
            }
        }
    }

    fn take_pong(&self, at: Instant, number: u16, held_ms: u8) -> Option<Arrival> {
        let (pong, voice_gives_way) = self.outlet.take_pong(at, number, held_ms)?;
        if voice_gives_way && !self.is_from_spectator() {
            self.bridge.voice_in.push_dropping_oldest(NetEvent::VoiceGivesWay);
        }
        let age = at - self.outlet.flow().began;
        (age >= HOLE_PUNCHING || !self.outlet.is_relayed()).then_some(pong)
    }

    async fn read_messages(&self, stream: &mut RecvStream) -> Option<&'static str> {
        let Outlet { peer, epoch, .. } = *self.outlet;
        let (mut messages, most) = match self.is_from_spectator() {
            true => (RateLimit::new(5, 20), MAX_SPECTATORS_MESSAGE),
            false => (RateLimit::new(100, 200), wire::MAX_MESSAGE),
        };
        let mut bytes = RateLimit::new(1 << 20, 8 << 20);
        loop {
            let message = match framing::read_bytes(stream, most).await {
                Ok(message) => message,
                Err(ReadError::Oversized) => return Some("an oversized message"),
                Err(ReadError::Closed) => return None,
            };
            let at = Instant::now();
            if !messages.allows(at, 1) || !bytes.allows(at, message.len()) {
                return Some("a flood of messages");
            }
            // While the frontend is paused, pings must go on being answered, so only this stream waits.
            match wire::decode(&message) {
                Ok(Message::Control(control)) => {
                    self.bridge.report(NetEvent::Arrival(at, peer, epoch, Arrival::Control(control))).await
                }
                Ok(Message::Lobby(lobby)) => self.bridge.report(NetEvent::Lobby(peer, lobby)).await,
                Ok(Message::Fellows(fellows)) => self.news.send(News::Fellows(peer, fellows)).await.ok()?,
                Ok(Message::Door(directions)) => self.news.send(News::Door(peer, directions)).await.ok()?,
                Err(_) => return Some("a malformed message"),
            }
            [&mut messages, &mut bytes].into_iter().for_each(|limit| limit.save_up(Instant::now()));
        }
    }

    /// Pings while no input is going out. Returns when the link is hopeless.
    async fn keep_alive(&self) {
        let (outlet, mut was_relayed, mut route_due) = (&self.outlet, None, Instant::now());
        while outlet.silence() < HOPELESS {
            let (now, paused) = (Instant::now(), self.bridge.is_paused());
            if outlet.is_idle(now) {
                let reaches = if outlet.is_for_watching { Seats::NONE } else { self.bridge.routing().reaches() };
                outlet.send_pongs(now);
                outlet.ping_if_due(now, paused, reaches);
            }
            if now >= route_due && !paused && !self.is_from_spectator() {
                let relayed = outlet.is_relayed();
                if was_relayed.replace(relayed) != Some(relayed) {
                    self.bridge.post(NetEvent::Relayed(outlet.peer, relayed));
                }
                route_due = now + ROUTE_EVERY;
            }
            self.bridge.flush();
            tokio::time::sleep(if outlet.is_for_watching { WATCHING_TICK } else { TICK }).await;
        }
    }
}

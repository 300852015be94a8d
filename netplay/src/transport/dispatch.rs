//! Puts what the frame thread sends on the right links.

use std::{
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{sync::mpsc::error::TrySendError, task::JoinSet};

use super::{
    NetEvent,
    bridge::Bridge,
    link,
    outlet::{IDLE_AFTER, Outlet},
    routing::To,
};
use crate::wire::{CloseReason, Message};

/// Voice waits for input for at most this long. Any that is older was left from before there was a link.
const STALE_VOICE: Duration = Duration::from_millis(70);
/// A spectator who has been paused for longer is sent no frames, and asks for a new state when it is back.
const SPECTATORS_PAUSE: Duration = Duration::from_secs(8);

pub(super) async fn run(bridge: &Bridge) -> Infallible {
    tokio::select! {
        biased;
        never = send_datagrams(bridge) => never,
        never = send_messages(bridge) => never,
    }
}

async fn send_datagrams(bridge: &Bridge) -> Infallible {
    let mut patience = IDLE_AFTER;
    loop {
        let first = tokio::time::timeout(patience, bridge.datagrams_out.pop()).await.ok();
        patience = if first.is_some() { IDLE_AFTER } else { IDLE_AFTER / 2 };
        let (now, routing) = (Instant::now(), bridge.routing());
        for (peer, packet) in first.into_iter().chain(std::iter::from_fn(|| bridge.datagrams_out.try_pop())) {
            if let Some(to) = routing.outlets.iter().find(|to| to.peer == peer && packet.is_from(to.epoch)) {
                to.send_input(&packet, now);
                to.send_pongs(now);
                to.ping_if_due(now, false, routing.reaches());
            }
        }
        while let Some((at, voice)) = bridge.voice_out.try_pop() {
            if let Some(seat) = routing.own_seats.first().filter(|_| now - at < STALE_VOICE) {
                routing.listeners().for_each(|to| to.send_voice(now, seat, &voice));
            }
        }
    }
}

async fn send_messages(bridge: &Bridge) -> Infallible {
    loop {
        let (to, message) = bridge.messages_out.pop().await;
        let is_meant = |outlet: &&Arc<Outlet>| match to {
            To::Link(peer, epoch) => (peer, epoch) == (outlet.peer, outlet.epoch),
            To::Peer(peer) => peer == outlet.peer,
            To::Spectators => {
                outlet.is_for_watching
                    && outlet.flow().peer_paused_since.is_none_or(|at| at.elapsed() < SPECTATORS_PAUSE)
            }
            To::Everyone => true,
        };
        bridge.routing().outlets.iter().filter(is_meant).for_each(|outlet| send(bridge, outlet, message.clone()));
    }
}

/// A link that leaves its queue full is closed: the next one makes up for whatever died with it.
pub(super) fn send(bridge: &Bridge, outlet: &Outlet, message: Message) {
    if matches!(outlet.messages.try_send(message), Err(TrySendError::Full(_)))
        && outlet.connection.close_reason().is_none()
    {
        if !outlet.is_silent() && !outlet.is_for_watching {
            bridge.post(NetEvent::Violation(outlet.peer, "no sign of reading its messages"));
        }
        link::hang_up(&outlet.connection);
    }
}

pub(super) async fn say_farewell(bridge: &Bridge, reason: CloseReason) {
    let (outlets, mut closing) = (std::mem::take(&mut bridge.routing().outlets), JoinSet::new());
    outlets.iter().for_each(|outlet| link::close(&outlet.connection, reason));
    for outlet in outlets {
        closing.spawn(async move { outlet.endpoint.close().await });
    }
    closing.join_all().await;
}

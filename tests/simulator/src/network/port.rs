//! The queues between a player and the model of the network.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard},
};

use contra_netplay::{
    Peer,
    room::{self, NetCommand, NetEvent},
    session::{Arrival, Transmit},
    wire::Control,
};

use crate::checker::history::Traffic;

/// As in the transport, a full queue of datagrams, pings and pongs drops its oldest.
const MAX_LOSSY_EVENTS: usize = 256;

#[derive(Default)]
pub(crate) struct Queues {
    pub(super) commands: Vec<NetCommand>,
    /// They are all delivered before any lossy one.
    room_events: VecDeque<NetEvent>,
    lossy_events: VecDeque<NetEvent>,
    pub(super) presence_events: VecDeque<NetEvent>,
    /// What the player has sent and taken that the checker needs to know of.
    pub(crate) traffic: Vec<Traffic>,
}

/// One running player's [`room::Network`].
#[derive(Clone, Default)]
pub(crate) struct Port(Arc<Mutex<Queues>>);

impl Port {
    pub(crate) fn queues(&self) -> MutexGuard<'_, Queues> {
        self.0.lock().unwrap()
    }

    pub(super) fn report(&self, event: NetEvent) {
        let mut queues = self.queues();
        if let NetEvent::Arrival(.., Arrival::Datagram(_) | Arrival::Ping { .. } | Arrival::Pong { .. }) = event {
            if queues.lossy_events.len() == MAX_LOSSY_EVENTS {
                queues.lossy_events.pop_front();
            }
            queues.lossy_events.push_back(event);
        } else {
            queues.room_events.push_back(event);
        }
    }
}

impl Queues {
    /// No further event is about the room that is being closed.
    pub(super) fn forget_room(&mut self) {
        self.room_events.clear();
        self.lossy_events.clear();
    }
}

impl room::Network for Port {
    fn send(&mut self, command: NetCommand) {
        let mut queues = self.queues();
        match &command {
            NetCommand::Open(_) => {
                queues.forget_room();
                queues.traffic.push(Traffic::Numbered(Peer(0)));
            }
            NetCommand::Close(_) => queues.forget_room(),
            NetCommand::HidePresence => queues.presence_events.clear(),
            NetCommand::Transmit(Transmit::Control(successor, _, Control::Vote(_))) => {
                queues.traffic.push(Traffic::VotedFor(*successor));
            }
            _ => {}
        }
        queues.commands.push(command);
    }

    fn poll(&mut self) -> Option<NetEvent> {
        let mut queues = self.queues();
        let Some(event) = queues.room_events.pop_front() else {
            return queues.lossy_events.pop_front().or_else(|| queues.presence_events.pop_front());
        };
        match &event {
            NetEvent::Joined(_, own_peer, _) => queues.traffic.push(Traffic::Numbered(*own_peer)),
            NetEvent::Arrival(_, from, _, Arrival::Control(control)) => {
                queues.traffic.extend(Traffic::of_message(*from, control));
            }
            _ => {}
        }
        Some(event)
    }
}

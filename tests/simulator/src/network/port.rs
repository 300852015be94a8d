//! The queues between a player and the model of the network.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use contra_netplay::{
    Epoch, FrameCost, Peer, Seats,
    room::{self, NetCommand, NetEvent},
    session::{Arrival, Transmit},
    wire::{Control, Packet},
};
use web_time::Instant;

use crate::checker::{history::Traffic, rules::RuleTraffic};

/// As in the transport, a full queue of datagrams, pings and pongs drops its oldest.
const MAX_LOSSY_EVENTS: usize = 256;

/// A [`NetCommand`] that is cheap to move. Each has room for a datagram, and copying those would be a fifth of all the work.
pub(super) enum Command {
    FrameBegan(FrameCost),
    Datagram(Peer, Box<Packet>),
    Other(Box<NetCommand>),
}

/// Likewise, an [`Arrival`] that may be lost.
pub(super) enum Lossy {
    Datagram(Box<Packet>),
    Ping { paused: bool, reaches: Seats },
    Pong { round_trip: Duration, is_relayed: bool },
}

#[derive(Default)]
pub(crate) struct Queues {
    pub(super) commands: Vec<Command>,
    /// They are all delivered before any lossy one.
    room_events: VecDeque<NetEvent>,
    lossy_events: VecDeque<(Instant, Peer, Epoch, Lossy)>,
    pub(super) presence_events: VecDeque<NetEvent>,
    /// What the player has sent and taken that the checker needs to know of.
    pub(crate) traffic: Vec<Traffic>,
    pub(crate) rule_traffic: Vec<RuleTraffic>,
}

/// One running player's [`room::Network`].
#[derive(Clone, Default)]
pub(crate) struct Port(Arc<Mutex<Queues>>);

impl Port {
    pub(crate) fn queues(&self) -> MutexGuard<'_, Queues> {
        self.0.lock().unwrap()
    }

    pub(super) fn report(&self, event: NetEvent) {
        self.queues().room_events.push_back(event);
    }

    pub(super) fn report_lossy(&self, at: Instant, from: Peer, epoch: Epoch, lossy: Lossy) {
        let events = &mut self.queues().lossy_events;
        if events.len() == MAX_LOSSY_EVENTS {
            events.pop_front();
        }
        events.push_back((at, from, epoch, lossy));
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
        queues.rule_traffic.extend(RuleTraffic::of_command(&command));
        match &command {
            NetCommand::Open(_) => {
                queues.forget_room();
                queues.traffic.push(Traffic::Numbered(Peer(0)));
            }
            NetCommand::Close(_) => queues.forget_room(),
            NetCommand::HidePresence => queues.presence_events.clear(),
            NetCommand::FrameBegan(..) | NetCommand::ShowPresence(..) | NetCommand::Nearby(_) => {}
            // It was meant for the match before that.
            _ if queues.room_events.iter().any(|event| matches!(event, NetEvent::Joined(..))) => return,
            NetCommand::Transmit(Transmit::Control(successor, _, Control::Vote(_))) => {
                queues.traffic.push(Traffic::VotedFor(*successor));
            }
            _ => {}
        }
        queues.commands.push(match command {
            NetCommand::FrameBegan(_, frame_cost) => Command::FrameBegan(frame_cost),
            NetCommand::Transmit(Transmit::Datagram(peer, packet)) => Command::Datagram(peer, Box::new(packet)),
            other => Command::Other(Box::new(other)),
        });
    }

    fn poll(&mut self) -> Option<NetEvent> {
        let mut queues = self.queues();
        let Some(event) = queues.room_events.pop_front() else {
            let Some((at, from, epoch, lossy)) = queues.lossy_events.pop_front() else {
                return queues.presence_events.pop_front();
            };
            return match lossy {
                Lossy::Datagram(packet) => Some(NetEvent::Arrival(at, from, epoch, Arrival::Datagram(*packet))),
                Lossy::Ping { paused, reaches } => {
                    Some(NetEvent::Arrival(at, from, epoch, Arrival::Ping { paused, reaches }))
                }
                Lossy::Pong { round_trip, is_relayed } => {
                    Some(NetEvent::Arrival(at, from, epoch, Arrival::Pong { round_trip, missed: 0, is_relayed }))
                }
            };
        };
        queues.rule_traffic.extend(RuleTraffic::of_event(&event));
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

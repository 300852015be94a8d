//! One player's machine: a frontend's loop around a session, and a player who presses random buttons.

use std::{collections::VecDeque, time::Duration};

use contra_netplay::{
    Epoch, Frame, FrameCost, Pad, Peer, SEATS, Seats, Wiring,
    session::{Arrival, Config, Event, Game, Place, Session, Step},
    wire::{Control, Sync},
};
use rand::{RngExt, rngs::StdRng};
use web_time::Instant;

use crate::{
    history::{History, Origin},
    toy::{self, Toy},
};

pub(crate) const PERIOD: Duration = Duration::from_micros(16_639);
pub(crate) const ROLLBACK: Config = Config {
    sync: Sync::Rollback,
    delay: None,
    frame_period: PERIOD,
    frame_cost: FrameCost { shown: Duration::from_millis(1), hidden: Duration::from_micros(300) },
    adopts_states: true,
    wiring: Wiring::STRAIGHT,
};
pub(crate) const LOCKSTEP: Config = Config { sync: Sync::Lockstep, ..ROLLBACK };

/// What a transport reports.
pub(crate) enum NetEvent {
    Arrival(Peer, Epoch, Box<Arrival>),
    /// For a host: a newcomer has linked. It has the host's own number and seats, then the newcomer's.
    PeerAdded([(Peer, Seats); 2], Epoch),
    /// This machine has joined a room. It has its own number and seats, then its host's number.
    Joined((Peer, Seats), Peer, Epoch),
    PeerRemoved(Peer),
}

impl NetEvent {
    /// Its sender and its message, if it is from a reliable stream.
    fn message(&self) -> Option<(Peer, Control)> {
        let Self::Arrival(from, _, arrival) = self else { return None };
        let Arrival::Control(control) = &**arrival else { return None };
        Some((*from, control.clone()))
    }

    /// Whether a full inbox may drop it.
    pub(crate) fn is_lossy(&self) -> bool {
        matches!(self, Self::Arrival(.., arrival) if !matches!(**arrival, Arrival::Control(_) | Arrival::Linked | Arrival::Closed))
    }
}

pub(crate) struct Machine {
    pub(crate) config: Config,
    pub(crate) period: Duration,
    /// How many pads it plays. With none, it watches.
    pub(crate) pads: usize,
    pub(crate) session: Option<Session>,
    pub(crate) game: Toy,
    pub(crate) paused_since: Option<Duration>,
    pub(crate) inbox: Vec<(Instant, NetEvent)>,
    /// The chance of a change of pad on each frame.
    pub(crate) pad_change_chance: f64,
    /// The chance on each frame that it takes a seat that it is offered.
    pub(crate) take_seat_chance: f64,
    /// Pads to hold next, one on each frame, before any more random ones.
    pub(crate) script: VecDeque<Pad>,
    pub(crate) pad: Pad,
    /// Every change of `pad`, in order.
    pub(crate) pressed: Vec<Pad>,
    /// How many times it has been seated.
    pub(crate) seatings: usize,
    pub(crate) history: History,
    pub(crate) events: Vec<Event>,
    pub(crate) steps: Vec<Step>,
}

impl Machine {
    pub(crate) fn new(who: usize, config: Config) -> Self {
        Self {
            config,
            period: PERIOD,
            pads: 1,
            session: None,
            game: Toy::new(),
            paused_since: None,
            inbox: Vec::new(),
            pad_change_chance: 0.1,
            take_seat_chance: 0.03,
            script: VecDeque::new(),
            pad: Pad(0),
            pressed: Vec::new(),
            seatings: 0,
            history: History::new(who),
            events: Vec::new(),
            steps: Vec::new(),
        }
    }

    pub(crate) fn session(&mut self) -> &mut Session {
        self.session.as_mut().expect("the machine is in a match")
    }

    pub(crate) fn count(&self, is_wanted: impl Fn(&Event) -> bool) -> usize {
        self.events.iter().filter(|event| is_wanted(event)).count()
    }

    pub(crate) fn play_on(&mut self, now: Instant) {
        let Some(session) = &mut self.session else { return };
        if session.may_play_on(now) {
            for absent in session.players().filter(|&peer| session.absence_of(peer, now).is_some()) {
                self.history.record_release(now, absent, &mut self.game);
            }
        }
        session.play_on(now);
    }

    /// Passes on what arrived `at` that time.
    fn handle(&mut self, at: Instant, net_event: NetEvent) {
        let place = |(peer, seats)| Place { peer, seats };
        match (net_event, &mut self.session) {
            (NetEvent::Joined(own, host, epoch), Some(session)) if session.is_apart() => {
                self.history.peer = own.0;
                session.rejoin(at, place(own), (host, epoch), &mut self.game);
            }
            (NetEvent::Joined(own, host, epoch), _) => {
                self.history.peer = own.0;
                self.session = Some(Session::join(at, place(own), (host, epoch), self.config, &self.game));
            }
            (NetEvent::PeerAdded([own, (peer, seats)], epoch), session) => {
                if session.is_none() {
                    self.history.peer = own.0;
                    self.game.import(Frame(0), &toy::pack(0, Origin::default(), self.game.state_len)).unwrap();
                    self.history.record_hosting(&mut self.game);
                    *session = Some(Session::host(at, place(own), self.config));
                }
                self.session().add_peer(at, peer, epoch, seats);
            }
            (NetEvent::Arrival(from, epoch, arrival), Some(session)) => {
                session.handle(at, (from, epoch), *arrival, &mut self.game);
            }
            (NetEvent::PeerRemoved(peer), Some(session)) => session.remove_peer(at, peer),
            (NetEvent::Arrival(..) | NetEvent::PeerRemoved(_), None) => {}
        }
    }

    /// Adds the session's new events to `events`, and brings the history up to date.
    fn take_events(&mut self, now: Instant, events: &mut Vec<(Peer, Event)>) {
        let Some(session) = &mut self.session else { return };
        let new = Vec::from_iter(std::iter::from_fn(|| session.poll_event()));
        self.history.record_call(now, session, &new, &mut self.game);
        self.events.extend(new.iter().map(|(_, event)| event.clone()));
        self.seatings += new.iter().filter(|&event| *event == (self.history.peer, Event::Seated)).count();
        events.extend(new);
    }

    /// Returns what has happened, for the transport to act on.
    pub(crate) fn run_frame(&mut self, now: Instant, dice: &mut StdRng) -> Vec<(Peer, Event)> {
        self.change_pad(dice);
        self.game.resimulate_up_to(self.game.resimulation_speed.map_or(0, |most| dice.random_range(1..=most)));
        let mut events = Vec::new();
        for (at, net_event) in std::mem::take(&mut self.inbox) {
            if let NetEvent::Joined(..) = net_event {
                // They were about the room that it has just left.
                events.clear();
            }
            let message = net_event.message();
            self.handle(at, net_event);
            self.take_events(now, &mut events);
            if let Some((from, control)) = message {
                self.history.record_message(now, from, &control, &mut self.game);
            }
        }
        let Some(session) = &mut self.session else { return events };
        if session.is_offered_seat(now) && dice.random_bool(self.take_seat_chance) {
            session.take_seat(now, &self.game);
        }
        // Each further pad is the first one with its bits rotated, so that the checker can tell what it held.
        session.begin_frame(now, std::array::from_fn::<_, SEATS, _>(|pad| Pad(self.pad.0.rotate_left(pad as u32))));
        self.take_events(now, &mut events);
        self.steps.push(self.session.as_mut().unwrap().run_frame(now, &mut self.game));
        self.take_events(now, &mut events);
        self.history.record_confirmed(now, self.session.as_ref().unwrap(), &self.game);
        events
    }

    /// Like a person, it presses nothing new before it has a game, or once the picture has stood still for a moment.
    fn change_pad(&mut self, dice: &mut StdRng) {
        let is_moving = self.steps.iter().rev().take(6).any(|step| matches!(step, Step::Advanced { .. }));
        let random_pad = match self.pad_change_chance {
            0.0 => Pad(0),
            chance if dice.random_bool(chance) => Pad(self.pad.0 ^ 1 << dice.random_range(0..16)),
            _ => self.pad,
        };
        let pad = self.script.pop_front().unwrap_or(random_pad);
        if is_moving && pad != self.pad && self.events.contains(&Event::Seated) {
            self.pad = pad;
            self.pressed.push(pad);
        }
    }
}

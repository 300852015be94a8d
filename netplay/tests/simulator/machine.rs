//! One player: a frontend's loop around a session, and hands on its pads.

use std::{collections::VecDeque, time::Duration};

use contra_netplay::{
    Epoch, Frame, FrameCost, MatchId, Pad, Peer, SEATS, Seats, Wiring,
    session::{Arrival, Config, Event, Game, Input, Place, Session, Step},
    wire::Sync,
};
use rand::{RngExt, rngs::StdRng};
use web_time::Instant;

use crate::toy::{self, Toy};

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
    /// The host's own place, and the newcomer's.
    PeerAdded([(Peer, Seats); 2], Epoch),
    /// This machine's place, and its host.
    Joined((Peer, Seats), Peer, Epoch),
    PeerRemoved(Peer),
}

impl NetEvent {
    pub(crate) fn is_lossy(&self) -> bool {
        matches!(self, Self::Arrival(.., arrival) if !matches!(**arrival, Arrival::Control(_) | Arrival::Linked | Arrival::Closed))
    }
}

/// Confirmed frames in a row, from the start or from an imported state.
pub(crate) struct ConfirmedRun {
    pub(crate) first: Frame,
    pub(crate) first_state: u64,
    /// Each frame's match and input, and the state after it.
    pub(crate) frames: Vec<(MatchId, Input, u64)>,
}

pub(crate) struct Machine {
    pub(crate) config: Config,
    pub(crate) period: Duration,
    /// With none, it watches.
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
    pub(crate) pressed: Vec<Pad>,
    pub(crate) seatings: usize,
    pub(crate) confirmed_runs: Vec<ConfirmedRun>,
    pub(crate) events: Vec<Event>,
    pub(crate) steps: Vec<Step>,
}

impl Machine {
    pub(crate) fn new(config: Config) -> Self {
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
            confirmed_runs: Vec::new(),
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

    fn read(&mut self, at: Instant, net_event: NetEvent, dice: &mut StdRng) {
        let mut place = |(peer, seats)| Place { peer, seats, seed: dice.random() };
        match (net_event, &mut self.session) {
            (NetEvent::Joined(own, host, epoch), Some(session)) if session.is_apart() => {
                session.rejoin(at, place(own), (host, epoch), &mut self.game);
            }
            (NetEvent::Joined(own, host, epoch), session) => {
                *session = Some(Session::join(at, place(own), (host, epoch), self.config, &self.game));
            }
            (NetEvent::PeerAdded([own, (peer, seats)], epoch), session) => {
                let start = || {
                    self.game.import(Frame(0), &toy::pack(0, self.game.state_len)).unwrap();
                    Session::host(at, place(own), self.config)
                };
                session.get_or_insert_with(start).add_peer(at, peer, epoch, seats);
            }
            (NetEvent::Arrival(from, epoch, arrival), Some(session)) => {
                session.handle(at, (from, epoch), *arrival, &mut self.game)
            }
            (NetEvent::PeerRemoved(peer), Some(session)) => session.remove_peer(at, peer),
            (_, None) => {}
        }
    }

    /// Returns what has happened, for the transport to act on.
    pub(crate) fn run_frame(&mut self, now: Instant, me: Peer, dice: &mut StdRng) -> Vec<(Peer, Event)> {
        self.change_pad(dice);
        self.game.resimulate_up_to(self.game.resimulation_speed.map_or(0, |most| dice.random_range(1..=most)));
        std::mem::take(&mut self.inbox).into_iter().for_each(|(at, net_event)| self.read(at, net_event, dice));
        let Some(session) = &mut self.session else { return Vec::new() };
        if session.is_offered_seat(now) && dice.random_bool(self.take_seat_chance) {
            session.take_seat(now, &self.game);
        }
        // Further pads do as the first does, with other buttons.
        session.begin_frame(now, std::array::from_fn::<_, SEATS, _>(|pad| Pad(self.pad.0.rotate_left(pad as u32))));
        self.steps.push(session.run_frame(now, &mut self.game));
        for (first, first_state) in self.game.imports.drain(..) {
            self.confirmed_runs.push(ConfirmedRun { first, first_state, frames: Vec::new() });
        }
        if let Some(run) = self.confirmed_runs.last_mut().filter(|_| session.is_playing()) {
            let new = (run.first + run.frames.len() as u32).until(session.confirmed());
            let record =
                |frame| (session.match_id(), session.confirmed_input(frame).clone(), self.game.hash(frame + 1));
            run.frames.extend(new.map(record));
        }
        let events = Vec::from_iter(std::iter::from_fn(|| session.poll_event()));
        self.events.extend(events.iter().map(|(_, event)| event.clone()));
        self.seatings += events.iter().filter(|(peer, event)| *peer == me && *event == Event::Seated).count();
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

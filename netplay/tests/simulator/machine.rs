//! One player: a frontend's loop around a session, and hands on its pads.

use std::time::Duration;

use contra_netplay::{
    Epoch, Frame, FrameCost, MatchId, Pad, Peer, SEATS, Seats, Wiring,
    session::{Arrival, Config, Event, Game, Input, Place, Session, Step},
    wire::Sync,
};
use rand::{RngExt, rngs::StdRng};
use web_time::Instant;

use crate::toy::Toy;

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
pub(crate) enum Mail {
    Arrival(Peer, Epoch, Box<Arrival>),
    /// The host's own place, and the newcomer's.
    Met([(Peer, Seats); 2], Epoch),
    /// This machine's place, and its host.
    Joined((Peer, Seats), Peer, Epoch),
    Parted(Peer),
}

impl Mail {
    pub(crate) fn is_lossy(&self) -> bool {
        matches!(self, Self::Arrival(.., arrival) if !matches!(**arrival, Arrival::Control(_) | Arrival::Linked | Arrival::Closed))
    }
}

/// Confirmed frames in a row, from the start or from an imported state.
pub(crate) struct Stretch {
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
    pub(crate) inbox: Vec<(Instant, Mail)>,
    /// The chance of a change of pad on each frame.
    pub(crate) restlessness: f64,
    /// The chance on each frame that it takes a seat that it is offered.
    pub(crate) eagerness: f64,
    pub(crate) pad: Pad,
    pub(crate) pressed: Vec<Pad>,
    pub(crate) seatings: usize,
    pub(crate) stretches: Vec<Stretch>,
    pub(crate) events: Vec<Event>,
    pub(crate) steps: Vec<Step>,
}

impl Machine {
    pub(crate) fn new(config: Config) -> Self {
        let (session, paused_since, inbox, pad, pressed, seatings, stretches, events, steps) = Default::default();
        let (period, pads, game, restlessness, eagerness) = (PERIOD, 1, Toy::new(), 0.1, 0.03);
        Self {
            config,
            period,
            pads,
            session,
            game,
            paused_since,
            inbox,
            restlessness,
            eagerness,
            pad,
            pressed,
            seatings,
            stretches,
            events,
            steps,
        }
    }

    pub(crate) fn session(&mut self) -> &mut Session {
        self.session.as_mut().expect("the machine is in a match")
    }

    pub(crate) fn count(&self, is_wanted: impl Fn(&Event) -> bool) -> usize {
        self.events.iter().filter(|event| is_wanted(event)).count()
    }

    fn read(&mut self, at: Instant, mail: Mail, dice: &mut StdRng) {
        let mut place = |(peer, seats)| Place { peer, seats, seed: dice.random() };
        match (mail, &mut self.session) {
            (Mail::Joined(own, host, epoch), Some(session)) if session.is_apart() => {
                session.rejoin(at, place(own), (host, epoch), &mut self.game);
            }
            (Mail::Joined(own, host, epoch), session) => {
                *session = Some(Session::join(at, place(own), (host, epoch), self.config, &self.game));
            }
            (Mail::Met([own, (peer, seats)], epoch), session) => {
                let start = || {
                    self.game.import(Frame(0), &[0; 8]).unwrap();
                    Session::host(at, place(own), self.config)
                };
                session.get_or_insert_with(start).add_peer(at, peer, epoch, seats);
            }
            (Mail::Arrival(from, epoch, arrival), Some(session)) => {
                session.handle(at, (from, epoch), *arrival, &mut self.game)
            }
            (Mail::Parted(peer), Some(session)) => session.remove_peer(at, peer),
            (_, None) => {}
        }
    }

    /// Returns what has happened, for the transport to act on.
    pub(crate) fn run_frame(&mut self, now: Instant, me: Peer, dice: &mut StdRng) -> Vec<(Peer, Event)> {
        self.move_hands(dice);
        self.game.work_on_replay(self.game.replay_speed.map_or(0, |most| dice.random_range(1..=most)));
        std::mem::take(&mut self.inbox).into_iter().for_each(|(at, mail)| self.read(at, mail, dice));
        let Some(session) = &mut self.session else { return Vec::new() };
        if session.is_offered_seat(now) && dice.random_bool(self.eagerness) {
            session.take_seat(now, &self.game);
        }
        // Further pads do as the first does, with other buttons.
        session.begin_frame(now, std::array::from_fn::<_, SEATS, _>(|pad| Pad(self.pad.0.rotate_left(pad as u32))));
        self.steps.push(session.run_frame(now, &mut self.game));
        for (first, first_state) in self.game.imports.drain(..) {
            self.stretches.push(Stretch { first, first_state, frames: Vec::new() });
        }
        if let Some(stretch) = self.stretches.last_mut().filter(|_| session.is_playing()) {
            let new = (stretch.first + stretch.frames.len() as u32).until(session.confirmed());
            let record =
                |frame| (session.match_id(), session.confirmed_input(frame).clone(), self.game.hash(frame + 1));
            stretch.frames.extend(new.map(record));
        }
        let events = Vec::from_iter(std::iter::from_fn(|| session.poll_event()));
        self.events.extend(events.iter().map(|(_, event)| event.clone()));
        self.seatings += events.iter().filter(|(peer, event)| *peer == me && *event == Event::Seated).count();
        events
    }

    /// Like a person, it presses nothing new before it has a game, or once the picture has stood still for a moment.
    fn move_hands(&mut self, dice: &mut StdRng) {
        let is_moving = self.steps.iter().rev().take(6).any(|step| matches!(step, Step::Advanced { .. }));
        let pad = match self.restlessness {
            0.0 => Pad(0),
            chance if dice.random_bool(chance) => Pad(self.pad.0 ^ 1 << dice.random_range(0..16)),
            _ => self.pad,
        };
        if is_moving && pad != self.pad && self.events.contains(&Event::Seated) {
            self.pad = pad;
            self.pressed.push(pad);
        }
    }
}

//! What one machine has confirmed, and the facts that the checker needs to tell which machines must agree.
//!
//! Play can fork, so the simulator divides it into *branches*. A machine starts a branch when it hosts, is elected,
//! adopts a state or plays on without its host. The toy game puts its branch into every state that it exports, so
//! whoever imports one joins that branch. Sessions know nothing of this, and so can't choose which frames are compared.

use std::collections::{BTreeMap, BTreeSet};

use contra_netplay::{
    Frame, Peer,
    session::{Event, Game, Input, Session},
    wire::{self, Change, Control, Standing},
};
use web_time::Instant;

use crate::toy::Toy;

/// A line of play. All who are on one must confirm the same frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Branch {
    /// The machine that started it, and hosts it.
    pub(crate) machine: u32,
    /// Counts the branches that this machine has started.
    pub(crate) number: u32,
}

/// Where a state came from. It is exported with the state, but is no part of its hash.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Origin {
    pub(crate) branch: Branch,
    /// How many [`History::releases`] the branch's host had when it exported the state.
    pub(crate) releases: u32,
}

#[derive(Clone)]
pub(crate) struct ConfirmedFrame {
    pub(crate) input: Input,
    /// The state after it.
    pub(crate) state: u64,
    pub(crate) confirmed_at: Instant,
}

/// Confirmed frames in a row on one branch, from an imported state or from where the branch starts.
#[derive(Default)]
pub(crate) struct ConfirmedRun {
    pub(crate) origin: Origin,
    /// This machine's number in the room.
    pub(crate) peer: Peer,
    pub(crate) first: Frame,
    pub(crate) first_state: u64,
    pub(crate) frames: Vec<ConfirmedFrame>,
    /// Whom this machine voted for during the run.
    pub(crate) voted_for: BTreeSet<Peer>,
    /// The players that the host told this machine of during the run, and for any who have left, where their input
    /// ends.
    pub(crate) known_players: BTreeMap<Peer, Option<Frame>>,
    last_decision: u32,
}

impl ConfirmedRun {
    pub(crate) fn end(&self) -> Frame {
        self.first + self.frames.len() as u32
    }

    pub(crate) fn last_state(&self) -> u64 {
        self.frames.last().map_or(self.first_state, |frame| frame.state)
    }
}

/// A moment at which a host had a reason to go on without a guest.
pub(crate) struct Release {
    pub(crate) guest: Peer,
    pub(crate) at: Instant,
}

/// An election that this machine won.
pub(crate) struct Election {
    /// The index of the run that it ended. The next run starts from the state that the election chose.
    pub(crate) last_run: usize,
    /// The branch of that state.
    pub(crate) old_branch: Branch,
    /// The other guests whose votes were counted.
    pub(crate) voters: Vec<Peer>,
}

#[derive(Default)]
pub(crate) struct History {
    machine: u32,
    /// This machine's number in its current room.
    pub(crate) peer: Peer,
    branches_started: u32,
    pub(crate) runs: Vec<ConfirmedRun>,
    pub(crate) releases: Vec<Release>,
    pub(crate) elections: Vec<Election>,
    /// The session's other players when it was last looked at.
    players: Vec<Peer>,
}

impl History {
    pub(crate) fn new(machine: usize) -> Self {
        Self { machine: machine as u32, ..Self::default() }
    }

    /// Every confirmed frame, in the order in which they were confirmed.
    pub(crate) fn frames(&self) -> impl Iterator<Item = &ConfirmedFrame> {
        self.runs.iter().flat_map(|run| &run.frames)
    }

    /// Makes the latest run, which has no frames yet, the start of a new branch.
    fn start_branch(&mut self, game: &mut Toy) {
        self.branches_started += 1;
        let branch = Branch { machine: self.machine, number: self.branches_started };
        game.origin = Origin { branch, releases: self.releases.len() as u32 };
        self.runs.last_mut().unwrap().origin = game.origin;
    }

    fn record_imports(&mut self, game: &mut Toy) {
        for (first, first_state, origin) in game.imports.drain(..) {
            self.runs.push(ConfirmedRun { origin, peer: self.peer, first, first_state, ..ConfirmedRun::default() });
        }
    }

    /// The game has just imported the state that this machine hosts from.
    pub(crate) fn record_hosting(&mut self, game: &mut Toy) {
        self.record_imports(game);
        self.start_branch(game);
    }

    /// Call this after each call to the session, with the events that it gave, and before the game can export a state.
    pub(crate) fn record_call(&mut self, now: Instant, session: &Session, events: &[(Peer, Event)], game: &mut Toy) {
        self.record_imports(game);
        if events.contains(&(self.peer, Event::NewHost)) {
            let voters = session.players().collect();
            self.elections.push(Election { last_run: self.runs.len() - 2, old_branch: game.origin.branch, voters });
            self.start_branch(game);
        }
        if events.iter().any(|(_, event)| *event == Event::Adopted) {
            self.start_branch(game);
        }
        if session.is_playing_on() && game.origin.branch.machine != self.machine {
            let run = self.runs.last().unwrap();
            let next = ConfirmedRun {
                peer: self.peer,
                first: run.end(),
                first_state: run.last_state(),
                ..ConfirmedRun::default()
            };
            self.runs.push(next);
            self.start_branch(game);
        }
        if !session.players().eq(self.players.iter().copied()) {
            for guest in std::mem::replace(&mut self.players, session.players().collect()) {
                if !self.players.contains(&guest) {
                    self.record_release(now, guest, game);
                }
            }
        }
    }

    /// Does nothing unless the game is on a branch of this machine's own.
    pub(crate) fn record_release(&mut self, at: Instant, guest: Peer, game: &mut Toy) {
        if game.origin.branch.machine == self.machine {
            self.releases.push(Release { guest, at });
            game.origin.releases = self.releases.len() as u32;
        }
    }

    /// Call this once the session has handled the message, so that a welcome belongs to the run that it starts.
    pub(crate) fn record_message(&mut self, now: Instant, from: Peer, control: &Control, game: &mut Toy) {
        let Some(run) = self.runs.last_mut() else { return };
        match control {
            Control::EndOfChunks { message, .. } => {
                if let Ok(control) = wire::decode(message) {
                    self.record_message(now, from, &control, game);
                }
            }
            Control::Present { standing: Standing::Seated { .. }, .. } => {}
            Control::Present { .. } => self.record_release(now, from, game),
            Control::Welcome(welcome) => {
                run.last_decision = welcome.decisions;
                run.known_players.extend(welcome.occupants.iter().flatten().map(|occupant| (occupant.peer, None)));
            }
            Control::Decision(decision) if decision.number > run.last_decision => {
                run.last_decision = decision.number;
                match decision.change {
                    Change::Seat { peer, .. } => _ = run.known_players.insert(peer, None),
                    Change::Vacate { peer, .. } => _ = run.known_players.insert(peer, Some(decision.frame)),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    pub(crate) fn record_vote(&mut self, successor: Peer) {
        self.runs.last_mut().unwrap().voted_for.insert(successor);
    }

    /// Adds the frames that the session has confirmed since the last call.
    pub(crate) fn record_confirmed(&mut self, now: Instant, session: &Session, game: &Toy) {
        if let Some(run) = self.runs.last_mut().filter(|_| session.is_playing()) {
            for frame in run.end().until(session.confirmed()) {
                let input = session.confirmed_input(frame).clone();
                run.frames.push(ConfirmedFrame { input, state: game.hash(frame + 1), confirmed_at: now });
            }
        }
    }
}

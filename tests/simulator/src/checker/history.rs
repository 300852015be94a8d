//! What one computer has confirmed, and the facts that the checker needs to tell which computers must agree.
//!
//! Play can fork, so the simulator divides it into *branches*. A computer starts a branch when it hosts, is elected, adopts a
//! state or plays on without its host. The toy console stamps every state that it packs, so whoever goes on from one joins
//! the branch that it was packed on. Players know nothing of this, and so can't choose which frames are compared.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use contra_netplay::{
    Frame, Peer,
    room::Role,
    session::{Input, KEPT_STATES, Session},
    wire::{self, Change, Control, Standing},
};
use contra_player::{GameOnScreen, MatchView, Player};
use web_time::Instant;

use crate::{
    network::Port,
    toy::{Memory, Stamp, State, Toy},
};

/// A line of play, named by the moment at which its host started it. All who are on one must confirm the same frames.
pub type Branch = Stamp;

/// How a run came to be on its branch.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Started(Branch),
    /// It goes on from a state that was packed at that moment.
    Imported(Stamp),
}

/// A frame that no late input can change.
#[derive(Clone)]
pub struct ConfirmedFrame {
    /// What it was played with.
    pub input: Input,
    /// Of the state after it.
    pub hash: u64,
    /// When it was confirmed.
    pub confirmed_at: Duration,
}

/// Confirmed frames in a row on one branch, from an imported state or from where the branch starts.
pub struct ConfirmedRun {
    /// The number of the first frame.
    pub first: Frame,
    /// The game before it.
    pub first_memory: Memory,
    /// In order.
    pub frames: Vec<ConfirmedFrame>,
    pub(super) origin: Origin,
    /// When its first state was packed, if it was.
    pub(super) source: Option<Stamp>,
    /// The console's serial number when it began.
    pub(super) serial: u32,
    /// This computer's number in the room.
    pub(super) peer: Peer,
    pub(super) is_watched: bool,
    /// Whom this computer voted for during the run.
    pub(super) voted_for: BTreeSet<Peer>,
    /// The players that the host told this computer of during the run, and for any who have left, where their input ends.
    pub(super) known_players: BTreeMap<Peer, Option<Frame>>,
    last_decision: u32,
}

impl ConfirmedRun {
    /// The frame after its last.
    pub fn end(&self) -> Frame {
        self.first + self.frames.len() as u32
    }

    /// Of the state at its end.
    pub fn last_hash(&self) -> u64 {
        self.frames.last().map_or(self.first_memory.hash(), |frame| frame.hash)
    }
}

/// A moment at which a host had a reason to go on without a guest.
pub(super) struct Release {
    pub(super) guest: Peer,
    pub(super) at: Duration,
    /// The console's serial number before that frame.
    pub(super) serial: u32,
}

/// An election that this computer won.
pub(super) struct Election {
    /// The index of the run that it ended. The next run starts from the state that the election chose.
    pub(super) last_run: usize,
    /// When that state was packed.
    pub(super) chosen: Stamp,
    /// The other guests whose votes were counted.
    pub(super) voters: Vec<Peer>,
}

/// Something that a player has sent to the network or taken from it.
pub(crate) enum Traffic {
    /// This is the computer's number from now on.
    Numbered(Peer),
    VotedFor(Peer),
    /// That guest has said that it has no seat.
    Unseated(Peer),
    Welcome {
        decisions: u32,
        players: Vec<Peer>,
    },
    /// With the player whom it seats, or whose input it ends at that frame.
    Decision {
        number: u32,
        seating: Option<(Peer, Option<Frame>)>,
    },
    Agreed(Frame),
}

impl Traffic {
    pub(crate) fn of_message(from: Peer, control: &Control) -> Option<Self> {
        match control {
            Control::EndOfChunks { message, .. } => Self::of_message(from, &wire::decode(message).ok()?),
            Control::Present { standing: Standing::Seated { .. }, .. } => None,
            Control::Present { .. } => Some(Self::Unseated(from)),
            Control::Welcome(welcome) => {
                let players = welcome.occupants.iter().flatten().map(|occupant| occupant.peer).collect();
                Some(Self::Welcome { decisions: welcome.decisions, players })
            }
            Control::Decision(decision) => {
                let seating = match decision.change {
                    Change::Seat { peer, .. } => Some((peer, None)),
                    Change::Vacate { peer, .. } => Some((peer, Some(decision.frame))),
                    _ => None,
                };
                Some(Self::Decision { number: decision.number, seating })
            }
            Control::Agreed { frame } => Some(Self::Agreed(*frame)),
            _ => None,
        }
    }
}

/// What one computer has confirmed, in all its matches.
#[derive(Default)]
pub struct History {
    /// In order.
    pub runs: Vec<ConfirmedRun>,
    /// The frames at which a host has agreed with this guest's hash.
    pub agreements: Vec<Frame>,
    pub(super) releases: Vec<Release>,
    pub(super) elections: Vec<Election>,
    /// This computer's number in its current room.
    peer: Peer,
    /// The role, the session's other players and the console's serial number after the last frame.
    role: Option<Role>,
    players: Vec<Peer>,
    serial: u32,
}

impl History {
    /// Every confirmed frame, in the order in which they were confirmed.
    pub fn frames(&self) -> impl Iterator<Item = &ConfirmedFrame> {
        self.runs.iter().flat_map(|run| &run.frames)
    }

    pub(super) fn frame_count(&self) -> usize {
        self.runs.iter().map(|run| run.frames.len()).sum()
    }

    /// The player is about to go on without those who are absent.
    pub(crate) fn record_playing_on(&mut self, now: Duration, instant: Instant, session: &Session) {
        for absent in session.would_play_on_without(instant) {
            self.record_release(now, absent);
        }
    }

    fn record_release(&mut self, at: Duration, guest: Peer) {
        if self.role == Some(Role::Host) {
            self.releases.push(Release { guest, at, serial: self.serial });
        }
    }

    /// Call this after each frame. Returns the first frame of the match that was not confirmed before it.
    pub(crate) fn record_frame(&mut self, now: Duration, who: usize, player: &Player<Toy>, port: &Port) -> Frame {
        let mut traffic = std::mem::take(&mut port.queues().traffic);
        // A welcome belongs to the run that it starts.
        let last_welcome = traffic.iter().rposition(|traffic| matches!(traffic, Traffic::Welcome { .. }));
        let from_welcome_on = traffic.split_off(last_welcome.unwrap_or(traffic.len()));
        self.record_traffic(now, traffic);

        let role = if let GameOnScreen::Match(role) = player.game_on_screen() { Some(role) } else { None };
        let current = player.current_match().filter(|_| role.is_some());
        let mut newly_confirmed = Frame(0);
        if let (Some(role), Some(current)) = (role, &current) {
            if player.machine().serial() != self.serial {
                self.record_any_jump(who, role, current);
            }
            self.record_any_fork(who, player.machine(), current);
            let run = self.runs.last_mut().expect("a match starts with a jump");
            newly_confirmed = run.end().min(current.session.confirmed());
            for frame in run.end().until(current.session.confirmed()) {
                let input = current.session.confirmed_input(frame).clone();
                let hash = current.rollback.state(frame + 1).memory.hash();
                run.frames.push(ConfirmedFrame { input, hash, confirmed_at: now });
            }
        }
        self.record_traffic(now, from_welcome_on);

        let players = || current.iter().flat_map(|current| current.session.players());
        if !players().eq(self.players.iter().copied()) {
            for guest in std::mem::replace(&mut self.players, players().collect()) {
                if !self.players.contains(&guest) {
                    self.record_release(now, guest);
                }
            }
        }
        self.role = role;
        self.serial = player.machine().serial();
        newly_confirmed
    }

    /// Starts a run if the match has begun, or has gone on from another state, during this frame.
    fn record_any_jump(&mut self, who: usize, role: Role, current: &MatchView<'_, Toy>) {
        let confirmed = current.session.confirmed();
        let kept = Frame(confirmed.0.saturating_sub(KEPT_STATES as u32 - 1)).until(confirmed + 1);
        let states = kept.map(|frame| (frame, current.rollback.state(frame)));
        let new_states = states.filter(|(_, state)| state.serial > self.serial);
        let Some((first, state)) = new_states.min_by_key(|(_, state)| std::cmp::Reverse(state.serial)) else { return };
        let origin = match state.written {
            Some(packed) if role != Role::Host => Origin::Imported(packed),
            _ => Origin::Started(Stamp { computer: who, serial: state.serial }),
        };
        if let (Some(Role::Guest), Role::Host, Some(chosen)) = (self.role, role, state.written) {
            let voters = current.session.players().collect();
            self.elections.push(Election { last_run: self.runs.len() - 1, chosen, voters });
        }
        self.start_run(first, state, origin, state.serial, role == Role::Spectator);
    }

    /// Starts a branch if this guest has begun to play on without its host.
    fn record_any_fork(&mut self, who: usize, toy: &Toy, current: &MatchView<'_, Toy>) {
        let Some(run) = self.runs.last().filter(|_| current.session.is_playing_on()) else { return };
        if matches!(run.origin, Origin::Imported(_)) {
            let serial = toy.next_serial();
            let origin = Origin::Started(Stamp { computer: who, serial });
            self.start_run(run.end(), current.rollback.state(run.end()), origin, serial, false);
        }
    }

    fn start_run(&mut self, first: Frame, state: &State, origin: Origin, serial: u32, is_watched: bool) {
        self.runs.push(ConfirmedRun {
            first,
            first_memory: state.memory,
            frames: Vec::new(),
            origin,
            source: state.written,
            serial,
            peer: self.peer,
            is_watched,
            voted_for: BTreeSet::new(),
            known_players: BTreeMap::new(),
            last_decision: 0,
        });
    }

    fn record_traffic(&mut self, now: Duration, all_traffic: Vec<Traffic>) {
        for traffic in all_traffic {
            match (traffic, self.runs.last_mut()) {
                (Traffic::Numbered(peer), _) => self.peer = peer,
                (Traffic::Unseated(guest), _) => self.record_release(now, guest),
                (Traffic::Agreed(frame), _) => self.agreements.push(frame),
                (_, None) => {}
                (Traffic::VotedFor(successor), Some(run)) => _ = run.voted_for.insert(successor),
                (Traffic::Welcome { decisions, players }, Some(run)) => {
                    run.last_decision = decisions;
                    run.known_players.extend(players.into_iter().map(|peer| (peer, None)));
                }
                (Traffic::Decision { number, seating }, Some(run)) => {
                    if number > run.last_decision {
                        run.last_decision = number;
                        run.known_players.extend(seating);
                    }
                }
            }
        }
    }
}

//! The frontend's features that can't be had together with online play or a replay: run-ahead, rewind, changes of speed, its
//! own netplay, and achievements. The player is told of each once.

use contra_player::notice::Conflict;

use crate::ffi::{Frontend, Speed, StateUse};

/// The frontend's own netplay counts as on for this many frames after it last asked for a state.
const FRAMES_NETPLAY_LASTS: u64 = 600;
/// The same for its own run-ahead, which asks on every frame unless it has a second copy of the core.
const FRAMES_RUN_AHEAD_LASTS: u64 = 60;
/// Loads this few frames apart come from rewind, which RetroArch stops announcing at the end of its buffer.
const MOST_FRAMES_BETWEEN_REWINDS: u64 = 2;

#[derive(Default)]
pub(crate) struct FrontendFeatures {
    /// This is the second copy of the core, in which the frontend runs ahead. The first has any room.
    is_run_ahead_copy: bool,
    /// The frontend has run ahead or rolled back. Until then, one that wants no picture or sound merely has no driver for it.
    has_hidden_frames: bool,
    frames: u64,
    last_load: Option<u64>,
    last_frontend_netplay: Option<u64>,
    last_frontend_run_ahead: Option<u64>,
    told: Vec<Conflict>,
    /// Those of them that have yet to be passed on to the player.
    untold: Vec<Conflict>,
}

impl FrontendFeatures {
    pub(crate) fn count_frame(&mut self) {
        self.frames += 1;
    }

    pub(crate) fn is_run_ahead_copy(&self) -> bool {
        self.is_run_ahead_copy
    }

    /// A copy that has not run a frame may yet turn out to be the second.
    pub(crate) fn is_main_copy(&self) -> bool {
        !self.is_run_ahead_copy && self.frames > 0
    }

    pub(crate) fn has_hidden_frames(&self) -> bool {
        self.has_hidden_frames
    }

    pub(crate) fn has_own_netplay_on(&self) -> bool {
        self.last_frontend_netplay.is_some_and(|last| self.frames - last < FRAMES_NETPLAY_LASTS)
    }

    /// With a second copy of the core, only that copy's picture is shown.
    pub(crate) fn has_own_run_ahead_on(&self) -> bool {
        self.is_run_ahead_copy
            || self.last_frontend_run_ahead.is_some_and(|last| self.frames - last < FRAMES_RUN_AHEAD_LASTS)
    }

    /// Call this whenever the frontend asks for a state or for its size.
    pub(crate) fn note_state_use(&mut self, purpose: StateUse) {
        match purpose {
            StateUse::Normal => {}
            StateUse::RunAhead | StateUse::SecondInstance => self.last_frontend_run_ahead = Some(self.frames),
            StateUse::Netplay => self.last_frontend_netplay = Some(self.frames),
        }
    }

    /// Call this as well whenever it loads one.
    pub(crate) fn note_load(&mut self, purpose: StateUse) {
        self.has_hidden_frames |= purpose != StateUse::Normal;
        self.is_run_ahead_copy |= purpose == StateUse::SecondInstance;
    }

    /// For a player who is online, in a replay or in a picked game. One refusal switches the frontend's run-ahead off.
    pub(crate) fn refuses_run_ahead(&mut self, purpose: StateUse) -> bool {
        let refuses = matches!(purpose, StateUse::RunAhead | StateUse::SecondInstance) && !self.is_run_ahead_copy;
        if refuses {
            self.tell_once(Conflict::RunAhead);
        }
        refuses
    }

    /// For a load in a match, a replay or a picked game.
    pub(crate) fn refuses_rewind(&mut self, frontend: &Frontend) -> bool {
        let frames_since_load = self.last_load.replace(self.frames).map(|last| self.frames - last);
        let follows_another_load = matches!(frames_since_load, Some(1..=MOST_FRAMES_BETWEEN_REWINDS));
        let refuses = follows_another_load || frontend.speed() == Speed::Rewind;
        if refuses {
            self.tell_once(Conflict::Rewind);
        }
        refuses
    }

    /// For each frame of a match.
    pub(crate) fn warn_of_speed(&mut self, speed: Speed) {
        match speed {
            Speed::Normal => {}
            Speed::FastForward => self.tell_once(Conflict::FastForward),
            Speed::SlowMotion => self.tell_once(Conflict::SlowMotion),
            Speed::Rewind => self.tell_once(Conflict::Rewind),
        }
    }

    /// A match has begun or ended. Each match gets its warnings afresh.
    pub(crate) fn set_in_match(&mut self, frontend: &Frontend, is_in_match: bool) {
        frontend.block_fast_forward(is_in_match);
        if is_in_match {
            self.told.retain(|conflict| matches!(conflict, Conflict::RunAhead | Conflict::Achievements));
        }
    }

    pub(crate) fn tell_once(&mut self, conflict: Conflict) {
        if !self.told.contains(&conflict) {
            self.told.push(conflict);
            self.untold.push(conflict);
        }
    }

    pub(crate) fn take_untold(&mut self) -> impl Iterator<Item = Conflict> {
        self.untold.drain(..)
    }
}

//! The frontend's features that can't be had together with online play. Each gets one message.

use super::{Online, words};
use crate::{
    libretro::{Frontend, Speed, StateUse},
    options::Options,
    solo::Solo,
};

/// The frontend's own netplay counts as on for this many frames after it last asked for a state.
const NETPLAY_MEMORY: u64 = 600;
/// Loads this few frames apart come from rewind, which RetroArch stops announcing at the end of its buffer.
const REWIND_GAP: u64 = 2;
const MAX_SAID: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Conflict {
    FastForward,
    SlowMotion,
    Rewind,
    RunAhead,
    FrontendNetplay,
    Zapper,
    Achievements,
}

#[derive(Default)]
pub(super) struct Conflicts {
    /// This is the copy of the core that the frontend runs ahead in. The other copy has the room.
    is_shadow: bool,
    frames: u64,
    last_load: Option<u64>,
    last_frontend_netplay: Option<u64>,
    told: Vec<Conflict>,
    said: Vec<String>,
}

impl Conflicts {
    pub(super) fn note_frame(&mut self) {
        self.frames += 1;
    }

    /// A second copy that the frontend never got to run must not switch the first one's room off as it unloads.
    pub(super) fn is_main_copy(&self) -> bool {
        !self.is_shadow && self.frames > 0
    }

    fn note_frontend_netplay(&mut self) {
        self.last_frontend_netplay = Some(self.frames);
    }

    fn frontend_is_online(&self) -> bool {
        self.last_frontend_netplay.is_some_and(|last| self.frames - last < NETPLAY_MEMORY)
    }

    /// A new match gets its messages afresh.
    pub(super) fn forget(&mut self) {
        self.told.retain(|conflict| matches!(conflict, Conflict::RunAhead | Conflict::Achievements));
        self.said.clear();
    }

    /// Once the frontend's netplay has kept ours off, it stays off until the player asks again.
    pub(super) fn may_go_online(&mut self, frontend: &Frontend) -> bool {
        if self.frontend_is_online() {
            self.tell(frontend, Conflict::FrontendNetplay);
        }
        !self.is_shadow && !self.told.contains(&Conflict::FrontendNetplay)
    }

    pub(super) fn asked_again(&mut self) {
        self.told.retain(|&conflict| conflict != Conflict::FrontendNetplay);
    }

    pub(super) fn check_speed(&mut self, frontend: &Frontend) {
        match frontend.speed() {
            Speed::Normal => {}
            Speed::FastForward => self.tell(frontend, Conflict::FastForward),
            Speed::SlowMotion => self.tell(frontend, Conflict::SlowMotion),
            Speed::Rewind => self.tell(frontend, Conflict::Rewind),
        }
    }

    fn load_follows_another(&mut self) -> bool {
        self.last_load.replace(self.frames).is_some_and(|last| (1..=REWIND_GAP).contains(&(self.frames - last)))
    }

    fn tell(&mut self, frontend: &Frontend, conflict: Conflict) {
        if self.told.contains(&conflict) {
            return;
        }
        self.told.push(conflict);
        frontend.say(match conflict {
            Conflict::FastForward => "Fast-forward doesn't work in a match: the game keeps to the other players' pace.",
            Conflict::SlowMotion => "Slow motion slows the match for everyone. Switch it off to play at full speed.",
            Conflict::Rewind => "Rewind doesn't work in a match or a replay.",
            Conflict::RunAhead => "Run-ahead is off during replays and online play, which has rollback of its own.",
            Conflict::FrontendNetplay => {
                "RetroArch's own netplay is on, so Contra's stays off. Stop it, then choose Host or Join again."
            }
            Conflict::Zapper => "The Zapper works only when you play alone. This match uses pads.",
            Conflict::Achievements => words::ACHIEVEMENTS,
        });
    }

    /// For what a stranger with the code could make happen again and again.
    pub(super) fn say_once(&mut self, frontend: &Frontend, text: String) {
        if !self.said.contains(&text) && self.said.len() < MAX_SAID {
            frontend.say(&text);
            self.said.push(text);
        }
    }
}

impl Online {
    pub(crate) fn conflict(&mut self, frontend: &Frontend, conflict: Conflict) {
        if self.is_playing() {
            self.conflicts.tell(frontend, conflict);
        }
    }

    pub(crate) fn note_frontend_netplay(&mut self) {
        self.conflicts.note_frontend_netplay();
    }

    /// Under the frontend's own netplay the first pad may be another player's, and swallowing its presses would desync.
    pub(crate) fn allows_room_screen(&self) -> bool {
        !self.conflicts.frontend_is_online()
    }

    pub(crate) fn become_shadow(&mut self) {
        self.conflicts.is_shadow = true;
    }

    /// Whether the frontend may save or load a state for this purpose. One refusal switches its run-ahead off.
    pub(crate) fn allows(&mut self, frontend: &Frontend, purpose: StateUse, options: &Options) -> bool {
        let is_online = self.is_wanted(options) || self.viewer.is_some();
        match purpose {
            StateUse::Netplay => self.conflicts.note_frontend_netplay(),
            StateUse::RunAhead | StateUse::SecondInstance if is_online && !self.conflicts.is_shadow => {
                self.conflicts.tell(frontend, Conflict::RunAhead);
                return false;
            }
            _ => {}
        }
        true
    }

    pub(crate) fn allows_load(&mut self, frontend: &Frontend) -> bool {
        if self.console().is_none() {
            return true;
        }
        if self.conflicts.load_follows_another() || frontend.speed() == Speed::Rewind {
            self.conflicts.tell(frontend, Conflict::Rewind);
            return false;
        }
        if self.follows_another() {
            self.refuse(frontend, "load a state");
        }
        !self.follows_another()
    }

    /// For something that only the game's owner may do.
    pub(crate) fn refuse(&self, frontend: &Frontend, deed: &str) {
        frontend.say(&match self.viewer {
            Some(_) => format!("You can't {deed} in a replay. Press B to stop it."),
            None => format!("Only the host can {deed} in a match."),
        });
    }

    /// Achievements read the memory map if the frontend has taken one, and the RAM on screen otherwise.
    pub(super) fn warn_of_achievements(&mut self, frontend: &Frontend, solo: &Solo) {
        if !solo.mirrors.is_mapped.get() {
            self.conflicts.tell(frontend, Conflict::Achievements);
        }
    }
}

//! Whose battery save a match is played on.

use std::collections::VecDeque;

use contra_machine::{Machine, Rollback, SaveOwner};
use contra_netplay::Frame;

/// Whose battery save the match's confirmed state has in it.
///
/// Only this player's own doing changes that, never anything from the network: a match that they open starts on their own
/// game's save, one that they join starts on another's, and as host they may load a state of either kind. Such a load takes
/// effect some frames later, so the owner changes exactly when its frame is confirmed.
pub(super) struct MatchSave {
    owner: SaveOwner,
    /// This player's commands that load a state and are not confirmed yet, with the owner of that state's save.
    loads: VecDeque<(Vec<u8>, SaveOwner)>,
    /// The first frame whose command has not been looked at.
    next: Frame,
}

impl MatchSave {
    pub(super) fn new(owner: SaveOwner) -> Self {
        Self { owner, loads: VecDeque::new(), next: Frame(0) }
    }

    pub(super) fn confirmed_owner(&self) -> SaveOwner {
        self.owner
    }

    /// The owner once every load so far has been carried out.
    pub(super) fn latest_owner(&self) -> SaveOwner {
        self.loads.back().map_or(self.owner, |&(_, owner)| owner)
    }

    pub(super) fn expect_load(&mut self, command: Vec<u8>, owner: SaveOwner) {
        self.loads.push_back((command, owner));
    }

    /// The match has started, or has gone on from an imported state, at that frame. The owner stays: a guest's match is on
    /// another's save already, and a host imports a guest's state only if the game has no battery save.
    pub(super) fn note_jump(&mut self, frame: Frame) {
        self.next = frame;
    }

    /// The frames before `end` have been played for good. Looks through the new ones for this player's own loads, and
    /// changes the owner at each. Call it on every frame, since only recent input is kept.
    ///
    /// Returns the frame whose state has the save to store. That is `end` while the match is on this player's save, or the
    /// frame of the load if it has just moved to another's.
    pub(super) fn follow_final_frames<M: Machine>(&mut self, rollback: &Rollback<M>, end: Frame) -> Option<Frame> {
        let mut last_own = None;
        for frame in self.next.until(end) {
            if let Some(command) = rollback.command_at(frame)
                && let Some(at) = self.loads.iter().position(|(load, _)| load == command)
            {
                if self.owner == SaveOwner::ThisPlayer {
                    last_own = Some(frame);
                }
                self.owner = self.loads[at].1;
                self.loads.drain(..=at);
            }
            self.next = frame + 1;
        }
        if self.owner == SaveOwner::ThisPlayer { Some(end) } else { last_own }
    }
}

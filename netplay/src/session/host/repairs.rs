//! Comparing a guest's hashes with the host's, and repairing its game when they differ.

use web_time::Instant;

use super::state::GuestRecord;
use crate::{
    session::{Desync, Game, match_state::MatchState},
    wire::{CHUNK_LEN, Control},
};

impl GuestRecord {
    /// Answers each of the guest's hashes whose frame the host has now confirmed.
    pub(super) fn compare_hashes(&mut self, match_state: &mut MatchState, now: Instant, game: &impl Game) {
        while let Some((frame, guest_hash)) =
            self.early_hashes.pop_front_if(|(frame, _)| *frame <= match_state.timeline.confirmed)
        {
            let Some(host_hash) = match_state.hashes.at(frame) else { continue };
            if host_hash == guest_hash {
                match_state.report_agreement(self.peer, frame);
                match_state.send(self.peer, Control::Agreed { frame });
            } else {
                let desync = Desync {
                    host_hash,
                    guest_hash,
                    host_state: match_state.timeline.export(frame, game),
                    ..match_state.desync_at(self.peer, frame)
                };
                self.repair(match_state, now, desync, game);
            }
        }
    }

    fn repair(&mut self, match_state: &mut MatchState, now: Instant, desync: Desync, game: &impl Game) {
        let frame = match_state.timeline.confirmed;
        let state = game.export(frame);
        let Some(peer_state) = match_state.peer_state_mut(self.peer) else { return };
        peer_state.state_generation += 1;
        peer_state.hash_history.agreed = frame;
        // The game doesn't wait for a repair, so a large state would be too old to use when it arrived. The guest asks
        // for a welcome instead, for which the game does wait.
        let fits = desync.host_state.len() + state.len() <= CHUNK_LEN;
        let repair = Control::Repair {
            state_generation: peer_state.state_generation,
            differed_at: desync.frame,
            host_hash: desync.host_hash,
            evidence: if fits { desync.host_state.clone() } else { Vec::new() },
            frame,
            state: fits.then_some(state),
        };
        match_state.report_desync(now, self.peer, desync);
        match_state.send(self.peer, repair);
        self.early_hashes.clear();
        self.welcomed_on = None;
        self.awaits_evidence = true;
    }
}

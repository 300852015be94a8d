//! What a host does with each message from a guest.

use web_time::Instant;

use super::state::Host;
use crate::{
    Peer,
    session::{Event, event::Violation, hashes::KEPT_HASHES, match_state::MatchState},
    wire::Control,
};

impl Host {
    pub(in crate::session) fn handle(
        &mut self,
        match_state: &mut MatchState,
        at: Instant,
        from: Peer,
        control: Control,
    ) -> Result<(), Violation> {
        let (Some(guest), Some(peer_state)) = (self.guest(from), match_state.peer_state(from)) else { return Ok(()) };
        let is_seated = match_state.seating.has(from);
        match control {
            Control::Present { state_generation, standing } => {
                guest.awaits_standing = false;
                let has_latest_state = state_generation == peer_state.state_generation;
                let is_welcome_on_its_way = !has_latest_state && guest.welcomed_on == Some(peer_state.link.epoch);
                if is_seated && has_latest_state {
                    self.handle_seated_guests_standing(match_state, at, from, standing);
                } else if !(is_seated && is_welcome_on_its_way) {
                    self.start_over_with(match_state, at, from, &standing);
                }
            }
            Control::Hash { state_generation, frame, hash } => {
                if is_seated && state_generation == peer_state.state_generation {
                    if guest.early_hashes.len() == KEPT_HASHES {
                        return Err("hashes of the far future".into());
                    }
                    guest.early_hashes.push_back((frame, hash));
                }
            }
            Control::Evidence(state) => {
                if std::mem::take(&mut guest.awaits_evidence) {
                    match_state.events.push_back((from, Event::Evidence(state)));
                }
            }
            Control::Game { save, state } => {
                if guest.asked_for_game_on.take().is_some() {
                    match_state.events.push_back((from, Event::GameArrived(save, state)));
                } else if !is_seated && !guest.wants_seat {
                    // The request has lapsed. The guest waits for a welcome until it is asked where it stands.
                    match_state.send(from, Control::Rollcall);
                }
            }
            Control::Late { delay } => self.input_was_late(match_state, at, delay),
            Control::Slow(peer) if peer == from => match_state.note_slow(at, peer),
            // The guest sent these during the election, before it heard that this computer is now the host.
            Control::Vote(_)
            | Control::VoterStateRequest
            | Control::VoterState { .. }
            | Control::HostLeft
            | Control::CallElection => {}
            // `MatchState::reassemble` has taken these.
            Control::StartOfChunks { .. }
            | Control::Chunk(_)
            | Control::ChunkReceived
            | Control::EndOfChunks { .. } => {}
            Control::Rollcall
            | Control::GameRequest
            | Control::Welcome(_)
            | Control::Resume { .. }
            | Control::Decision(_)
            | Control::Agreed { .. }
            | Control::Repair { .. }
            | Control::Away { .. }
            | Control::Slow(_)
            | Control::View { .. }
            | Control::Feed(_) => return Err("a message that only a host may send".into()),
        }
        Ok(())
    }
}

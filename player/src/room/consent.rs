//! Asking the player before a state is loaded into a machine that can't vet it.
//!
//! The player has chosen to join one host, and so trusts them. Anyone else's state waits for the player's Yes. So do that
//! peer's later messages, which is to the session no different from a slow link. A host asks a guest for its game only
//! after the Yes.

use contra_machine::Machine;
use contra_netplay::{Epoch, Peer, PlayerKey, session::Arrival, wire::Control};
use web_time::Instant;

use super::{
    exit::Exit,
    state::{Phase, Room},
};
use crate::{context::Context, notice::Notice, ui::Question};

/// An honest peer sends few messages while the game stands still, and no more than four chunks that are unanswered.
const MAX_WAITING_MESSAGES: usize = 256;

impl<M: Machine> Room<M> {
    fn key_of(&self, peer: Peer) -> Option<PlayerKey> {
        let proved = self.trust.joined_host.filter(|&(host, _)| host == peer).map(|(_, key)| key);
        proved.or_else(|| Some(self.lobby.member(peer)?.key))
    }

    pub(super) fn trusts(&self, context: &Context<M>, peer: Peer) -> bool {
        context.runner.machine().vets_states() || self.key_of(peer).is_some_and(|key| self.trust.trusted.contains(&key))
    }

    fn must_wait_for_yes(&self, context: &Context<M>, peer: Peer) -> bool {
        self.current_match().is_some_and(|current| current.session.takes_states_from(peer))
            && !self.trusts(context, peer)
    }

    /// Gives the match something that came off the network `at` that time, unless it has to wait.
    pub(super) fn take_arrival(
        &mut self,
        context: &mut Context<M>,
        at: Instant,
        (peer, epoch): (Peer, Epoch),
        arrival: Arrival,
    ) -> Result<(), Exit> {
        let is_behind_state = self.trust.waiting.iter().any(|&(from, on, _)| (from, on) == (peer, epoch));
        match arrival {
            Arrival::Control(control)
                if is_behind_state || control.may_bring_state() && self.must_wait_for_yes(context, peer) =>
            {
                self.trust.waiting.retain(|&(from, on, _)| from != peer || on == epoch);
                if self.trust.waiting.len() == MAX_WAITING_MESSAGES {
                    return Err(Exit::gave_up(Notice::StateDeclined(self.lobby.name_of(peer))));
                }
                // These never stop coming, and a spectator who has missed some asks for a new view.
                if !matches!(control, Control::Feed(_)) {
                    self.trust.waiting.push((peer, epoch, control));
                    self.tell_of_waiting_state(context, peer);
                }
            }
            arrival => {
                if let Phase::InMatch(current) = &mut self.phase {
                    current.receive(context, &self.lobby, at, (peer, epoch), arrival);
                }
            }
        }
        Ok(())
    }

    fn tell_of_waiting_state(&mut self, context: &mut Context<M>, peer: Peer) {
        self.notify_once(context, Notice::StateWaitsForYes(self.lobby.name_of(peer)));
    }

    /// For a host: asks that guest for the game that it keeps, as soon as the player trusts them.
    pub(super) fn ask_for_game(&mut self, context: &mut Context<M>, peer: Peer) {
        if !self.trusts(context, peer) {
            // The question stays the same until it has been answered.
            let asked_about = *self.trust.game_wanted_from.get_or_insert(peer);
            self.tell_of_waiting_state(context, asked_about);
        } else if let Some(current) = self.hosted_match() {
            current.session.ask_for_game(peer);
        }
    }

    /// Call this on every frame of a match. It lets go of what need wait no longer.
    pub(super) fn update_trust(&mut self, context: &mut Context<M>) -> Result<(), Exit> {
        let is_still_apart = |peer| self.current_match().is_some_and(|current| current.session.stays_apart(peer));
        if let Some(peer) = self.trust.game_wanted_from {
            if !self.lobby.knows(peer) || !is_still_apart(peer) {
                self.trust.game_wanted_from = None;
            } else if self.trusts(context, peer) {
                self.trust.game_wanted_from = None;
                self.ask_for_game(context, peer);
            }
        }
        if self.trust.waiting.iter().any(|&(peer, ..)| !self.must_wait_for_yes(context, peer)) {
            for (peer, epoch, control) in std::mem::take(&mut self.trust.waiting) {
                self.take_arrival(context, context.now(), (peer, epoch), Arrival::Control(control))?;
            }
        }
        Ok(())
    }

    pub(super) fn question_of_trust(&self) -> Option<Question> {
        let senders = self.trust.waiting.iter().map(|&(peer, ..)| peer);
        let (peer, key) =
            senders.chain(self.trust.game_wanted_from).find_map(|peer| Some((peer, self.key_of(peer)?)))?;
        Some(Question::LoadState { key, name: self.lobby.name_of(peer), is_host: self.lobby.is_hosting() })
    }

    /// For the player with that key. After a No, a host keeps their own game, and anyone else leaves the room.
    pub(crate) fn answer_question_of_trust(
        &mut self,
        context: &mut Context<M>,
        key: PlayerKey,
        is_yes: bool,
    ) -> Result<(), Exit> {
        let Some(Question::LoadState { key: asked_about, name, is_host }) = self.question_of_trust() else {
            return Ok(());
        };
        if key != asked_about {
            // The question has changed since it was shown.
        } else if is_yes {
            self.trust.trusted.push(key);
        } else if is_host {
            self.trust.game_wanted_from = None;
            context.interrupted_match = None;
        } else {
            return Err(Exit::gave_up(Notice::StateDeclined(name)));
        }
        Ok(())
    }
}

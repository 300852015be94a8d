//! Pausing for all, and going back together. Any seated player asks, and the host's roster says how it stands.

use std::time::Duration;

use contra_machine::{HISTORY_LENGTH, Machine};
use contra_netplay::{
    Peer,
    room::Role,
    wire::{Pause, Request},
};

use super::state::{GoingBack, Phase, Room};
use crate::{context::Context, notice::Notice, ui::Question};

/// After going back, the game stands still for this long, so that everyone sees where they are.
const TIME_TO_LOOK: Duration = Duration::from_secs(1);

impl<M: Machine> Room<M> {
    /// Asks the host for that, or does it if this player is the host.
    pub(crate) fn request(&mut self, context: &mut Context<M>, request: Request) {
        match self.role() {
            Role::Host => self.grant(context, self.lobby.me(), request),
            Role::Guest => self.lobby.ask_host(request, &mut *context.network),
            Role::Spectator => {}
        }
    }

    /// For a host: does what that player has asked.
    pub(super) fn grant(&mut self, context: &mut Context<M>, from: Peer, request: Request) {
        let is_host = from == self.lobby.me();
        if self.current_match().is_none_or(|current| !current.session.is_seated(from)) {
            return;
        }
        let by = self.lobby.name_of(from);
        match request {
            Request::PassPad => self.swap_pads_with_next(context, from),
            // It is about to go on by itself.
            _ if self.going_back.is_some() => {}
            Request::Pause if self.lobby.roster().pause.is_some() => {}
            Request::Pause => self.set_pause(Some(Pause { by, go_back: None })),
            Request::Resume => self.set_pause(None),
            Request::GoBack(seconds) => {
                let seconds = seconds.clamp(1, HISTORY_LENGTH.as_secs() as u8);
                self.set_pause(Some(Pause { by, go_back: (!is_host).then_some(seconds) }));
                self.going_back = is_host.then_some(GoingBack::Agreed { seconds });
            }
        }
    }

    fn set_pause(&mut self, pause: Option<Pause>) {
        if self.lobby.roster().pause != pause {
            self.lobby.change_roster(|roster| roster.pause = pause);
        }
    }

    /// For a host: a guest's wish to go back.
    pub(super) fn question_of_going_back(&self) -> Option<Question> {
        let Pause { by, go_back } = self.lobby.roster().pause.as_ref().filter(|_| self.lobby.is_hosting())?;
        go_back.map(|seconds| Question::GoBack(by.clone(), seconds))
    }

    /// Whether this player could end a pause for all now.
    pub(crate) fn may_resume(&self) -> bool {
        let is_seated =
            self.role() != Role::Spectator && self.match_on_screen().is_some_and(|it| !it.session.is_playing_on());
        is_seated && self.lobby.roster().pause.is_some()
    }

    /// Call this on every frame of a match, before the lobby transmits.
    pub(super) fn update_pause(&mut self, context: &mut Context<M>) {
        let Phase::InMatch(current) = &mut self.phase else { return };
        self.going_back.take_if(|_| !self.lobby.is_hosting() || self.lobby.roster().pause.is_none());
        match self.going_back {
            Some(GoingBack::Agreed { seconds }) if current.is_paused_for_good() => {
                current.go_back(context, seconds);
                self.going_back = Some(GoingBack::Done { resumes_at: context.now() + TIME_TO_LOOK });
            }
            Some(GoingBack::Done { resumes_at })
                if context.now() >= resumes_at && !current.session.has_open_changes() =>
            {
                self.going_back = None;
                self.set_pause(None);
            }
            _ => {}
        }

        let pause = &self.lobby.roster().pause;
        if self.told_pause == *pause {
            return;
        }
        let earlier = std::mem::replace(&mut self.told_pause, pause.clone());
        match pause.clone() {
            Some(Pause { by, go_back: Some(seconds) }) => {
                context.notify(Notice::AsksToGoBack { name: by, seconds, is_for_you: self.lobby.is_hosting() });
            }
            Some(Pause { by, go_back: None }) if earlier.is_none() => context.notify(Notice::PausedForAll(by)),
            Some(_) => {}
            None => context.notify(Notice::Resumed),
        }
    }
}

//! A spectator's part: it plays the host's confirmed frames a little behind, and so never rolls back.

use std::{collections::VecDeque, time::Duration};

use web_time::Instant;

use super::Visibility;
use super::{
    Event, Game, HoldReason, Input, Step,
    event::{Violation, check, import},
    guest::MAX_COUNT,
    match_state::{MAX_OPEN_DECISIONS, MatchState},
};
use crate::wire::{Control, Feed, Standing};

/// Frames gather for this long before any is played. It covers a feed that has to be sent again.
const BUFFER_TIME: Duration = Duration::from_millis(400);
/// With more frames waiting than the first, it plays three for two, and with more than the second, two for one.
const HURRY_ABOVE: [usize; 2] = [36, 120];
/// With more than this, it asks for a new state instead.
const MAX_BEHIND: usize = 600;

#[derive(Default)]
pub(super) struct Spectator {
    pub(super) has_game: bool,
    /// Feeds mean nothing until the state that it has asked for has come.
    is_following: bool,
    /// Each frame's input, and the hash after it.
    waiting: VecDeque<(Input, Option<u64>)>,
    gathering_since: Option<Instant>,
    runs: u32,
}

impl Spectator {
    /// A request dies with its link, and a new link may lead to a host who has restarted and knows of none.
    pub(super) fn present(&mut self, match_state: &mut MatchState, is_new_link: bool) {
        self.is_following &= !is_new_link;
        if !self.is_following {
            match_state.send(match_state.host, Control::Present { state_generation: 0, standing: Standing::Unseated });
        }
    }

    fn start_again(&mut self, match_state: &mut MatchState) {
        if std::mem::take(&mut self.is_following) {
            self.present(match_state, false);
        }
    }

    pub(super) fn handle(
        &mut self,
        match_state: &mut MatchState,
        at: Instant,
        control: Control,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        match control {
            Control::View { frame, state } if frame.0 <= MAX_COUNT => {
                import(game, frame, &state)?;
                match_state.timeline.restart_at(frame);
                self.waiting.clear();
                self.is_following = true;
                if !std::mem::replace(&mut self.has_game, true) {
                    match_state.events.push_back((match_state.me, Event::Seated));
                }
                Ok(())
            }
            Control::Feed(feed) => self.take(match_state, at, feed, game),
            _ => Err("a message that is not for a spectator".into()),
        }
    }

    fn take(
        &mut self,
        match_state: &mut MatchState,
        at: Instant,
        feed: Feed,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        let frames: usize = feed.spans.iter().map(|span| usize::from(span.frames)).sum();
        let commands = self.waiting.iter().filter(|(input, _)| input.command.is_some()).count()
            + feed.spans.iter().filter(|span| span.command.is_some()).count();
        let is_next = feed.first == match_state.timeline.frame + self.waiting.len() as u32;
        if !self.is_following || !is_next || self.waiting.len() + frames > MAX_BEHIND || commands > MAX_OPEN_DECISIONS {
            self.start_again(match_state);
            return Ok(());
        }
        if self.waiting.is_empty() {
            self.gathering_since = Some(at);
        }
        let mut frame = feed.first;
        for span in feed.spans {
            span.command.iter().try_for_each(|command| check(game, command))?;
            let mut command = span.command.map(Into::into);
            for _ in 0..span.frames {
                frame = frame + 1;
                let hash = feed.hash.filter(|&(at, _)| at == frame).map(|(_, hash)| hash);
                self.waiting.push_back((Input { pads: span.pads, command: command.take() }, hash));
            }
        }
        Ok(())
    }

    pub(super) fn run_frame(&mut self, match_state: &mut MatchState, now: Instant, game: &mut impl Game) -> Step {
        self.gathering_since.take_if(|since| now.saturating_duration_since(*since) >= BUFFER_TIME);
        if self.waiting.is_empty() || self.gathering_since.is_some() {
            return Step::Held(match_state.absence_of(match_state.host, now).unwrap_or(HoldReason::Input));
        }
        self.runs = self.runs.wrapping_add(1);
        let hurries = self.waiting.len() > HURRY_ABOVE[usize::from(self.runs.is_multiple_of(2))];
        for visibility in hurries.then_some(Visibility::Hidden).into_iter().chain([Visibility::Shown]) {
            let Some((input, hash)) = self.waiting.pop_front() else { break };
            match_state.timeline.advance_confirmed(input, visibility, game);
            let frame = match_state.timeline.confirmed;
            if hash.is_some_and(|hash| hash != game.hash(frame)) {
                match_state.events.push_back((match_state.host, Event::SpectatorDesync));
                self.waiting.clear();
                self.start_again(match_state);
            }
        }
        Step::Advanced { resimulated: 0 }
    }

    /// Keeps a frontend that is paced by its sound from using the buffer up.
    pub(super) fn sound_trim(&self) -> f32 {
        ((24.0 - self.waiting.len() as f32) / 2000.0).clamp(-0.01, 0.01)
    }
}

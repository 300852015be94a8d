//! A spectator's part: it plays the host's confirmed frames a little behind, and so never rolls back.

use std::{collections::VecDeque, time::Duration};

use web_time::Instant;

use super::{
    Event, Game, HoldReason, Input, Step, Visibility,
    event::{Violation, check, import},
    guest::MAX_COUNT,
    match_state::{MAX_OPEN_DECISIONS, MatchState},
    timeline::Timeline,
};
use crate::{
    Frame,
    wire::{Control, Feed, Standing},
};

/// Frames are buffered for this long before any is played. It covers a feed that has to be sent again.
const BUFFER_TIME: Duration = Duration::from_millis(400);
/// With more frames waiting than this, it plays three frames in the time of two.
const FASTER_ABOVE: usize = 36;
/// With more frames waiting than this, it plays two frames in the time of one.
const DOUBLE_SPEED_ABOVE: usize = 120;
/// If it falls this many frames further behind, it asks for a new view instead of catching up.
const MAX_BEHIND: usize = 600;
/// The most frames that are kept while a view is on its way: ten minutes, for the largest state on a slow link.
const MAX_EARLY_FRAMES: usize = 36_000;
/// How many waiting frames the sound's trim aims for.
const TARGET_WAITING: f32 = 24.0;

/// A frame from a feed, which has not been played yet.
struct FedFrame {
    input: Input,
    /// The host's hash of the state after it, on the frames that have one.
    hash: Option<u64>,
}

/// Consecutive frames from the host's feeds.
#[derive(Default)]
struct FrameQueue {
    state_generation: u32,
    first: Frame,
    frames: VecDeque<FedFrame>,
}

impl FrameQueue {
    fn starting_at(state_generation: u32, first: Frame) -> Self {
        Self { state_generation, first, frames: VecDeque::new() }
    }

    /// Whether `feed` starts where the queue ends, and would leave it with at most `max_frames` and few commands.
    fn can_append(&self, feed: &Feed, max_frames: usize) -> bool {
        let new_frames: usize = feed.spans.iter().map(|span| usize::from(span.frames)).sum();
        let commands = self.frames.iter().filter(|frame| frame.input.command.is_some()).count()
            + feed.spans.iter().filter(|span| span.command.is_some()).count();
        feed.state_generation == self.state_generation
            && feed.first == self.first + self.frames.len() as u32
            && self.frames.len() + new_frames <= max_frames
            && commands <= MAX_OPEN_DECISIONS
    }

    fn append(&mut self, feed: &Feed, game: &mut impl Game) -> Result<(), Violation> {
        let mut frame = feed.first;
        for span in &feed.spans {
            if let Some(command) = &span.command {
                check(game, command)?;
            }
            let mut command = span.command.as_deref().map(Into::into);
            for _ in 0..span.frames {
                frame = frame + 1;
                let hash = feed.hash.filter(|&(at, _)| at == frame).map(|(_, hash)| hash);
                self.frames.push_back(FedFrame { input: Input { pads: span.pads, command: command.take() }, hash });
            }
        }
        Ok(())
    }

    fn pop(&mut self) -> Option<FedFrame> {
        let frame = self.frames.pop_front()?;
        self.first = self.first + 1;
        Some(frame)
    }
}

#[derive(Default)]
pub(super) struct Spectator {
    /// It has had a view.
    pub(super) has_game: bool,
    /// False from when it asks for a view until that has arrived.
    is_following: bool,
    /// The frames to play next.
    waiting: FrameQueue,
    /// The latest frames that have arrived while it is not following. Feeds overtake a view that is sent in chunks.
    early: FrameQueue,
    /// How many of the waiting frames are due to the time that the view took, and so don't count as falling behind.
    view_backlog: usize,
    buffering_since: Option<Instant>,
    /// Alternates, for playing three frames in the time of two.
    is_odd_run: bool,
}

impl Spectator {
    /// Asks for a view if it needs one. It always does on a new link: a request dies with its link, and the new link
    /// may lead to a host who has restarted.
    pub(super) fn send_standing(&mut self, match_state: &mut MatchState, is_new_link: bool) {
        if is_new_link {
            self.is_following = false;
            self.early = FrameQueue::default();
        }
        if !self.is_following {
            match_state.send(match_state.host, Control::Present { state_generation: 0, standing: Standing::Unseated });
        }
    }

    fn ask_for_new_view(&mut self, match_state: &mut MatchState) {
        if self.is_following {
            self.is_following = false;
            self.send_standing(match_state, false);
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
            Control::View { state_generation, frame, state } if frame.0 <= MAX_COUNT => {
                import(game, frame, &state)?;
                self.start_following(match_state, state_generation, frame);
                Ok(())
            }
            Control::Feed(feed) => self.handle_feed(match_state, at, &feed, game),
            _ => Err("a message that is not for a spectator".into()),
        }
    }

    /// Goes on from the view that the game has just imported, with any frames after it that have already arrived.
    fn start_following(&mut self, match_state: &mut MatchState, state_generation: u32, frame: Frame) {
        match_state.timeline = Timeline::new(frame, match_state.config.wiring);
        let mut early = std::mem::take(&mut self.early);
        while early.first < frame && early.pop().is_some() {}
        let continues_view = early.state_generation == state_generation && early.first == frame;
        self.waiting = if continues_view { early } else { FrameQueue::starting_at(state_generation, frame) };
        self.view_backlog = self.waiting.frames.len();
        self.is_following = true;
        if !self.has_game {
            self.has_game = true;
            match_state.events.push_back((match_state.me, Event::Seated));
        }
    }

    fn handle_feed(
        &mut self,
        match_state: &mut MatchState,
        at: Instant,
        feed: &Feed,
        game: &mut impl Game,
    ) -> Result<(), Violation> {
        self.view_backlog = self.view_backlog.min(self.waiting.frames.len());
        if self.is_following && self.waiting.can_append(feed, MAX_BEHIND + self.view_backlog) {
            if self.waiting.frames.is_empty() {
                self.buffering_since = Some(at);
            }
            return self.waiting.append(feed, game);
        }
        self.ask_for_new_view(match_state);
        if !self.early.can_append(feed, MAX_EARLY_FRAMES) {
            self.early = FrameQueue::starting_at(feed.state_generation, feed.first);
        }
        if self.early.can_append(feed, MAX_EARLY_FRAMES) {
            self.early.append(feed, game)?;
        }
        Ok(())
    }

    pub(super) fn run_frame(&mut self, match_state: &mut MatchState, now: Instant, game: &mut impl Game) -> Step {
        self.buffering_since.take_if(|since| now.saturating_duration_since(*since) >= BUFFER_TIME);
        if self.waiting.frames.is_empty() || self.buffering_since.is_some() {
            return Step::Held(match_state.absence_of(match_state.host, now).unwrap_or(HoldReason::Input));
        }
        self.is_odd_run = !self.is_odd_run;
        if self.waiting.frames.len() > if self.is_odd_run { FASTER_ABOVE } else { DOUBLE_SPEED_ABOVE } {
            self.play_next(match_state, Visibility::Hidden, game);
        }
        self.play_next(match_state, Visibility::Shown, game);
        Step::Advanced { resimulated: 0 }
    }

    fn play_next(&mut self, match_state: &mut MatchState, visibility: Visibility, game: &mut impl Game) {
        let Some(FedFrame { input, hash }) = self.waiting.pop() else { return };
        match_state.timeline.advance_confirmed(input, visibility, game);
        if hash.is_some_and(|hash| hash != game.hash(match_state.timeline.confirmed)) {
            match_state.events.push_back((match_state.host, Event::SpectatorDesync));
            self.waiting.frames.clear();
            self.ask_for_new_view(match_state);
        }
    }

    /// Keeps a frontend that is paced by its sound from using the buffer up.
    pub(super) fn sound_trim(&self) -> f32 {
        ((TARGET_WAITING - self.waiting.frames.len() as f32) / 2000.0).clamp(-0.01, 0.01)
    }
}

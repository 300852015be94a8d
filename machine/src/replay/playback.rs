//! Plays a replay's frames on a runner, checks their hashes, and goes back and forth in it.

use std::collections::{BTreeMap, VecDeque};

use contra_netplay::{
    Name, Pad, SEATS,
    session::{Input, Visibility},
};

use super::format::{Block, Replay, ReplayEnd};
use crate::{
    command::{CommandError, CommandKind},
    machine::{Fault, Machine, StateError},
    runner::Runner,
};

/// States are kept this many frames apart as the replay plays, so that going back is quick.
const FRAMES_BETWEEN_BOOKMARKS: u64 = 300;
const MAX_BOOKMARKS: usize = 4096;

/// Something that a frame of a replay has brought.
#[derive(Debug, PartialEq, Eq)]
pub enum PlaybackEvent {
    /// The host did this.
    Command(CommandKind),
    /// These play from here on.
    Players(Vec<Name>),
    /// The file is damaged after this many frames, and the game has gone on from its next state.
    Damage(u64),
    /// The game differed from the recorded one after that many frames, and has gone on from the file's next state.
    Desync {
        /// Where it differed.
        at: u64,
        /// Where that state is.
        resumed_at: u64,
    },
}

/// Why a replay can't go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum PlaybackError {
    #[error(transparent)]
    State(#[from] StateError),
    #[error(transparent)]
    Command(#[from] CommandError),
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error("it has no more frames")]
    Ended,
    #[error("a desync from the recorded match after {0} frames, with no later state")]
    Desync(u64),
}

/// A place from which the replay can be played.
struct Bookmark {
    block: usize,
    /// The packed state there, unless that block is one.
    state: Option<Vec<u8>>,
}

/// A replay, and how far it has been played.
pub struct Playback {
    replay: Replay,
    frames: u64,
    /// The frames that have been played. The next is at `offset` in `block`, or in the first block of frames after that.
    position: u64,
    block: usize,
    offset: u8,
    last_pads: [Pad; SEATS],
    /// By position. There is one at 0.
    bookmarks: BTreeMap<u64, Bookmark>,
    events: VecDeque<PlaybackEvent>,
}

impl Playback {
    /// Parks the player's own game, and puts the replay's first state in the machine. On an error nothing has changed.
    pub fn start<M: Machine>(replay: Replay, runner: &mut Runner<M>) -> Result<Self, StateError> {
        let (mut bookmarks, mut frames) = (BTreeMap::new(), 0);
        for (number, block) in replay.blocks.iter().enumerate() {
            match block {
                Block::State { .. } => _ = bookmarks.insert(frames, Bookmark { block: number, state: None }),
                Block::Frames(block) => frames += u64::from(block.count),
                Block::Command(_) | Block::Players(_) => {}
            }
        }
        let mut playback = Self {
            replay,
            frames,
            position: 0,
            block: 0,
            offset: 0,
            last_pads: Default::default(),
            bookmarks,
            events: VecDeque::new(),
        };
        playback.go_to_bookmark(0, runner)?;
        runner.machine_mut().set_emulation_revision(playback.replay.header.emulation_revision);
        Ok(playback)
    }

    /// The replay's length.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// How many of them have been played.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// To the nearest whole number.
    pub fn frames_a_second(&self) -> u64 {
        self.replay.frames_a_second()
    }

    /// What the last frame was played with.
    pub fn last_pads(&self) -> [Pad; SEATS] {
        self.last_pads
    }

    /// How many pads are ever pressed, counting up to the last of them, and at least one.
    pub fn pads_used(&self) -> usize {
        let blocks = self.replay.blocks.iter();
        blocks
            .filter_map(|block| if let Block::Frames(frames) = block { frames.pads_used() } else { None })
            .fold(1, usize::max)
    }

    /// What comes after the last frame.
    pub fn end(&self) -> ReplayEnd {
        self.replay.end
    }

    /// Take them all after each frame.
    pub fn poll_event(&mut self) -> Option<PlaybackEvent> {
        self.events.pop_front()
    }

    /// Jumps to where `target` is the fewest frames ahead, unless that is here.
    pub fn jump_towards<M: Machine>(&mut self, target: u64, runner: &mut Runner<M>) -> Result<(), StateError> {
        let is_bookmark_nearer = self.bookmarks.range(self.position + 1..).next().is_some_and(|(&at, _)| at <= target);
        if target < self.position || is_bookmark_nearer { self.go_to_bookmark(target, runner) } else { Ok(()) }
    }

    /// To the last one that is not after `position`.
    fn go_to_bookmark<M: Machine>(&mut self, position: u64, runner: &mut Runner<M>) -> Result<(), StateError> {
        let (&position, bookmark) = self.bookmarks.range(..=position).next_back().expect("there is one at 0");
        let state = match (&bookmark.state, self.replay.blocks.get(bookmark.block)) {
            (Some(state), _) | (None, Some(Block::State { state, .. })) => runner.check_state(state)?,
            (None, _) => unreachable!("a bookmark with no state of its own is at a state block"),
        };
        runner.park_own_game();
        runner.machine_mut().load_state(&state);
        self.position = position;
        self.block = bookmark.block;
        self.offset = 0;
        Ok(())
    }

    /// Plays the next frame.
    pub fn play<M: Machine>(&mut self, runner: &mut Runner<M>, visibility: Visibility) -> Result<(), PlaybackError> {
        let mut input = Input::default();
        let frames = loop {
            match self.replay.blocks.get(self.block).ok_or(PlaybackError::Ended)? {
                Block::Frames(frames) if frames.count > 0 => break frames,
                Block::State { is_jump: true, follows_damage, state, .. } => {
                    self.events.extend(follows_damage.then_some(PlaybackEvent::Damage(self.position)));
                    let state = runner.check_state(state)?;
                    runner.machine_mut().load_state(&state);
                }
                Block::Command(command) => {
                    self.events.push_back(PlaybackEvent::Command(runner.check_command(command)?));
                    input.command = Some(command[..].into());
                }
                Block::Players(names) => self.events.push_back(PlaybackEvent::Players(names.clone())),
                Block::Frames(_) | Block::State { .. } => {}
            }
            self.block += 1;
        };
        input.pads = frames.pads_at(self.offset);
        self.last_pads = input.pads;
        runner.run_input(&input, visibility)?;
        self.position += 1;
        self.offset += 1;
        if self.offset == frames.count { self.end_block(frames.hash, runner) } else { Ok(()) }
    }

    fn end_block<M: Machine>(&mut self, hash: Option<u64>, runner: &mut Runner<M>) -> Result<(), PlaybackError> {
        self.block += 1;
        self.offset = 0;
        let (state, position) = (runner.machine().save_state(), self.position);
        if hash.is_some_and(|hash| hash != M::hash(&state)) {
            let next = self.bookmarks.range(position..).next().map(|(&next, _)| next);
            let resumed_at = next.filter(|&next| next < self.frames).ok_or(PlaybackError::Desync(position))?;
            self.events.push_back(PlaybackEvent::Desync { at: position, resumed_at });
            return Ok(self.go_to_bookmark(resumed_at, runner)?);
        }
        let mut recent_bookmarks = self.bookmarks.range(position.saturating_sub(FRAMES_BETWEEN_BOOKMARKS)..=position);
        if recent_bookmarks.next().is_none() && self.bookmarks.len() < MAX_BOOKMARKS {
            let state = Some(runner.machine().pack_state(&state));
            self.bookmarks.insert(position, Bookmark { block: self.block, state });
        }
        Ok(())
    }
}

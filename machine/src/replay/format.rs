//! The replay file, which users keep. `docs/formats.md` gives its layout.

use std::{borrow::Cow, io::ErrorKind};

use arrayvec::ArrayVec;
use contra_netplay::{Line, Name, Pad, SEATS, wire};
use serde::{Deserialize, Serialize};

use super::framing::{self, Flaw, Piece, Pieces};
use crate::machine::MachineInfo;

const MAGIC: &[u8; 8] = b"CONTRA\x1aR";
/// Formats 2 and 3 only add kinds of block and command, so one reader takes all.
const FORMAT_VERSION: u16 = 3;
/// The most frames in one block. An offset into it must fit six bits.
pub(super) const FRAMES_A_BLOCK: usize = 50;
/// A longer state or command is split, so that no block is too long to decode.
const CHUNK_LEN: usize = 256 << 10;

/// Why a replay can't be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ReplayError {
    #[error("it is not a Contra replay")]
    Foreign,
    #[error("a newer Contra recorded it. Update the core")]
    Newer,
    #[error("it ends before its first frame")]
    Empty,
    #[error("it is damaged ({0})")]
    Damaged(String),
    #[error("it is of a different game: {0}")]
    OtherGame(Line),
    #[error("it is for {0}. Open it with that core")]
    ForOtherCore(&'static str),
    #[error("it is larger than {max_mib} MiB, which is the limit")]
    TooLarge { max_mib: u64 },
    #[error("it can't be read ({0})")]
    Unreadable(ErrorKind),
}

/// A file's first block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// Whose rules the match was played by.
    pub emulation_revision: u16,
    /// The game's identity.
    pub game: [u8; 16],
    /// What the recording player's file was called.
    pub title: Line,
    /// In seconds since 1970.
    pub began: u64,
}

/// A change of one byte of one pad: the frame's offset in its block times four plus the pad, and then the new byte.
type PadChange = [u8; 2];

/// A later block as it is stored. The order of the kinds is part of the format.
#[derive(Serialize, Deserialize)]
enum StoredBlock<'a> {
    State {
        is_jump: bool,
        frames_a_second: u8,
        state: Cow<'a, [u8]>,
    },
    /// For pads whose high bytes are all 0, which is all that format 1 could hold.
    Frames {
        count: u8,
        changes: Cow<'a, [PadChange]>,
        hash: Option<[u8; 8]>,
    },
    Command(Cow<'a, [u8]>),
    Players(Cow<'a, [Name]>),
    WideFrames {
        count: u8,
        changes: [Cow<'a, [PadChange]>; 2],
        hash: Option<[u8; 8]>,
    },
    /// More bytes to go in front of those of the next state or command.
    Chunk(Cow<'a, [u8]>),
    /// For frames on which a player has a light gun, or the game is paused for a command.
    LightGunFrames {
        count: u8,
        changes: [Cow<'a, [PadChange]>; Pad::LEN],
        hash: Option<[u8; 8]>,
    },
}

/// A later block as it is played.
pub(super) enum Block {
    /// A packed state. After a jump the game goes on from it; any other only saves playing up to it.
    State {
        is_jump: bool,
        /// Some of the match is missing before it, so it is a jump too.
        follows_damage: bool,
        frames_a_second: u8,
        state: Vec<u8>,
    },
    Frames(FrameBlock),
    /// The host's, for the next frame.
    Command(Vec<u8>),
    /// Who plays from here on.
    Players(Vec<Name>),
}

/// The input of a few frames. It starts from pads at rest, so that it needs no earlier block.
pub(super) struct FrameBlock {
    pub(super) count: u8,
    /// A list for each of the bytes of [`Pad::to_bytes`], as far as the block has any.
    changes: Vec<Vec<PadChange>>,
    /// Of the state after these frames.
    pub(super) hash: Option<u64>,
}

impl FrameBlock {
    pub(super) fn pads_used(&self) -> Option<usize> {
        self.changes.iter().flatten().map(|[place, _]| usize::from(place & 3) + 1).max()
    }

    pub(super) fn pads_at(&self, offset: u8) -> [Pad; SEATS] {
        let mut pads = [[0; Pad::LEN]; SEATS];
        for (byte, changes) in self.changes.iter().enumerate() {
            for &[place, value] in changes.iter().filter(|[place, _]| place >> 2 <= offset) {
                pads[usize::from(place & 3)][byte] = value;
            }
        }
        pads.map(Pad::from_bytes)
    }
}

/// Builds a file's bytes, block by block. Frames allocate nothing once `bytes` has grown.
pub(super) struct Writer {
    pub(super) bytes: Vec<u8>,
}

impl Writer {
    pub(super) fn new(header: &Header) -> Self {
        let mut writer = Self { bytes: [&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat() };
        writer.add_block(header);
        writer
    }

    fn add_block(&mut self, content: &impl Serialize) {
        framing::add_block(&mut self.bytes, |file| {
            let written = bincode::serde::encode_into_std_write(content, file, bincode::config::standard());
            written.expect("writing to memory can't fail");
        });
    }

    /// Writes all but the last chunk of `bytes`, and returns that one.
    fn add_chunks<'a>(&mut self, mut bytes: &'a [u8]) -> Cow<'a, [u8]> {
        while bytes.len() > CHUNK_LEN {
            let (chunk, rest) = bytes.split_at(CHUNK_LEN);
            self.add_block(&StoredBlock::Chunk(chunk.into()));
            bytes = rest;
        }
        bytes.into()
    }

    pub(super) fn add_state(&mut self, is_jump: bool, frames_a_second: u8, state: &[u8]) {
        let state = self.add_chunks(state);
        self.add_block(&StoredBlock::State { is_jump, frames_a_second, state });
    }

    pub(super) fn add_command(&mut self, command: &[u8]) {
        let command = self.add_chunks(command);
        self.add_block(&StoredBlock::Command(command));
    }

    pub(super) fn add_players(&mut self, names: &[Name]) {
        self.add_block(&StoredBlock::Players(names.into()));
    }

    /// There are at most [`FRAMES_A_BLOCK`].
    pub(super) fn add_frames(&mut self, frames: &[[Pad; SEATS]], hash: Option<u64>) {
        let changes_of = |byte: usize| {
            let mut changes = ArrayVec::<PadChange, { FRAMES_A_BLOCK * SEATS }>::new();
            let mut before = [0; SEATS];
            for (offset, pads) in (0u8..).zip(frames) {
                for (seat, pad) in pads.iter().enumerate() {
                    let value = pad.to_bytes()[byte];
                    if value != before[seat] {
                        changes.push([offset << 2 | seat as u8, value]);
                        before[seat] = value;
                    }
                }
            }
            changes
        };
        let changes: [_; Pad::LEN] = std::array::from_fn(changes_of);
        let (count, hash) = (frames.len() as u8, hash.map(u64::to_le_bytes));
        self.add_block(&match changes.each_ref().map(|changes| &changes[..]) {
            [low, [], [], [], []] => StoredBlock::Frames { count, changes: low.into(), hash },
            [low, high, [], [], []] => StoredBlock::WideFrames { count, changes: [low.into(), high.into()], hash },
            all => StoredBlock::LightGunFrames { count, changes: all.map(Cow::from), hash },
        });
    }
}

impl Header {
    /// Reads a file's header, if `machine` can play that file, and moves past it.
    pub fn read(rest: &mut &[u8], machine: &MachineInfo) -> Result<Self, ReplayError> {
        match Self::read_of_any_game(rest)? {
            header if header.game != machine.game_id => Err(ReplayError::OtherGame(header.title)),
            header if header.emulation_revision > machine.emulation_revision => Err(ReplayError::Newer),
            header => Ok(header),
        }
    }

    /// Refuses Contra Link's replays for the NES core, and the other way round.
    pub fn for_same_core_as(self, emulation_revision: u16) -> Result<Self, ReplayError> {
        match [self.emulation_revision, emulation_revision]
            .map(|revision| revision & wire::Version::OF_CONTRA_LINK != 0)
        {
            [true, false] => Err(ReplayError::ForOtherCore("Contra Link")),
            [false, true] => Err(ReplayError::ForOtherCore("Contra")),
            _ => Ok(self),
        }
    }

    /// As [`Self::read`], before it is known which game the file needs.
    pub fn read_of_any_game(rest: &mut &[u8]) -> Result<Self, ReplayError> {
        let no_magic = if MAGIC.starts_with(rest) { ReplayError::Empty } else { ReplayError::Foreign };
        let after_magic = rest.strip_prefix(MAGIC).ok_or(no_magic)?;
        let (version, after_version) = after_magic.split_first_chunk().ok_or(ReplayError::Empty)?;
        let damaged = || ReplayError::Damaged("its header".into());
        match u16::from_le_bytes(*version) {
            0 => return Err(damaged()),
            1..=FORMAT_VERSION => {}
            _ => return Err(ReplayError::Newer),
        }
        let (content, after_header) = framing::split_block(after_version)
            .map_err(|flaw| if flaw == Flaw::CutOff { ReplayError::Empty } else { damaged() })?;
        *rest = after_header;
        wire::decode(content).map_err(|_| damaged())
    }
}

/// What comes after a replay's last frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplayEnd {
    /// The end of the recording.
    Whole,
    /// The file ends inside a block, as after a crash.
    CutOff,
    /// Damage, with no later state to go on from.
    Damaged,
}

/// All of a file that can be played.
pub struct Replay {
    /// Its first block.
    pub header: Header,
    /// The first is a state, and some have frames.
    pub(super) blocks: Vec<Block>,
    pub(super) end: ReplayEnd,
}

impl Replay {
    /// Days of play. A larger file is refused.
    pub const MAX_FILE_LEN: u64 = 64 << 20;

    /// Whether the file begins as a replay does.
    pub fn begins(file: &[u8]) -> bool {
        file.starts_with(MAGIC)
    }

    /// Reads a file that `machine` can play. From any damage up to the next stored state, its frames are left out.
    pub fn read(mut rest: &[u8], machine: &MachineInfo) -> Result<Self, ReplayError> {
        let header = Header::read(&mut rest, machine)?;
        let (mut blocks, mut chunks) = (Vec::new(), Vec::new());
        let (mut end, mut may_lack_chunk) = (ReplayEnd::Whole, false);
        for piece in Pieces::new(rest) {
            let stored = match piece {
                Piece::Block(content) => wire::decode(content).map_err(|_| content.len()),
                Piece::Damage(len) => Err(len),
                Piece::CutOff if end == ReplayEnd::Damaged => break,
                Piece::CutOff => {
                    end = ReplayEnd::CutOff;
                    break;
                }
            };
            let stored = match stored {
                Ok(stored) => stored,
                Err(lost_len) => {
                    end = ReplayEnd::Damaged;
                    // Damage may also have shortened a chunk.
                    may_lack_chunk |= lost_len >= CHUNK_LEN / 2;
                    chunks.clear();
                    // A command is for the next frame, which is lost.
                    blocks.pop_if(|last| matches!(last, Block::Command(_)));
                    continue;
                }
            };
            let mut after_chunks = |last_chunk: &[u8]| [&std::mem::take(&mut chunks), last_chunk].concat();
            let frames = |count, changes: &[Cow<'_, [PadChange]>], hash: Option<_>| {
                let changes = changes.iter().map(|changes| changes.to_vec()).collect();
                Block::Frames(FrameBlock { count, changes, hash: hash.map(u64::from_le_bytes) })
            };
            let block = match stored {
                StoredBlock::State { is_jump, frames_a_second, state } => {
                    let follows_damage = end == ReplayEnd::Damaged;
                    let is_jump = is_jump || follows_damage;
                    Block::State { is_jump, follows_damage, frames_a_second, state: after_chunks(&state) }
                }
                StoredBlock::Command(command) => Block::Command(after_chunks(&command)),
                StoredBlock::Players(names) => Block::Players(names.into_owned()),
                StoredBlock::Frames { count, changes, hash } => frames(count, &[changes], hash),
                StoredBlock::WideFrames { count, changes, hash } => frames(count, &changes, hash),
                StoredBlock::LightGunFrames { count, changes, hash } => frames(count, &changes, hash),
                StoredBlock::Chunk(chunk) => {
                    chunks.extend_from_slice(&chunk);
                    continue;
                }
            };
            let is_whole = !std::mem::take(&mut may_lack_chunk);
            if is_whole && matches!(block, Block::State { .. }) {
                end = ReplayEnd::Whole;
            }
            if end == ReplayEnd::Whole {
                blocks.push(block);
            }
        }
        if end == ReplayEnd::Whole && !chunks.is_empty() {
            end = ReplayEnd::CutOff;
        }
        // A state with no frames after it is nothing to go on from.
        let mut after_last_frame = blocks.iter().rev().take_while(|block| !matches!(block, Block::Frames(_)));
        if after_last_frame.any(|block| matches!(block, Block::State { follows_damage: true, .. })) {
            end = ReplayEnd::Damaged;
        }
        let replay = Self { header, blocks, end };
        match replay.blocks.first() {
            Some(Block::State { .. }) if replay.frames() > 0 => Ok(replay),
            _ if end == ReplayEnd::Damaged => Err(ReplayError::Damaged("no frame can be played".into())),
            Some(Block::State { .. }) | None => Err(ReplayError::Empty),
            Some(_) => Err(ReplayError::Damaged("no first state".into())),
        }
    }

    /// Its length in frames.
    pub fn frames(&self) -> u64 {
        let count = |block: &Block| if let Block::Frames(frames) = block { frames.count.into() } else { 0u64 };
        self.blocks.iter().map(count).sum()
    }

    /// To the nearest whole number, and at least 1.
    pub fn frames_a_second(&self) -> u64 {
        match self.blocks.first() {
            Some(&Block::State { frames_a_second, .. }) => frames_a_second.max(1).into(),
            _ => 1,
        }
    }

    /// The players' names, when there were most of them.
    pub fn players(&self) -> &[Name] {
        let lists =
            self.blocks.iter().filter_map(|block| if let Block::Players(names) = block { Some(names) } else { None });
        lists.max_by_key(|names| names.len()).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const MACHINE: MachineInfo =
        MachineInfo { game_id: [7; 16], emulation_revision: 1, frame_period: Duration::ZERO, picture_size: (0, 0) };

    fn pads() -> [[Pad; SEATS]; 4] {
        [[1, 0, 0, 9], [1, 0x0802, 0, 9], [0, 0x0802, 0, 0], [0, 2, 0xFFFF, 0]].map(|pads| pads.map(Pad::holding))
    }

    fn file_with(state: &[u8], blocks_of_frames: usize) -> Vec<u8> {
        let header = Header { emulation_revision: 1, game: MACHINE.game_id, title: "Game".to_owned().into(), began: 1 };
        let mut writer = Writer::new(&header);
        writer.add_state(true, 60, state);
        for _ in 0..blocks_of_frames {
            writer.add_frames(&pads(), Some(3));
        }
        writer.bytes
    }

    fn file() -> Vec<u8> {
        file_with(&[5; 40], 3)
    }

    #[test]
    fn all_sixteen_bits_of_each_pad_come_back_as_they_were_played() {
        let Block::Frames(frames) = &Replay::read(&file(), &MACHINE).unwrap().blocks[1] else { panic!("no frames") };
        assert_eq!([0, 1, 2, 3].map(|offset| frames.pads_at(offset)), pads());
    }

    #[test]
    fn a_light_gun_comes_back_as_it_was_aimed() {
        let aims = [Some((0, 0)), Some((255, 239)), None];
        let mut played = pads();
        for (frame, at) in aims.into_iter().enumerate() {
            played[frame][1].light_gun = Some(contra_netplay::Aim { at, trigger: frame == 1 });
        }
        let mut writer = Writer { bytes: file_with(&[5], 0) };
        writer.add_frames(&played, None);
        let replay = Replay::read(&writer.bytes, &MACHINE).unwrap();
        let Block::Frames(frames) = &replay.blocks[1] else { panic!("no frames") };
        assert_eq!([0, 1, 2, 3].map(|offset| frames.pads_at(offset)), played);
    }

    #[test]
    fn the_sample_of_format_2_reads_with_its_chunks_and_wide_pads() {
        let replay = Replay::read(include_bytes!("../../../tests/data/format-2.replay"), &MACHINE).unwrap();
        let [Block::State { state, .. }, Block::Command(command), Block::Frames(frames)] = &replay.blocks[..] else {
            panic!("other blocks")
        };
        assert_eq!((&state[..], &command[..]), (&b"a state in chunks"[..], &b"a command in chunks"[..]));
        assert_eq!([0, 1, 2, 3].map(|offset| frames.pads_at(offset)), pads());
    }

    #[test]
    fn a_state_of_any_size_comes_back_whole() {
        for len in [0, CHUNK_LEN, CHUNK_LEN + 1, 3 << 20] {
            let written: Vec<u8> = (0..len).map(|at| (at % 251) as u8).collect();
            let replay = Replay::read(&file_with(&written, 1), &MACHINE).unwrap();
            assert!(matches!(&replay.blocks[0], Block::State { state, .. } if *state == written), "{len}");
        }
    }

    #[test]
    fn a_file_cut_anywhere_reads_as_far_as_it_is_whole() {
        let file = file();
        let block_len = file.len() - file_with(&[5; 40], 2).len();
        let frames_in = |bytes: &[u8]| Replay::read(bytes, &MACHINE).map(|replay| replay.frames());
        for len in 0..=file.len() {
            let whole = 3usize.saturating_sub((file.len() - len).div_ceil(block_len)) as u64;
            let expected = if whole == 0 { Err(ReplayError::Empty) } else { Ok(4 * whole) };
            assert_eq!(frames_in(&file[..len]), expected, "{len}");
            let zeroed = frames_in(&[&file[..len], &[0; 100]].concat());
            assert!(whole == 0 || zeroed == expected, "{len}: {zeroed:?}");
        }
    }

    /// Two stretches of two blocks of frames, each after a state. It comes with where each of these blocks ends.
    fn file_with_two_states(second_state: &[u8]) -> (Vec<u8>, [usize; 6]) {
        let mut writer = Writer { bytes: file_with(&[5; 40], 0) };
        let ends = [0, 1, 2, 3, 4, 5].map(|block| {
            match block {
                0 => {}
                3 => writer.add_state(false, 60, second_state),
                _ => writer.add_frames(&pads(), Some(3)),
            }
            writer.bytes.len()
        });
        (writer.bytes, ends)
    }

    /// A letter for each block that would be played: a state, one that follows damage, frames, or anything else.
    fn outline(file: &[u8]) -> (String, ReplayEnd) {
        let replay = Replay::read(file, &MACHINE).unwrap();
        let letter = |block: &Block| match block {
            Block::State { follows_damage: true, is_jump: true, .. } => 'D',
            Block::State { .. } => 'S',
            Block::Frames(_) => 'f',
            _ => '?',
        };
        (replay.blocks.iter().map(letter).collect(), replay.end)
    }

    #[test]
    fn with_any_byte_changed_or_lost_it_plays_up_to_there_and_on_from_the_next_state() {
        use ReplayEnd::{Damaged, Whole};
        let (file, ends) = file_with_two_states(&[6; 40]);
        let header_end = file.len() - {
            let mut rest = &file[..];
            Header::read(&mut rest, &MACHINE).unwrap();
            rest.len()
        };
        let by_block = [
            ("Dff", Whole),
            ("SDff", Whole),
            ("SfDff", Whole),
            ("Sff", Damaged),
            ("SffS", Damaged),
            ("SffSf", Damaged),
        ];
        for at in 0..file.len() {
            let mut changed = file.clone();
            changed[at] ^= 0x10;
            if at < header_end {
                assert!(Replay::read(&changed, &MACHINE).is_err_and(|error| error != ReplayError::Empty), "{at}");
                continue;
            }
            let (blocks, end) = by_block[ends.iter().position(|&end| at < end).unwrap()];
            assert_eq!(outline(&changed), (blocks.into(), end), "{at}");
            assert_eq!(outline(&[&file[..at], &file[at + 1..]].concat()).0, blocks, "{at}");
        }
    }

    #[test]
    fn a_state_that_has_lost_a_chunk_is_not_gone_on_from() {
        let (file, ends) = file_with_two_states(&vec![6; 2 * CHUNK_LEN + 1000]);
        for at in [ends[2] + 100, ends[2] + CHUNK_LEN + 100, ends[3] - 100] {
            let mut changed = file.clone();
            changed[at] ^= 1;
            assert_eq!(outline(&changed), ("Sff".into(), ReplayEnd::Damaged), "{at}");
        }
    }

    #[test]
    fn a_command_goes_with_the_frames_that_damage_has_taken() {
        let mut writer = Writer { bytes: file() };
        writer.add_command(b"reset");
        writer.bytes.extend_from_slice(&[0; 512]);
        writer.add_state(false, 60, &[6; 40]);
        writer.add_frames(&pads(), None);
        assert_eq!(outline(&writer.bytes), ("SfffDf".into(), ReplayEnd::Whole));
    }

    #[test]
    fn a_replay_of_another_game_is_refused() {
        let other_game = MachineInfo { game_id: [8; 16], ..MACHINE };
        assert_eq!(Replay::read(&file(), &other_game).err(), Some(ReplayError::OtherGame("Game".to_owned().into())));
    }
}

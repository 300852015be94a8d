//! The replay file, which users keep. `docs/formats.md` gives its layout.

use std::{borrow::Cow, io::ErrorKind};

use arrayvec::ArrayVec;
use contra_netplay::{Line, Name, Pad, SEATS, wire};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use crate::machine::MachineInfo;

const MAGIC: &[u8; 8] = b"CONTRA\x1aR";
/// Format 2 only adds kinds of block, so one reader takes both.
const FORMAT_VERSION: u16 = 2;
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
}

/// A later block as it is played.
pub(super) enum Block {
    /// A packed state. After a jump the game goes on from it; any other only saves playing up to it.
    State {
        is_jump: bool,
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
    /// Of the pads' low bytes, and of their high bytes.
    changes: [Vec<PadChange>; 2],
    /// Of the state after these frames.
    pub(super) hash: Option<u64>,
}

impl FrameBlock {
    pub(super) fn pads_at(&self, offset: u8) -> [Pad; SEATS] {
        let mut pads = [[0; 2]; SEATS];
        for (byte, changes) in self.changes.iter().enumerate() {
            for &[place, value] in changes.iter().filter(|[place, _]| place >> 2 <= offset) {
                pads[usize::from(place & 3)][byte] = value;
            }
        }
        pads.map(|bytes| Pad(u16::from_le_bytes(bytes)))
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

    /// The length comes twice, so that damage to it is not taken for the end of the file.
    fn add_block(&mut self, content: &impl Serialize) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&[0; 8]);
        let written = bincode::serde::encode_into_std_write(content, &mut self.bytes, bincode::config::standard());
        let len = written.expect("writing to memory can't fail") as u32;
        let (lengths, content) = self.bytes[start..].split_at_mut(8);
        lengths.copy_from_slice([len.to_le_bytes(), (!len).to_le_bytes()].as_flattened());
        let checksum = checksum(content);
        self.bytes.extend_from_slice(&checksum);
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
                    let value = pad.0.to_le_bytes()[byte];
                    if value != before[seat] {
                        changes.push([offset << 2 | seat as u8, value]);
                        before[seat] = value;
                    }
                }
            }
            changes
        };
        let (low, high) = (changes_of(0), changes_of(1));
        let (count, hash) = (frames.len() as u8, hash.map(u64::to_le_bytes));
        if high.is_empty() {
            self.add_block(&StoredBlock::Frames { count, changes: low[..].into(), hash });
        } else {
            self.add_block(&StoredBlock::WideFrames { count, changes: [low[..].into(), high[..].into()], hash });
        }
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

/// Reads one block and moves past it. Gives nothing where the file is cut off.
fn next_block<T: DeserializeOwned>(rest: &mut &[u8]) -> Result<Option<T>, ReplayError> {
    let damaged = |what: &str| ReplayError::Damaged(what.into());
    let Some((len, after_len)) = rest.split_first_chunk() else { return Ok(None) };
    let Some((flipped_len, after_lengths)) = after_len.split_first_chunk() else { return Ok(None) };
    let len = u32::from_le_bytes(*len);
    if len != !u32::from_le_bytes(*flipped_len) {
        return Err(damaged("a wrong length"));
    }
    let Some((content, after_content)) = after_lengths.split_at_checked(len as usize) else { return Ok(None) };
    let Some((stored_checksum, after_block)) = after_content.split_first_chunk() else { return Ok(None) };
    if *stored_checksum != checksum(content) {
        return Err(damaged("a wrong checksum"));
    }
    *rest = after_block;
    wire::decode(content).map(Some).map_err(|_| damaged("an unknown block"))
}

/// After a power cut, a file system may give zeros for what it had not yet written.
fn is_cut_off_by_zeros(rest: &[u8]) -> bool {
    let mut before_zeros = &rest[..rest.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    rest.ends_with(&[0; 16]) && matches!(next_block::<StoredBlock<'_>>(&mut before_zeros), Ok(None))
}

impl Header {
    /// Reads a file's header, if `machine` can play that file, and moves past it.
    pub fn read(rest: &mut &[u8], machine: &MachineInfo) -> Result<Self, ReplayError> {
        let no_magic = if MAGIC.starts_with(rest) { ReplayError::Empty } else { ReplayError::Foreign };
        let after_magic = rest.strip_prefix(MAGIC).ok_or(no_magic)?;
        let (version, after_version) = after_magic.split_first_chunk().ok_or(ReplayError::Empty)?;
        *rest = after_version;
        match u16::from_le_bytes(*version) {
            0 => return Err(ReplayError::Damaged("its header".into())),
            1..=FORMAT_VERSION => {}
            _ => return Err(ReplayError::Newer),
        }
        match next_block::<Self>(rest)?.ok_or(ReplayError::Empty)? {
            header if header.game != machine.game_id => Err(ReplayError::OtherGame(header.title)),
            header if header.emulation_revision > machine.emulation_revision => Err(ReplayError::Newer),
            header => Ok(header),
        }
    }
}

/// A file, as far as it is whole.
pub struct Replay {
    /// Its first block.
    pub header: Header,
    /// The first is a state, and some have frames.
    pub(super) blocks: Vec<Block>,
    pub(super) is_truncated: bool,
}

impl Replay {
    /// Reads a file that `machine` can play.
    pub fn read(mut rest: &[u8], machine: &MachineInfo) -> Result<Self, ReplayError> {
        let header = Header::read(&mut rest, machine)?;
        let (mut blocks, mut chunks) = (Vec::new(), Vec::new());
        loop {
            let stored = match next_block(&mut rest) {
                Ok(Some(stored)) => stored,
                Ok(None) => break,
                Err(_) if is_cut_off_by_zeros(rest) => break,
                Err(error) => return Err(error),
            };
            let mut after_chunks = |last_chunk: &[u8]| [&std::mem::take(&mut chunks), last_chunk].concat();
            let frames = |count, changes: [Cow<'_, [PadChange]>; 2], hash: Option<_>| {
                let (changes, hash) = (changes.map(Cow::into_owned), hash.map(u64::from_le_bytes));
                Block::Frames(FrameBlock { count, changes, hash })
            };
            blocks.push(match stored {
                StoredBlock::State { is_jump, frames_a_second, state } => {
                    Block::State { is_jump, frames_a_second, state: after_chunks(&state) }
                }
                StoredBlock::Command(command) => Block::Command(after_chunks(&command)),
                StoredBlock::Players(names) => Block::Players(names.into_owned()),
                StoredBlock::Frames { count, changes, hash } => frames(count, [changes, Cow::default()], hash),
                StoredBlock::WideFrames { count, changes, hash } => frames(count, changes, hash),
                StoredBlock::Chunk(chunk) => {
                    chunks.extend_from_slice(&chunk);
                    continue;
                }
            });
        }
        let replay = Self { header, blocks, is_truncated: !rest.is_empty() || !chunks.is_empty() };
        match replay.blocks.first() {
            Some(Block::State { .. }) if replay.frames() > 0 => Ok(replay),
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
        [[1, 0, 0, 9], [1, 0x0802, 0, 9], [0, 0x0802, 0, 0], [0, 2, 0xFFFF, 0]].map(|pads| pads.map(Pad))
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

    #[test]
    fn a_change_to_any_byte_is_refused() {
        for at in 0..file().len() {
            let mut file = file();
            file[at] ^= 0x10;
            assert!(Replay::read(&file, &MACHINE).is_err_and(|error| error != ReplayError::Empty), "{at}");
        }
        let other_game = MachineInfo { game_id: [8; 16], ..MACHINE };
        assert_eq!(Replay::read(&file(), &other_game).err(), Some(ReplayError::OtherGame("Game".to_owned().into())));
    }
}

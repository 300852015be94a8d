//! The replay file, which users keep. `docs/formats.md` gives its layout.

use contra_console::EMULATION_REVISION;
use contra_netplay::{Line, Name, SEATS, wire};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: &[u8; 8] = b"CONTRA\x1aR";
const FORMAT_VERSION: u16 = 1;
/// The most frames in one block. An offset into it must fit six bits.
pub(super) const STRETCH: usize = 50;

/// Why a replay can't be played. Each text is for the player.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ReplayError {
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
    #[error("it can't be read ({0})")]
    Unreadable(std::io::ErrorKind),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Header {
    pub(super) emulation_revision: u16,
    pub(super) game: [u8; 16],
    pub(super) title: Line,
    /// In seconds since 1970.
    pub(super) began: u64,
}

/// Their order is part of the format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Block {
    /// A packed state. After a jump the game goes on from it; any other only saves playing up to it.
    State { is_jump: bool, frames_a_second: u8, state: Vec<u8> },
    /// A change is the frame's offset times four plus the pad, and then the buttons. The hash is of the state after.
    Frames { count: u8, changes: Vec<[u8; 2]>, hash: Option<[u8; 8]> },
    /// The host's, for the next frame.
    Command(Vec<u8>),
    /// Who plays from here on.
    Players(Vec<Name>),
}

/// A file, as far as it is whole.
pub(crate) struct Replay {
    pub(super) header: Header,
    /// The first is a state.
    pub(super) blocks: Vec<Block>,
    pub(super) is_truncated: bool,
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

/// The length comes twice, so that damage to it is not taken for the end of the file.
pub(super) fn framed(content: &impl Serialize) -> Vec<u8> {
    let bytes = wire::encode(content);
    let len = bytes.len() as u32;
    [&len.to_le_bytes()[..], &(!len).to_le_bytes(), &bytes, &checksum(&bytes)].concat()
}

/// The first bytes of a file.
pub(super) fn start(header: &Header) -> Vec<u8> {
    [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &framed(header)].concat()
}

impl Block {
    /// Each block of frames starts from pads at rest, so that it needs no earlier one.
    pub(super) fn frames(pads: &[[u8; SEATS]], hash: Option<u64>) -> Self {
        let mut changes = Vec::new();
        for (offset, (now, before)) in (0..).zip(pads.iter().zip([&[0; SEATS]].into_iter().chain(pads))) {
            let changed = (0..SEATS).filter(|&pad| now[pad] != before[pad]);
            changes.extend(changed.map(|pad| [offset << 2 | pad as u8, now[pad]]));
        }
        Self::Frames { count: pads.len() as u8, changes, hash: hash.map(u64::to_le_bytes) }
    }
}

pub(super) fn pads_at(changes: &[[u8; 2]], offset: u8) -> [u8; SEATS] {
    let mut pads = [0; SEATS];
    changes.iter().filter(|[at, _]| at >> 2 <= offset).for_each(|&[at, buttons]| pads[usize::from(at & 3)] = buttons);
    pads
}

/// Gives nothing where the file is cut off.
fn next<T: serde::de::DeserializeOwned>(rest: &mut &[u8]) -> Result<Option<T>, ReplayError> {
    let damaged = |what: &str| ReplayError::Damaged(what.into());
    let Some((&[a, b, c, d, e, f, g, h], after)) = rest.split_first_chunk() else { return Ok(None) };
    let len = u32::from_le_bytes([a, b, c, d]);
    if len != !u32::from_le_bytes([e, f, g, h]) {
        return Err(damaged("a wrong length"));
    }
    let Some((bytes, Some((sum, after)))) =
        after.split_at_checked(len as usize).map(|(bytes, after)| (bytes, after.split_first_chunk()))
    else {
        return Ok(None);
    };
    if *sum != checksum(bytes) {
        return Err(damaged("a wrong checksum"));
    }
    *rest = after;
    wire::decode(bytes).map(Some).map_err(|_| damaged("an unknown block"))
}

/// Reads the header, if the replay is of this game, and moves past it.
pub(super) fn read_header(rest: &mut &[u8], game: [u8; 16]) -> Result<Header, ReplayError> {
    let after = rest.strip_prefix(MAGIC).ok_or(if MAGIC.starts_with(rest) {
        ReplayError::Empty
    } else {
        ReplayError::Foreign
    })?;
    let (version, after) = after.split_first_chunk().ok_or(ReplayError::Empty)?;
    *rest = after;
    match u16::from_le_bytes(*version) {
        FORMAT_VERSION => {}
        0 => return Err(ReplayError::Damaged("its header".into())),
        _ => return Err(ReplayError::Newer),
    }
    match next::<Header>(rest)?.ok_or(ReplayError::Empty)? {
        header if header.game != game => Err(ReplayError::OtherGame(header.title)),
        header if header.emulation_revision > EMULATION_REVISION => Err(ReplayError::Newer),
        header => Ok(header),
    }
}

impl Replay {
    pub(super) fn read(mut rest: &[u8], game: [u8; 16]) -> Result<Self, ReplayError> {
        let (header, mut blocks) = (read_header(&mut rest, game)?, Vec::new());
        loop {
            match next(&mut rest) {
                Ok(Some(block)) => blocks.push(block),
                Ok(None) => break,
                // After a power cut, a file system may give zeros for what it had not written.
                Err(_) if rest.ends_with(&[0; 16]) && next::<Block>(&mut without_last_zeros(rest)) == Ok(None) => break,
                Err(error) => return Err(error),
            }
        }
        let replay = Self { header, blocks, is_truncated: !rest.is_empty() };
        match replay.blocks.first() {
            Some(Block::State { .. }) if replay.frames() > 0 => Ok(replay),
            Some(Block::State { .. }) | None => Err(ReplayError::Empty),
            Some(_) => Err(ReplayError::Damaged("no first state".into())),
        }
    }

    pub(super) fn frames(&self) -> u64 {
        self.blocks
            .iter()
            .map(|block| if let Block::Frames { count, .. } = block { u64::from(*count) } else { 0 })
            .sum()
    }

    pub(super) fn frames_a_second(&self) -> u64 {
        if let Some(Block::State { frames_a_second, .. }) = self.blocks.first() {
            (*frames_a_second).max(1).into()
        } else {
            1
        }
    }
}

fn without_last_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

#[cfg(test)]
mod tests {
    use super::*;

    const GAME: [u8; 16] = [7; 16];
    const PADS: [[u8; SEATS]; 4] = [[1, 0, 0, 9], [1, 2, 0, 9], [0, 2, 0, 0], [0, 2, 0xFF, 0]];

    fn file() -> Vec<u8> {
        let header = Header { emulation_revision: 1, game: GAME, title: "Game".to_owned().into(), began: 1 };
        let state = Block::State { is_jump: true, frames_a_second: 60, state: vec![5; 40] };
        [start(&header), framed(&state), framed(&Block::frames(&PADS, Some(3))).repeat(3)].concat()
    }

    #[test]
    fn pads_come_back_as_they_were_played() {
        let Block::Frames { changes, .. } = Block::frames(&PADS, None) else { unreachable!() };
        assert_eq!([0, 1, 2, 3].map(|offset| pads_at(&changes, offset)), PADS);
    }

    #[test]
    fn a_file_cut_anywhere_reads_as_far_as_it_is_whole() {
        let (file, block) = (file(), framed(&Block::frames(&PADS, Some(3))).len());
        for len in 0..=file.len() {
            let whole = 3usize.saturating_sub((file.len() - len).div_ceil(block)) as u64;
            let expected = if whole == 0 { Err(ReplayError::Empty) } else { Ok(4 * whole) };
            assert_eq!(Replay::read(&file[..len], GAME).map(|replay| replay.frames()), expected, "{len}");
            let zeroed = Replay::read(&[&file[..len], &[0; 100]].concat(), GAME).map(|replay| replay.frames());
            assert!(whole == 0 || zeroed == expected, "{len}: {zeroed:?}");
        }
    }

    #[test]
    fn a_change_to_any_byte_is_refused() {
        for at in 0..file().len() {
            let mut file = file();
            file[at] ^= 0x10;
            assert!(Replay::read(&file, GAME).is_err_and(|error| error != ReplayError::Empty), "{at}");
        }
        assert_eq!(Replay::read(&file(), [8; 16]).err(), Some(ReplayError::OtherGame("Game".to_owned().into())));
    }
}

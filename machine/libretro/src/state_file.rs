//! A [`State`] as bytes. `docs/formats.md` describes them.

use std::{borrow::Cow, sync::Arc};

use contra_machine::{Buttons, SaveOwner, StateError};
use contra_netplay::wire::{self, MAX_STATE_LEN};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::{
    frontend::Pads,
    state::{Fidelity, INEXACT_INTERVAL, Plan, Position, RollingHash, Settings, Snapshot, State},
};

const MAGIC: &[u8; 8] = b"CONTRA\x1aL";
const VERSION: u8 = 1;
/// The most that a header may take: room for the journal, the options and the cheats.
pub(crate) const MAX_HEADER_LEN: usize = 128 << 10;
/// The magic, the version, the checksum and the lengths of the header and the three parts.
const FRAMING_LEN: usize = MAGIC.len() + 1 + 8 + 4 * 4;
/// A longer part is packed with LZ4, since deflating it would stop the game for a second.
const MAX_DEFLATED_LEN: usize = 2 << 20;

/// The length of a file that has room for a state with a snapshot and a battery of these lengths.
pub(crate) fn max_len(snapshot_len: usize, battery_len: usize) -> usize {
    FRAMING_LEN + MAX_HEADER_LEN + snapshot_len + 2 * battery_len
}

/// What a state must be of to be loaded.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub(crate) core: String,
    pub(crate) game: [u8; 16],
}

#[derive(Serialize, Deserialize)]
struct Header {
    origin: Origin,
    is_borrowed: bool,
    settings: Settings,
    remembered: Buttons,
    journal: Vec<Pads>,
    rolling_hash: RollingHash,
    memory_hash: u64,
    /// The lengths of the parts once they are unpacked. A part that is stored at its length is not packed.
    part_lens: [u32; 3],
}

/// The file in pieces, which are to be put end to end.
fn pieces<'a>(state: &'a State, origin: &Origin, owner: SaveOwner, packs: bool) -> Vec<Cow<'a, [u8]>> {
    let Position { snapshot, journal } = &state.position;
    let parts = [&snapshot.bytes[..], &snapshot.battery, &state.later_battery];
    let header = wire::encode(&Header {
        origin: origin.clone(),
        is_borrowed: owner == SaveOwner::AnotherPlayer,
        settings: Settings::clone(&state.settings),
        remembered: snapshot.remembered,
        journal: journal.clone(),
        rolling_hash: state.rolling_hash,
        memory_hash: state.memory_hash,
        part_lens: parts.map(|part| part.len() as u32),
    });
    let mut body = vec![Cow::Owned(header)];
    body.extend(parts.map(|part| if packs { pack_part(part) } else { Cow::Borrowed(part) }));
    let mut framing = [&MAGIC[..], &[VERSION], &checksum(&body).to_le_bytes()].concat();
    framing.extend(body.iter().flat_map(|piece| (piece.len() as u32).to_le_bytes()));
    body.insert(0, framing.into());
    body
}

fn checksum(body: &[impl AsRef<[u8]>]) -> u64 {
    let mut hasher = Xxh3::new();
    for piece in body {
        hasher.update(piece.as_ref());
    }
    hasher.digest()
}

fn pack_part(part: &[u8]) -> Cow<'_, [u8]> {
    let packed = if part.len() <= MAX_DEFLATED_LEN {
        miniz_oxide::deflate::compress_to_vec(part, 1)
    } else {
        lz4_flex::compress(part)
    };
    if packed.len() < part.len() { packed.into() } else { part.into() }
}

fn unpack_part(stored: &[u8], len: usize) -> Result<Vec<u8>, StateError> {
    let part = if stored.len() == len {
        Some(stored.to_vec())
    } else if len <= MAX_DEFLATED_LEN {
        miniz_oxide::inflate::decompress_to_vec_with_limit(stored, len).ok()
    } else {
        lz4_flex::decompress(stored, len).ok()
    };
    part.filter(|part| part.len() == len).ok_or(StateError::Damaged("its packing"))
}

pub(crate) fn write(state: &State, origin: &Origin, owner: SaveOwner, mut file: &mut [u8]) -> Result<(), StateError> {
    for piece in pieces(state, origin, owner, false) {
        file.split_off_mut(..piece.len()).ok_or(StateError::NoRoom)?.copy_from_slice(&piece);
    }
    file.fill(0);
    Ok(())
}

pub(crate) fn pack(state: &State, origin: &Origin) -> Vec<u8> {
    pieces(state, origin, SaveOwner::AnotherPlayer, true).concat()
}

/// Whether Contra Link wrote it, rather than a core that was used directly.
pub(crate) fn is_contras(file: &[u8]) -> bool {
    file.starts_with(MAGIC)
}

/// Nothing is unpacked until `is_snapshot_len` has accepted the snapshot's length.
pub(crate) fn read(
    file: &[u8],
    origin: &Origin,
    is_snapshot_len: impl Fn(usize) -> bool,
) -> Result<(State, SaveOwner), StateError> {
    let [header, snapshot, battery, later_battery] = split(file)?;
    let limit = bincode::config::standard().with_limit::<MAX_HEADER_LEN>();
    let (header, _): (Header, _) =
        bincode::serde::decode_from_slice(header, limit).map_err(|_| StateError::Damaged("its header"))?;
    let [snapshot_len, battery_len, later_battery_len] = header.part_lens.map(|len| len as usize);
    if header.origin.game != origin.game {
        return Err(StateError::OtherGame);
    } else if header.origin.core != origin.core {
        return Err(StateError::OtherCore(Box::new(header.origin.core.into())));
    } else if !is_snapshot_len(snapshot_len) || battery_len.max(later_battery_len) > MAX_STATE_LEN {
        return Err(StateError::WrongSize);
    }
    let Plan { fidelity, interval } = header.settings.plan;
    let least_interval =
        if fidelity == Fidelity::Exact { Plan::least_interval(snapshot_len) } else { INEXACT_INTERVAL };
    if !(least_interval..=INEXACT_INTERVAL).contains(&interval) || header.journal.len() > interval.into() {
        return Err(StateError::Damaged("its journal"));
    }
    let snapshot = Snapshot {
        bytes: unpack_part(snapshot, snapshot_len)?,
        battery: unpack_part(battery, battery_len)?,
        remembered: header.remembered,
    };
    let state = State {
        position: Position { snapshot: Arc::new(snapshot), journal: header.journal },
        settings: Arc::new(header.settings),
        later_battery: unpack_part(later_battery, later_battery_len)?,
        rolling_hash: header.rolling_hash,
        memory_hash: header.memory_hash,
    };
    Ok((state, if header.is_borrowed { SaveOwner::AnotherPlayer } else { SaveOwner::ThisPlayer }))
}

/// The header and the three parts, as they are stored.
fn split(file: &[u8]) -> Result<[&[u8]; 4], StateError> {
    let rest = file.strip_prefix(MAGIC).ok_or(StateError::Foreign)?;
    let (&version, rest) = rest.split_first().ok_or(StateError::Truncated)?;
    if version > VERSION {
        return Err(StateError::Newer);
    }
    let (expected, rest) = rest.split_first_chunk().ok_or(StateError::Truncated)?;
    let (lens, mut rest) = rest.split_first_chunk::<16>().ok_or(StateError::Truncated)?;
    let mut body = [&[][..]; 4];
    for (piece, len) in body.iter_mut().zip(lens.as_chunks().0) {
        *piece = rest.split_off(..u32::from_le_bytes(*len) as usize).ok_or(StateError::Truncated)?;
    }
    if checksum(&body) == u64::from_le_bytes(*expected) { Ok(body) } else { Err(StateError::Damaged("its checksum")) }
}

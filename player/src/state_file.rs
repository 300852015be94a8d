//! A state file that has a second game in it.
//!
//! The machine's own file comes first, padded as usual. After it come the second game as a packed state, that state's
//! length in 4 bytes, its match's id in 8, and [`MAGIC`].

use contra_machine::StateError;
use contra_netplay::wire::MatchId;

const MAGIC: &[u8; 8] = b"CONTRA\x1aM";

/// A match's game, or a borrowed one, that was on screen when the player's own was saved.
pub(crate) struct Attachment<'a> {
    pub(crate) id: MatchId,
    pub(crate) packed_state: &'a [u8],
}

impl<'a> Attachment<'a> {
    /// Writes it at the end of `file`. Returns the part before it, or nothing if it doesn't fit.
    pub(crate) fn write<'file>(&self, file: &'file mut [u8]) -> Option<&'file mut [u8]> {
        let len = u32::try_from(self.packed_state.len()).ok()?;
        let bytes = [self.packed_state, &len.to_le_bytes(), &self.id.0.to_le_bytes(), MAGIC].concat();
        let (before, end) = file.split_at_mut(file.len().checked_sub(bytes.len())?);
        end.copy_from_slice(&bytes);
        Some(before)
    }

    /// Splits a state file into the machine's own, and any attachment. A frontend may have added zeros to it.
    pub(crate) fn split_off(file: &'a [u8]) -> Result<(&'a [u8], Option<Self>), StateError> {
        let unpadded_len = file.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let Some(rest) = file[..unpadded_len].strip_suffix(MAGIC) else { return Ok((file, None)) };
        let split = || {
            let (rest, id) = rest.split_last_chunk()?;
            let (rest, len) = rest.split_last_chunk()?;
            let (own, packed_state) = rest.split_at(rest.len().checked_sub(u32::from_le_bytes(*len) as usize)?);
            Some((own, Some(Self { id: MatchId(u64::from_le_bytes(*id)), packed_state })))
        };
        split().ok_or(StateError::Damaged("the match's game"))
    }
}

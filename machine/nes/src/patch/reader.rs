//! Takes a patch's fields one by one, and says what is wrong with it.

/// A longer patch is refused.
pub const MAX_PATCH_LEN: usize = 16 << 20;

/// Why a patch can't be used. Each text is for the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum PatchError {
    #[error("it is empty. Copy or unpack it again")]
    Empty,
    #[error("it is too large, at over 16 MiB")]
    TooLarge,
    #[error("it is not an IPS, BPS or UPS patch. If it is an archive, unpack it")]
    UnknownFormat,
    #[error("it is damaged or truncated. Copy or unpack it again")]
    Damaged,
    #[error("it would write too much, at over 64 MiB")]
    WritesTooMuch,
    #[error("it is for another revision of the game, whose CRC32 is {expected:08X}. Yours is {found:08X}")]
    OtherRevision { expected: u32, found: u32 },
    #[error("it leaves no NES game that can be played. It may be for another game")]
    LeavesNoGame,
}

/// The part of a patch that has not been read yet.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub(super) &'a [u8]);

impl<'a> Reader<'a> {
    pub(super) fn bytes(&mut self, len: usize) -> Result<&'a [u8], PatchError> {
        self.0.split_off(..len).ok_or(PatchError::Damaged)
    }

    pub(super) fn byte(&mut self) -> Result<u8, PatchError> {
        Ok(self.bytes(1)?[0])
    }

    /// IPS's numbers.
    pub(super) fn big_endian(&mut self, len: usize) -> Result<usize, PatchError> {
        Ok(self.bytes(len)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// BPS's and UPS's numbers have seven bits in each byte, lowest first, and the top bit set in the last. Each byte after
    /// the first counts from 1, so that a number has only one spelling.
    pub(super) fn number(&mut self) -> Result<usize, PatchError> {
        let mut number = 0u64;
        for place in 0..8 {
            let byte = self.byte()?;
            number += (u64::from(byte & 0x7F) + u64::from(place > 0)) << (7 * place);
            if byte & 0x80 != 0 {
                return number.try_into().map_err(|_| PatchError::WritesTooMuch);
            }
        }
        Err(PatchError::Damaged)
    }
}

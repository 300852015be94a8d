//! IPS: a list of offsets, each with the bytes to put there. It has no checksum.

use super::reader::{PatchError, Reader};
use crate::cartridge::Cartridge;

pub(super) const MAGIC: &[u8] = b"PATCH";
const END: &[u8] = b"EOF";

pub(super) fn apply(patch: &[u8], source: &[u8]) -> Result<Vec<u8>, PatchError> {
    let mut records = Reader(patch);
    records.bytes(MAGIC.len())?;
    let mut target = source.to_vec();
    // Eight bytes of a patch can fill 64 KiB, over and over.
    let mut bytes_left_to_write = Cartridge::MAX_FILE_LEN;
    while !records.0.starts_with(END) {
        let offset = records.big_endian(3)?;
        let (len, repeated_byte) = match records.big_endian(2)? {
            0 => (records.big_endian(2)?, Some(records.byte()?)),
            len => (len, None),
        };
        bytes_left_to_write = bytes_left_to_write.checked_sub(len).ok_or(PatchError::WritesTooMuch)?;
        target.resize(target.len().max(offset + len), 0);
        match repeated_byte {
            Some(byte) => target[offset..][..len].fill(byte),
            None => target[offset..][..len].copy_from_slice(records.bytes(len)?),
        }
    }
    // Three more bytes give the length to cut the file to. Anything else there is padding, or some tool's note.
    records.bytes(END.len())?;
    if records.0.len() == 3 {
        target.truncate(records.big_endian(3)?);
    }
    Ok(target)
}

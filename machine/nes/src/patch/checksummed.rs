//! BPS and UPS. Each gives the length and checksum of the file that it is for, its *source*, and of the one that it makes,
//! its *target*.

use super::reader::{PatchError, Reader};
use crate::cartridge::Cartridge;

const MAGIC_LEN: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct FileCheck {
    pub(super) len: usize,
    pub(super) crc: u32,
}

impl FileCheck {
    pub(super) fn matches(self, file: &[u8]) -> bool {
        file.len() == self.len && crc32fast::hash(file) == self.crc
    }
}

/// Makes the target, given the changes, the source and the target's length.
type Format = fn(Reader<'_>, &[u8], usize) -> Result<Vec<u8>, PatchError>;

/// A BPS or UPS patch whose own checksum is right.
pub(super) struct Checksummed<'a> {
    format: Format,
    changes: Reader<'a>,
    pub(super) source: FileCheck,
    pub(super) target: FileCheck,
}

impl<'a> Checksummed<'a> {
    pub(super) fn parse(patch: &'a [u8]) -> Result<Self, PatchError> {
        let format: Format = match patch.first_chunk() {
            Some(b"BPS1") => apply_bps,
            Some(b"UPS1") => apply_ups,
            _ => return Err(PatchError::UnknownFormat),
        };
        let split_crc = |bytes: &'a [u8]| {
            bytes.split_last_chunk().map(|(rest, crc)| (rest, u32::from_le_bytes(*crc))).ok_or(PatchError::Damaged)
        };
        let (checked, own_crc) = split_crc(patch)?;
        if crc32fast::hash(checked) != own_crc {
            return Err(PatchError::Damaged);
        }
        let (rest, target_crc) = split_crc(checked)?;
        let (rest, source_crc) = split_crc(rest)?;
        let mut changes = Reader(rest);
        changes.bytes(MAGIC_LEN)?;
        let source = FileCheck { len: changes.number()?, crc: source_crc };
        let target = FileCheck { len: changes.number()?, crc: target_crc };
        if target.len > Cartridge::MAX_FILE_LEN {
            return Err(PatchError::WritesTooMuch);
        }
        Ok(Self { format, changes, source, target })
    }

    pub(super) fn apply(&self, source: &[u8]) -> Result<Vec<u8>, PatchError> {
        let target = (self.format)(self.changes, source, self.target.len)?;
        if self.target.matches(&target) { Ok(target) } else { Err(PatchError::Damaged) }
    }
}

/// Builds the target from its start, out of runs of the source, of the patch, and of the target so far.
fn apply_bps(mut changes: Reader<'_>, source: &[u8], target_len: usize) -> Result<Vec<u8>, PatchError> {
    const SOURCE_IN_PLACE: usize = 0;
    const NEW_BYTES: usize = 1;
    const SOURCE_ELSEWHERE: usize = 2;

    let description_len = changes.number()?;
    changes.bytes(description_len)?;
    let run_of_source = |from: usize, len: usize| source.get(from..)?.get(..len);
    let mut target = Vec::with_capacity(target_len);
    // Where the last run that was copied from each one ended.
    let (mut in_source, mut in_target) = (0, 0);
    while !changes.0.is_empty() {
        let action = changes.number()?;
        let len = (action >> 2) + 1;
        if len > target_len - target.len() {
            return Err(PatchError::Damaged);
        }
        match action & 3 {
            SOURCE_IN_PLACE => target.extend_from_slice(run_of_source(target.len(), len).ok_or(PatchError::Damaged)?),
            NEW_BYTES => target.extend_from_slice(changes.bytes(len)?),
            SOURCE_ELSEWHERE => {
                in_source = moved(in_source, changes.number()?)?;
                target.extend_from_slice(run_of_source(in_source, len).ok_or(PatchError::Damaged)?);
                in_source += len;
            }
            _ => {
                in_target = moved(in_target, changes.number()?)?;
                // The run may reach into the bytes that it adds, and so repeat them.
                for _ in 0..len {
                    target.push(*target.get(in_target).ok_or(PatchError::Damaged)?);
                    in_target += 1;
                }
            }
        }
    }
    Ok(target)
}

/// The lowest bit of `step` is its sign.
fn moved(offset: usize, step: usize) -> Result<usize, PatchError> {
    if step & 1 == 0 { offset.checked_add(step >> 1) } else { offset.checked_sub(step >> 1) }.ok_or(PatchError::Damaged)
}

/// Each change skips some bytes, and then has bytes to XOR with the source's, up to and including a zero.
fn apply_ups(mut changes: Reader<'_>, source: &[u8], target_len: usize) -> Result<Vec<u8>, PatchError> {
    let mut target = source.to_vec();
    target.resize(target_len, 0);
    let mut offset = 0usize;
    while !changes.0.is_empty() {
        offset = offset.saturating_add(changes.number()?);
        let len = 1 + changes.0.iter().position(|&byte| byte == 0).ok_or(PatchError::Damaged)?;
        // A patch that shortens the file also has changes past the target's end, so that it can be undone.
        for (byte, difference) in target.iter_mut().skip(offset).zip(changes.bytes(len)?) {
            *byte ^= difference;
        }
        offset = offset.saturating_add(len);
    }
    Ok(target)
}

//! How a block's bytes are set apart from the next one's, so that damage is noticed and can be read past.

use xxhash_rust::xxh3::xxh3_64;

/// The length, and the length with every bit flipped, so that damage to it is not taken for the end of the file.
const LENGTHS_LEN: usize = 8;

/// Why no whole block starts at some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    /// The file ends before the block does.
    CutOff,
    WrongLength,
    /// With the length of the content that was summed.
    WrongChecksum(usize),
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

/// Adds a block, whose content is whatever `write_content` adds to `file`.
pub(super) fn add_block(file: &mut Vec<u8>, write_content: impl FnOnce(&mut Vec<u8>)) {
    let start = file.len();
    file.extend_from_slice(&[0; LENGTHS_LEN]);
    write_content(file);
    let (lengths, content) = file[start..].split_at_mut(LENGTHS_LEN);
    let len = content.len() as u32;
    lengths.copy_from_slice([len.to_le_bytes(), (!len).to_le_bytes()].as_flattened());
    let checksum = checksum(content);
    file.extend_from_slice(&checksum);
}

/// The content of the block that `bytes` starts with, and what follows that block.
pub(super) fn split_block(bytes: &[u8]) -> Result<(&[u8], &[u8]), Flaw> {
    let (len, rest) = bytes.split_first_chunk().ok_or(Flaw::CutOff)?;
    let (flipped_len, rest) = rest.split_first_chunk().ok_or(Flaw::CutOff)?;
    let len = u32::from_le_bytes(*len);
    if len != !u32::from_le_bytes(*flipped_len) {
        return Err(Flaw::WrongLength);
    }
    let (content, rest) = rest.split_at_checked(len as usize).ok_or(Flaw::CutOff)?;
    let (stored_checksum, rest) = rest.split_first_chunk().ok_or(Flaw::CutOff)?;
    if *stored_checksum == checksum(content) { Ok((content, rest)) } else { Err(Flaw::WrongChecksum(content.len())) }
}

/// What comes next in a file.
pub(super) enum Piece<'a> {
    /// A whole block's content.
    Block(&'a [u8]),
    /// This many bytes that are no whole block, up to the next that is or to the end of the file.
    Damage(usize),
    /// The file ends inside a block, as after a crash.
    CutOff,
}

/// Goes through a file's blocks.
pub(super) struct Pieces<'a> {
    rest: &'a [u8],
    /// How many more bytes may be summed in vain, so that a file made of false starts is still read quickly.
    patience: usize,
}

impl<'a> Pieces<'a> {
    pub(super) fn new(blocks: &'a [u8]) -> Self {
        Self { rest: blocks, patience: blocks.len().saturating_mul(4) }
    }

    /// How far ahead the next whole block starts. Damage may have added or removed bytes, so every place is tried.
    fn find_whole_block(&mut self) -> Option<usize> {
        for at in 0..self.rest.len() {
            match split_block(&self.rest[at..]) {
                Ok(_) => return Some(at),
                Err(Flaw::WrongChecksum(len)) => self.patience = self.patience.checked_sub(len)?,
                Err(Flaw::CutOff | Flaw::WrongLength) => {}
            }
        }
        None
    }
}

impl<'a> Iterator for Pieces<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        if self.rest.is_empty() {
            return None;
        }
        if let Ok((content, rest)) = split_block(self.rest) {
            self.rest = rest;
            return Some(Piece::Block(content));
        }
        let next_block = self.find_whole_block();
        let (flawed, rest) = self.rest.split_at(next_block.unwrap_or(self.rest.len()));
        self.rest = rest;
        Some(if rest.is_empty() && is_cut_off(flawed) { Piece::CutOff } else { Piece::Damage(flawed.len()) })
    }
}

/// After a power cut, a file system may give zeros for what it had not yet written.
fn is_cut_off(end: &[u8]) -> bool {
    let zeros = end.iter().rev().take_while(|&&byte| byte == 0).count();
    let written = if zeros >= 16 { &end[..end.len() - zeros] } else { end };
    split_block(written) == Err(Flaw::CutOff)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_gives_up_in_a_file_of_false_starts() {
        const CLAIMED_LEN: u32 = 4000;
        let mut file = [CLAIMED_LEN.to_le_bytes(), (!CLAIMED_LEN).to_le_bytes()].concat().repeat(1000);
        add_block(&mut file, |content| content.push(1));
        assert!(matches!(Vec::from_iter(Pieces::new(&file))[..], [Piece::Damage(len)] if len == file.len()));
    }
}

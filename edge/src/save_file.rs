//! Reads a battery save's file, plain or as RetroArch compresses it, and says what is wrong with it.

/// No cartridge's save is larger, so a larger file is something else.
pub const MAX_SAVE_LEN: usize = 1 << 20;

/// With **SaveRAM Compression** on, RetroArch starts a save with this, a version and a `#`.
const RZIP_MAGIC: &[u8] = b"#RZIPv";
/// Version 1, whose chunks are zlib streams.
const RZIP_WITH_ZLIB: &[u8] = b"#RZIPv\x01#";

/// What is wrong with a save. Each text is for the player, and follows the file's name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SaveError {
    #[error("can't be read: {0}")]
    Unreadable(String),
    #[error("is empty")]
    Empty,
    #[error("is too large for a save, at over 1 MiB")]
    TooLarge,
    #[error("is truncated or another game's, with {len} of {expected} bytes")]
    TooShort { len: usize, expected: usize },
    #[error("is not this game's whole flash chip, with {len} of {expected} bytes")]
    NotWholeFlash { len: usize, expected: usize },
    #[error("is compressed, and damaged")]
    DamagedCompression,
    #[error("is compressed in a way that Contra doesn't know")]
    UnknownCompression,
}

/// What is in a save's file. It is never empty.
pub fn unpack_save(file: Vec<u8>) -> Result<Vec<u8>, SaveError> {
    if file.len() > MAX_SAVE_LEN {
        return Err(SaveError::TooLarge);
    }
    let save = unpack_rzip(file, MAX_SAVE_LEN)?;
    if save.is_empty() { Err(SaveError::Empty) } else { Ok(save) }
}

/// What is in any file that RetroArch may have compressed. One that claims to unpack to over `max_len` bytes is damaged.
pub fn unpack_rzip(file: Vec<u8>, max_len: usize) -> Result<Vec<u8>, SaveError> {
    match file.strip_prefix(RZIP_WITH_ZLIB) {
        Some(packed) => unpack(packed, max_len).ok_or(SaveError::DamagedCompression),
        None if file.starts_with(RZIP_MAGIC) => Err(SaveError::UnknownCompression),
        None => Ok(file),
    }
}

/// `packed` has the chunks' unpacked length in 4 bytes, the whole length in 8, and then each chunk behind its own in 4.
fn unpack(packed: &[u8], max_len: usize) -> Option<Vec<u8>> {
    let (len, mut chunks) = packed.get(4..)?.split_first_chunk()?;
    let len = usize::try_from(u64::from_le_bytes(*len)).ok().filter(|&len| len <= max_len)?;
    let mut save = Vec::new();
    while save.len() < len {
        let (chunk_len, rest) = chunks.split_first_chunk()?;
        let (chunk, rest) = rest.split_at_checked(u32::from_le_bytes(*chunk_len) as usize)?;
        save.extend(miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(chunk, len - save.len()).ok()?);
        chunks = rest;
    }
    Some(save)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compressed_save_is_unpacked_chunk_by_chunk_and_never_in_part() {
        let save: Vec<u8> = (0..5000).map(|at| (at % 251) as u8).collect();
        let mut packed = [&2048u32.to_le_bytes()[..], &5000u64.to_le_bytes()].concat();
        for chunk in save.chunks(2048).map(|chunk| miniz_oxide::deflate::compress_to_vec_zlib(chunk, 6)) {
            packed.extend((chunk.len() as u32).to_le_bytes());
            packed.extend(chunk);
        }
        assert_eq!(unpack(&packed, MAX_SAVE_LEN), Some(save));
        for len in 0..packed.len() {
            assert_eq!(unpack(&packed[..len], MAX_SAVE_LEN), None, "cut to {len} bytes");
        }
        packed[4..12].copy_from_slice(&u64::MAX.to_le_bytes());
        assert_eq!(unpack(&packed, MAX_SAVE_LEN), None);
    }
}

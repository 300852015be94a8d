//! RZIP, in which RetroArch writes saves and playlists if their **Compression** settings are on. It reads plain ones
//! either way, so Contra writes none.

use std::io::Read;

use flate2::bufread::ZlibDecoder;

/// A version and a `#` follow.
const MAGIC: &[u8] = b"#RZIPv";
/// Version 1, whose chunks are zlib streams.
const MAGIC_WITH_ZLIB: &[u8] = b"#RZIPv\x01#";

/// Why a file can't be unpacked. Each text is for the player, and follows the file's name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum RzipError {
    #[error("is compressed, and damaged")]
    Damaged,
    #[error("is compressed in a way that Contra doesn't know")]
    UnknownVersion,
}

/// What a file holds, whether or not it is compressed. One that claims to unpack to over `max_len` bytes is damaged.
pub fn unpack(file: Vec<u8>, max_len: usize) -> Result<Vec<u8>, RzipError> {
    match file.strip_prefix(MAGIC_WITH_ZLIB) {
        Some(packed) => unpack_chunks(packed, max_len).ok_or(RzipError::Damaged),
        None if file.starts_with(MAGIC) => Err(RzipError::UnknownVersion),
        None => Ok(file),
    }
}

/// `packed` has the chunks' unpacked length in 4 bytes, the whole length in 8, and then each chunk behind its own in 4.
fn unpack_chunks(packed: &[u8], max_len: usize) -> Option<Vec<u8>> {
    let (len, mut chunks) = packed.get(4..)?.split_first_chunk()?;
    let len = usize::try_from(u64::from_le_bytes(*len)).ok().filter(|&len| len <= max_len)?;
    let mut content = Vec::new();
    while content.len() < len {
        let (chunk_len, rest) = chunks.split_first_chunk()?;
        let (chunk, rest) = rest.split_at_checked(u32::from_le_bytes(*chunk_len) as usize)?;
        let one_too_many = (len - content.len()) as u64 + 1;
        ZlibDecoder::new(chunk).take(one_too_many).read_to_end(&mut content).ok()?;
        chunks = rest;
    }
    (content.len() == len).then_some(content)
}

//! IPS, BPS and UPS patches, which turn a game into a translation or a hack. The edge finds and reads the files.
//!
//! A frontend may have applied them already, and doesn't say. So a game that has its patches comes out as it went in.

mod checksummed;
mod ips;
mod reader;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use self::checksummed::Checksummed;
pub use self::reader::{MAX_PATCH_LEN, PatchError};
use crate::{cartridge::Cartridge, header};

/// A game's file after its patches.
pub struct Patched<'a> {
    /// With every patch before the one that failed.
    pub file: Cow<'a, [u8]>,
    /// The first patch that can't be used, by its place in the list. Those after it build on it, and are left out too.
    pub failure: Option<(usize, PatchError)>,
}

/// Applies `patches` to a `.nes` file in order. Each one's format is told by its content.
pub fn apply_patches<'a>(game: &'a [u8], patches: &[impl AsRef<[u8]>]) -> Patched<'a> {
    let mut file = Cow::from(game);
    for (at, patch) in patches.iter().enumerate() {
        match apply(patch.as_ref(), &file) {
            Ok(patched) => file = patched.into(),
            // The checksum is for an earlier step than the one that the game has reached.
            Err(PatchError::OtherRevision { .. }) if patches[at..].iter().any(|later| is_in(later.as_ref(), game)) => {
                file = game.into();
            }
            Err(why) => return Patched { file, failure: Some((at, why)) },
        }
    }
    Patched { file, failure: None }
}

fn apply(patch: &[u8], game: &[u8]) -> Result<Vec<u8>, PatchError> {
    let patched = match patch {
        [] => return Err(PatchError::Empty),
        _ if patch.len() > MAX_PATCH_LEN => return Err(PatchError::TooLarge),
        // It sets bytes to fixed values, so a second time changes nothing.
        _ if patch.starts_with(ips::MAGIC) => ips::apply(patch, game)?,
        _ => apply_checksummed(&Checksummed::parse(patch)?, game)?,
    };
    if Cartridge::parse(&patched, "").is_ok() { Ok(patched) } else { Err(PatchError::LeavesNoGame) }
}

/// Whether `game` is what the patch makes.
fn is_in(patch: &[u8], game: &[u8]) -> bool {
    if patch.starts_with(ips::MAGIC) {
        return ips::apply(patch, game).is_ok_and(|patched| patched == game);
    }
    Checksummed::parse(patch).is_ok_and(|patch| patch.target.matches(game))
}

/// The checksum covers the whole file, and copies of one game differ in their headers and in what follows the ROM. So the
/// game is also tried as the patch's author may have had it.
fn apply_checksummed(patch: &Checksummed<'_>, game: &[u8]) -> Result<Vec<u8>, PatchError> {
    if patch.target.matches(game) {
        return Ok(game.to_vec());
    }
    let other_revision = || PatchError::OtherRevision { expected: patch.source.crc, found: crc32fast::hash(game) };
    let (own_header, rom) = game.split_first_chunk::<{ header::LEN }>().ok_or_else(other_revision)?;
    let mut plain_header = [0; header::LEN];
    plain_header[..7].copy_from_slice(&own_header[..7]);
    let mut plain_header_with_whole_mapper = plain_header;
    plain_header_with_whole_mapper[7] = own_header[7] & 0xF0;

    for header in [&own_header[..], &plain_header_with_whole_mapper, &plain_header, &[]] {
        let Some(rom) = patch.source.len.checked_sub(header.len()).and_then(|len| rom.get(..len)) else { continue };
        let source = [header, rom].concat();
        if patch.source.matches(&source) {
            let target = patch.apply(&source)?;
            let needs_header = header.is_empty() && !target.starts_with(&own_header[..4]);
            return Ok(if needs_header { [own_header, &target[..]].concat() } else { target });
        }
    }
    Err(other_revision())
}

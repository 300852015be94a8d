//! Text as editors save it.

/// The most bytes in any text file that Contra reads: its settings, an invite, and the player's own files.
pub const MAX_TEXT_LEN: u64 = 1 << 20;

/// UTF-8, or whatever a byte order mark says.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

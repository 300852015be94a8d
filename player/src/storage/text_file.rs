//! Text as editors save it.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// UTF-8 or UTF-16, with or without a byte order mark.
pub fn decode_text(bytes: &[u8]) -> String {
    let encoding = match bytes {
        [0, 1..=255, ..] => UTF_16BE,
        [1..=255, 0, ..] => UTF_16LE,
        _ => UTF_8,
    };
    encoding.decode(bytes).0.into_owned()
}

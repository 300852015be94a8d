//! The code that a host reads to a friend.

use std::{fmt, str::FromStr};

const LEN: usize = 8;
const SYMBOLS: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// Eight symbols of Crockford's base 32, shown as `K7QM-2XWD`. It is the room's only secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RoomCode(pub(crate) [u8; LEN]);

/// Text that is not a whole code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CodeError {
    /// No symbol at all.
    #[error("the code is blank")]
    Blank,
    /// This many symbols, which is not eight.
    #[error("the code has {0} of its 8 symbols")]
    Incomplete(usize),
    /// A character that no code has.
    #[error("a code never has {0:?} in it")]
    Symbol(char),
}

impl RoomCode {
    /// How many symbols a code has.
    pub const LEN: usize = LEN;
    /// Every symbol, in order.
    pub const SYMBOLS: &[u8; 32] = SYMBOLS;

    /// The symbol that a character stands for: in either case, and with O for 0 and I or L for 1.
    pub fn symbol(character: char) -> Option<char> {
        match character.to_ascii_uppercase() {
            'O' => Some('0'),
            'I' | 'L' => Some('1'),
            upper => SYMBOLS.iter().map(|&symbol| char::from(symbol)).find(|&symbol| symbol == upper),
        }
    }

    /// A new code. The bytes must come from a secure random source, or the code can be guessed.
    pub fn from_random_bytes(bytes: [u8; LEN]) -> Self {
        Self(bytes.map(|byte| SYMBOLS[usize::from(byte) % SYMBOLS.len()]))
    }
}

impl FromStr for RoomCode {
    type Err = CodeError;

    fn from_str(text: &str) -> Result<Self, CodeError> {
        let mut symbols = Vec::new();
        for character in text.chars().filter(|character| !matches!(character, '-' | ' ')) {
            symbols.push(Self::symbol(character).ok_or(CodeError::Symbol(character))? as u8);
        }
        match symbols.len() {
            0 => Err(CodeError::Blank),
            len => symbols.try_into().map(Self).map_err(|_| CodeError::Incomplete(len)),
        }
    }
}

/// A code lets anyone into its room, so it stays out of debugging output.
impl fmt::Debug for RoomCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("RoomCode")
    }
}

impl fmt::Display for RoomCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, second) = self.0.split_at(LEN / 2);
        write!(f, "{}-{}", first.escape_ascii(), second.escape_ascii())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_understood_however_it_was_heard() {
        let read = |text: &str| text.parse::<RoomCode>().map(|code| code.to_string());
        assert_eq!(read("k7qm 2oil").as_deref(), Ok("K7QM-2011"));
        assert_eq!(read("--------"), Err(CodeError::Blank));
        assert_eq!(read("K7Q--2--"), Err(CodeError::Incomplete(4)));
        assert_eq!(read("K7QM2XWU"), Err(CodeError::Symbol('U')));
    }
}

//! The code that a host reads to a friend.

use std::{fmt, str::FromStr};

const LEN: usize = 8;
const SYMBOLS: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
/// Word processors and phones put the others in place of the first.
const DASHES: &str = "-\u{2010}\u{2011}\u{2013}\u{2014}";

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

    /// Takes a code alone, or one in a sentence such as "Room K7QM-2XWD is open".
    fn from_str(text: &str) -> Result<Self, CodeError> {
        Self::from_symbols(text).or_else(|error| Self::find_in(text).ok_or(error))
    }
}

impl RoomCode {
    /// The code in a sentence: whatever follows the word "room" or "code", or else a word in capitals with a dash in its
    /// middle. Many ordinary words are made of a code's symbols, so no other counts.
    pub(crate) fn find_in(text: &str) -> Option<Self> {
        let is_in_word = |character: char| character.is_alphanumeric() || DASHES.contains(character);
        let words = Vec::from_iter(text.split(|character| !is_in_word(character)).filter(|word| !word.is_empty()));
        let is_label = |word: &str| ["room", "code"].iter().any(|label| word.eq_ignore_ascii_case(label));
        let has_usual_form = |word: &&&str| {
            word.chars().nth(LEN / 2).is_some_and(|middle| DASHES.contains(middle)) && **word == word.to_uppercase()
        };
        let after_labels = (1..words.len()).filter(|&at| is_label(words[at - 1])).map(|at| &words[at..]);
        let halves = |words: &[&str]| Some(words.get(..2).filter(|halves| halves[0].len() == LEN / 2)?.concat());
        let labelled = after_labels.flat_map(|words| [Some(words[0].to_owned()), halves(words)]).flatten();
        let mut candidates = words.iter().filter(has_usual_form).map(|&word| word.to_owned()).chain(labelled);
        candidates.find_map(|candidate| Self::from_symbols(&candidate).ok())
    }

    fn from_symbols(text: &str) -> Result<Self, CodeError> {
        let mut symbols = Vec::new();
        for character in text.chars().filter(|character| !character.is_whitespace() && !DASHES.contains(*character)) {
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

    #[test]
    fn a_code_is_found_in_what_people_paste() {
        for text in [
            "Room K7QM-2XWD",
            "Room K7QM-2XWD is open. Read this code to a friend.",
            "room: k7qm 2xwd\r\n",
            "come play, it's \u{201C}K7QM\u{2013}2XWD\u{201D}!",
            "ROOM CODE K7QM2XWD",
        ] {
            assert_eq!(text.parse::<RoomCode>().map(|code| code.to_string()).as_deref(), Ok("K7QM-2XWD"), "{text}");
        }
        assert_eq!("room-2xwd".parse::<RoomCode>().map(|code| code.to_string()).as_deref(), Ok("R00M-2XWD"));
        assert!(["Room K7QM-2XW", "a well-made game"].iter().all(|text| text.parse::<RoomCode>().is_err()));
    }
}

//! Names and lines from other players, made safe to show.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One line of plain text, of at most `MAX` characters. One from a peer is cleaned as it is decoded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Text<const MAX: usize>(String);

/// What to call a player.
pub type Name = Text<24>;
/// A game's title, or something that a player says.
pub type Line = Text<80>;

impl<const MAX: usize> Text<MAX> {
    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Name {
    /// This name, or "Player N" if it is blank.
    #[must_use]
    pub fn or_player(self, number: usize) -> Self {
        if self.0.is_empty() { Self(format!("Player {number}")) } else { self }
    }
}

impl<const MAX: usize> From<String> for Text<MAX> {
    fn from(text: String) -> Self {
        // Line separators, and marks that hide or reverse the text after them.
        let invisible =
            |c| matches!(c, '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{FEFF}');
        let plain: String = text.trim().chars().filter(|&c| !c.is_control() && !invisible(c)).take(MAX).collect();
        Self(plain.trim().to_owned())
    }
}

impl<const MAX: usize> fmt::Display for Text<MAX> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_short_plain_line() {
        let shown = |text: &str| Name::from(text.to_owned()).or_player(2).to_string();
        assert_eq!(shown(" Zoë\0\n\u{202E}\u{1b}ノ "), "Zoëノ");
        assert_eq!(shown(&"x".repeat(500)).len(), 24);
        assert_eq!(shown(" \t"), "Player 2");
    }
}

//! Rooms that their hosts have opened to everyone on the local network.

use super::RoomCode;
use crate::{Line, Name};

/// A room as the local network sees it. Anyone there can make one up, so it proves nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NearbyRoom {
    /// The way in.
    pub code: RoomCode,
    /// What to call its host.
    pub host: Name,
    /// Its game's.
    pub title: Line,
}

/// What a player does about such rooms. One who hides their address must do neither.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Nearby {
    /// Listens for them.
    Look,
    /// Announces their own.
    Show(NearbyRoom),
}

impl NearbyRoom {
    /// The most bytes that mDNS carries for it.
    const MAX_TEXT_LEN: usize = 245;

    /// Its three fields with tabs between, which none of them can contain. A long title is cut short.
    pub fn to_text(&self) -> String {
        let mut text = format!("{}\t{}\t{}", self.code, self.host, self.title);
        text.truncate(text.floor_char_boundary(Self::MAX_TEXT_LEN));
        text
    }

    /// Any later fields are ignored, so that another release can add some.
    pub fn from_text(text: &str) -> Option<Self> {
        let mut fields = text.split('\t').map(str::to_owned);
        Some(Self { code: fields.next()?.parse().ok()?, host: fields.next()?.into(), title: fields.next()?.into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_name_and_title_fit_and_anything_else_is_no_room() {
        let long = "\u{1F600}".repeat(100);
        let room = NearbyRoom { code: "K7QM-2XWD".parse().unwrap(), host: long.clone().into(), title: long.into() };
        let heard = NearbyRoom::from_text(&room.to_text()).unwrap();
        assert!(room.to_text().len() <= NearbyRoom::MAX_TEXT_LEN);
        assert!(heard.host == room.host && room.title.as_str().starts_with(heard.title.as_str()));
        assert_eq!(["", "K7QM-2XWD", "K7QM\tAnn\tGame"].map(NearbyRoom::from_text), [None, None, None]);
    }
}

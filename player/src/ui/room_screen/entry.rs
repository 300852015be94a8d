//! Entering a code, a name or a line, from a grid of symbols or from a keyboard.

use contra_netplay::{RoomCode, room::Role};

use super::action::Action;
use crate::ui::presses::Press;

const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz .,?0123456789!'-:()_@#&";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Code,
    Name,
    Line,
}

#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    pub(super) field: Field,
    /// What a code is for.
    pub(super) role: Role,
    pub(super) text: String,
    pub(super) cursor: usize,
    pub(super) is_shifted: bool,
    /// The text is a remembered code, which the first typed key replaces.
    is_remembered: bool,
}

pub(super) enum Outcome {
    Going,
    Cancelled,
    Finished(Action),
}

/// The place that a step leads to in a grid whose edges are joined. Its last row may be short.
pub(super) fn step(at: usize, (right, down): (isize, isize), columns: usize, len: usize) -> usize {
    let wrap = |from: usize, by: isize, count: usize| (from as isize + by).rem_euclid(count.max(1) as isize) as usize;
    let row = wrap(at / columns, down, len.div_ceil(columns));
    let in_row = len.saturating_sub(row * columns).min(columns);
    row * columns + wrap((at % columns).min(in_row.saturating_sub(1)), right, in_row)
}

impl Entry {
    pub(super) fn new(field: Field, text: &str) -> Self {
        Self {
            field,
            role: Role::Guest,
            text: text.into(),
            cursor: 0,
            is_shifted: field == Field::Name && text.is_empty(),
            is_remembered: false,
        }
    }

    pub(super) fn for_code(role: Role, remembered: Option<RoomCode>) -> Self {
        let symbols = remembered.map_or(String::new(), |code| code.to_string().replace('-', ""));
        Self { role, is_remembered: true, ..Self::new(Field::Code, &symbols) }
    }

    /// With joined edges, eight columns put a code's symbol three steps away on average.
    pub(super) fn columns(&self) -> usize {
        if self.field == Field::Code { 8 } else { 10 }
    }

    pub(super) fn symbols(&self) -> impl ExactSizeIterator<Item = char> {
        let symbols = if self.field == Field::Code { &RoomCode::SYMBOLS[..] } else { LETTERS };
        symbols.iter().map(|&symbol| char::from(if self.is_shifted { symbol.to_ascii_uppercase() } else { symbol }))
    }

    pub(super) fn symbol(&self) -> char {
        self.symbols().nth(self.cursor).unwrap_or(' ')
    }

    fn capacity(&self) -> usize {
        match self.field {
            Field::Code => RoomCode::LEN,
            Field::Name => 24,
            Field::Line => 72,
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.text.chars().count() >= self.capacity()
    }

    pub(super) fn press(&mut self, press: Press) -> Outcome {
        if std::mem::take(&mut self.is_remembered) && matches!(press, Press::Character(_)) {
            self.text.clear();
        }
        match press {
            Press::Move(right, down) => {
                let len = self.symbols().len();
                self.cursor = step(self.cursor, (right, down), self.columns(), len);
            }
            Press::Choose if self.field == Field::Code && self.is_full() => return self.finish(),
            Press::Choose => {
                self.add(self.symbol());
                self.is_shifted = false;
            }
            Press::Character(character) => self.add(character),
            Press::Shift => self.is_shifted = !self.is_shifted,
            Press::Back | Press::Erase if self.text.is_empty() => return Outcome::Cancelled,
            Press::Back | Press::Erase => _ = self.text.pop(),
            Press::Done => return self.finish(),
            Press::Escape | Press::Toggle => return Outcome::Cancelled,
        }
        Outcome::Going
    }

    fn add(&mut self, character: char) {
        // The word "room" before a code is made of symbols too, which shows only when there are too many.
        if self.field == Field::Code
            && self.is_full()
            && RoomCode::symbol(character).is_some()
            && self.text.starts_with("R00M")
        {
            self.text.drain(.."R00M".len());
        }
        if !self.is_full() {
            self.text.extend(if self.field == Field::Code { RoomCode::symbol(character) } else { Some(character) });
        }
    }

    fn finish(&self) -> Outcome {
        match self.field {
            Field::Code => {
                self.text.parse().map_or(Outcome::Going, |code| Outcome::Finished(Action::Join(self.role, code)))
            }
            Field::Name => Outcome::Finished(Action::Rename(self.text.clone().into())),
            Field::Line => Outcome::Finished(Action::Say(self.text.clone().into())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The fewest presses that move the cursor to `symbol`, found by trying them.
    fn reach(entry: Entry, symbol: char) -> (Entry, u32) {
        let mut reached = vec![entry];
        for presses in 0.. {
            if let Some(found) = reached.iter().find(|entry| entry.symbol() == symbol) {
                return (found.clone(), presses);
            }
            let moved = |entry: &Entry, (right, down)| {
                let mut entry = entry.clone();
                entry.press(Press::Move(right, down));
                entry
            };
            reached = reached
                .iter()
                .flat_map(|entry| [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|by| moved(entry, by)))
                .collect();
            reached.sort_by_key(|entry| entry.cursor);
            reached.dedup();
        }
        unreachable!()
    }

    #[test]
    fn a_code_takes_33_presses_on_average() {
        // Each symbol is drawn evenly, so the mean over every pair of symbols is the mean over every code.
        let start = Entry::new(Field::Code, "");
        let pairs = start.symbols().flat_map(|from| start.symbols().map(move |to| (from, to)));
        let moves: u32 = pairs.map(|(from, to)| reach(reach(start.clone(), from).0, to).1).sum();
        let presses_a_code = RoomCode::LEN as f64 * (f64::from(moves) / (32.0 * 32.0) + 1.0) + 1.0;
        assert_eq!(presses_a_code, 33.0);
    }

    #[test]
    fn a_typed_code_is_understood_however_it_was_heard() {
        for (typed, meant) in [
            ("k7 qm-2oil!x", "K7QM-2011"),
            ("Room K7QM-2XWD is open", "K7QM-2XWD"),
            ("room-2xwd", "R00M-2XWD"),
            ("", "AAAA-BBBB"),
        ] {
            let mut entry = Entry::for_code(Role::Guest, "AAAA-BBBB".parse().ok());
            for character in typed.chars() {
                entry.press(Press::Character(character));
            }
            assert!(
                matches!(entry.press(Press::Done), Outcome::Finished(Action::Join(_, code)) if code.to_string() == meant)
            );
        }
    }
}

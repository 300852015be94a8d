//! Works the room screen with a pad, as a player would. It sees the focus in the log.

use contra_netplay::RoomCode;

use crate::frontend::Frontend;

pub const A: u16 = 0x01;
pub const B: u16 = 0x02;
pub const SELECT: u16 = 0x04;
pub const START: u16 = 0x08;
pub const UP: u16 = 0x10;
pub const DOWN: u16 = 0x20;
pub const LEFT: u16 = 0x40;
pub const RIGHT: u16 = 0x80;
pub const L: u16 = 0x400;
pub const R: u16 = 0x800;
pub const L2: u16 = 0x1000;
pub const R2: u16 = 0x2000;

pub trait AtThePad {
    /// Presses one button and lets go. It returns once the core has seen both.
    fn tap(&self, button: u16);

    fn log_lines(&self) -> Vec<String>;

    fn focus(&self) -> String {
        let lines = self.log_lines();
        lines
            .iter()
            .rev()
            .find_map(|line| line.split_once("Room screen: "))
            .map_or("closed", |(_, focus)| focus.trim())
            .into()
    }

    /// On its front page.
    fn open_screen(&self) -> &Self {
        if self.focus() != "closed" {
            self.tap(L);
        }
        self.tap(L);
        self
    }

    /// Goes through the page until an item reads like this, which it may do only after a while.
    #[track_caller]
    fn find(&self, item: &str) -> &Self {
        let mut seen = Vec::new();
        let found = crate::poll_for(crate::PATIENCE, || {
            let focus = self.focus();
            if focus.starts_with(item) && !focus.ends_with("unavailable") {
                return Some(());
            }
            self.tap(if seen.len() % 2 == 0 { RIGHT } else { DOWN });
            seen.push(focus);
            // Every other visit to a row starts from its other column.
            (seen.len() % 14 == 0).then(|| self.tap(RIGHT));
            None
        });
        assert!(found.is_some(), "no {item} among {:#?}", &seen[seen.len().saturating_sub(14)..]);
        self
    }

    #[track_caller]
    fn choose(&self, item: &str) -> &Self {
        self.find(item).tap(A);
        self
    }

    /// On the Join page. It takes the short way round the grid, and returns how many presses that took.
    fn enter_by_pad(&self, code: &str) -> u32 {
        let place = |symbol: u8| RoomCode::SYMBOLS.iter().position(|&known| known == symbol).unwrap();
        let mut presses = Vec::new();
        let mut at = place(self.focus().as_bytes()["key ".len()]);
        for to in code.bytes().filter(|&symbol| symbol != b'-').map(place) {
            for (ahead, len, [forth, back]) in
                [(to + 8 - at % 8, 8, [RIGHT, LEFT]), (to / 8 + 4 - at / 8, 4, [DOWN, UP])]
            {
                let ahead = ahead % len;
                presses.extend(if ahead <= len / 2 { vec![forth; ahead] } else { vec![back; len - ahead] });
            }
            presses.push(A);
            at = to;
        }
        presses.push(A);
        for &button in presses.iter() {
            self.tap(button);
        }
        presses.len() as u32
    }

    /// The code that the host was last shown.
    fn shown_code(&self) -> String {
        let lines = self.log_lines();
        let before = lines.iter().rev().find_map(|line| line.split_once(" is open.")).expect("an open room").0;
        before[before.len() - 9..].into()
    }
}

impl AtThePad for Frontend {
    fn tap(&self, button: u16) {
        for pad in [button, 0] {
            self.desk(|desk| desk.pads[0] = pad);
            self.run();
        }
    }

    fn log_lines(&self) -> Vec<String> {
        self.desk(|desk| desk.log.clone())
    }
}

//! The status line, and the latest notices below it. They keep to the top edge, where a game has its score and seldom its
//! players.

use std::fmt;

use embedded_graphics::{pixelcolor::Rgb888, prelude::*, primitives::Rectangle};

use super::{
    canvas::{Align, Canvas, MARGIN, Pen},
    font::SMALL,
    hotkeys::Hotkeys,
};
use crate::notice::{Importance, Notice, Subject};

/// It leaves the voice badges their column.
const COLUMNS: usize = 37;
const MAX_SHOWN: usize = 3;
/// Older notices are shown only while all of them together take no more lines than this.
const MAX_LINES: usize = 5;
const MAX_WAITING: usize = 12;
const FRAMES_TO_NOTICE: usize = 120;
const FRAMES_A_CHARACTER: usize = 3;

const STATUS: Rgb888 = Rgb888::new(0xFF, 0xC8, 0x38);
const PROBLEM: Rgb888 = Rgb888::new(0xFF, 0xB0, 0xA0);
const CHAT: Rgb888 = Rgb888::new(0x98, 0xF0, 0xB0);

struct Posted {
    subject: Option<Subject>,
    importance: Importance,
    text: String,
    lines: Vec<String>,
    frames_left: usize,
    /// The player has pressed something on the room screen since it came.
    is_off_room_screen: bool,
}

#[derive(Default)]
pub(crate) struct NoticeBoard {
    /// An edge that shows notices in its own way leaves this off.
    pub(crate) is_on: bool,
    /// The oldest first.
    posted: Vec<Posted>,
    /// Reused, so that drawing allocates nothing.
    status: String,
}

impl NoticeBoard {
    /// It takes the place of any on the same subject.
    pub(crate) fn post(&mut self, notice: &Notice, hotkeys: Hotkeys) {
        if !self.is_on {
            return;
        }
        let (subject, importance, text) = (notice.subject(), notice.importance(), hotkeys.words_for(notice));
        self.posted.retain(|older| older.text != text && (subject.is_none() || older.subject != subject));
        if importance == Importance::ShownElsewhere {
            return;
        }
        if self.posted.len() == MAX_WAITING {
            self.posted
                .remove(self.posted.iter().position(|older| older.importance != Importance::Problem).unwrap_or(0));
        }
        let (lines, frames_left) =
            (SMALL.wrapped(&text, COLUMNS), FRAMES_TO_NOTICE + FRAMES_A_CHARACTER * SMALL.cells(&text));
        self.posted.push(Posted { subject, importance, text, lines, frames_left, is_off_room_screen: false });
    }

    /// Gives the foot of the room screen back to its help.
    pub(crate) fn dismiss_from_room_screen(&mut self) {
        for posted in &mut self.posted {
            posted.is_off_room_screen = true;
        }
    }

    /// Lets a frame pass. A problem waits for as long as it is out of sight.
    fn age(&mut self, is_shown: impl Fn(usize) -> bool) {
        for (at, posted) in self.posted.iter_mut().enumerate() {
            if is_shown(at) || posted.importance != Importance::Problem {
                posted.frames_left = posted.frames_left.saturating_sub(1);
            }
        }
    }

    /// What to show at the foot of the room screen. Call it on every frame on which that is open.
    pub(crate) fn for_room_screen(&mut self) -> Option<&str> {
        self.posted.retain(|posted| posted.frames_left > 0 && posted.importance != Importance::Hint);
        // The room screen has the chat already.
        let newest =
            self.posted.iter().rposition(|posted| !posted.is_off_room_screen && posted.importance != Importance::Chat);
        self.age(|at| Some(at) == newest);
        Some(&self.posted[newest?].text)
    }

    /// Call it on every other frame.
    pub(crate) fn draw(&mut self, canvas: &mut Canvas<'_>, write_status: impl FnOnce(&mut String) -> fmt::Result) {
        if !self.is_on {
            return;
        }
        let mut top = MARGIN;
        self.status.clear();
        if write_status(&mut self.status).is_ok() && !self.status.is_empty() {
            draw_lines(canvas, &mut top, &[SMALL.start_of(&self.status, COLUMNS + 8)], STATUS);
        }

        self.posted.retain(|posted| posted.frames_left > 0);
        let lines_from = |first: usize| self.posted[first..].iter().map(|posted| posted.lines.len()).sum::<usize>();
        let newest = self.posted.len().saturating_sub(1);
        let first_shown = (self.posted.len().saturating_sub(MAX_SHOWN)..newest)
            .find(|&first| lines_from(first) <= MAX_LINES)
            .unwrap_or(newest);
        for Posted { importance, lines, .. } in &self.posted[first_shown..] {
            let colour = match importance {
                Importance::Problem => PROBLEM,
                Importance::Chat => CHAT,
                Importance::News | Importance::Hint | Importance::ShownElsewhere => Rgb888::WHITE,
            };
            draw_lines(canvas, &mut top, lines, colour);
        }
        self.age(|at| at >= first_shown);
    }
}

/// On a darkened panel at `top`, which is then moved below that.
fn draw_lines(canvas: &mut Canvas<'_>, top: &mut i32, lines: &[impl AsRef<str>], colour: Rgb888) {
    let line_height = SMALL.cell_size().height;
    let width = lines.iter().map(|line| SMALL.width(line.as_ref())).max().unwrap_or(0);
    canvas.shade(Rectangle::new(Point::new(MARGIN, *top), Size::new(width + 4, lines.len() as u32 * line_height + 2)));
    for line in lines {
        canvas.text(
            line.as_ref(),
            Point::new(MARGIN + 2, *top + 1),
            Align::Left,
            Pen { font: &SMALL, scale: 1, colour },
        );
        *top += line_height as i32;
    }
    *top += 3;
}

#[cfg(test)]
mod tests {
    use contra_machine::Picture;
    use contra_netplay::{
        Name, Seats,
        room::{Role, Trouble},
    };

    use super::*;

    fn board_with(notices: &[Notice]) -> NoticeBoard {
        let mut board = NoticeBoard { is_on: true, ..NoticeBoard::default() };
        for notice in notices {
            board.post(notice, Hotkeys::Shoulders);
        }
        board
    }

    fn texts(board: &NoticeBoard) -> Vec<&str> {
        board.posted.iter().map(|posted| posted.text.as_str()).collect()
    }

    fn name(text: &str) -> Name {
        text.to_owned().into()
    }

    /// The lowest row that is drawn on.
    fn draw(board: &mut NoticeBoard) -> Option<usize> {
        let (game, mut copy) = (Picture::new(256, 240), Picture::new(256, 240));
        let mut canvas = Canvas::new(&game, &mut copy);
        board.draw(&mut canvas, |_| Ok(()));
        canvas.finish().pixels().iter().rposition(|&pixel| pixel != 0).map(|at| at / 256)
    }

    #[test]
    fn a_newer_notice_replaces_the_older_on_its_subject_and_no_other() {
        let (code, pads) = ("K7QM-2XWD".parse().unwrap(), Seats::from(2));
        let board = board_with(&[
            Notice::LookingForRoom(code),
            Notice::Trouble { role: Role::Guest, code, trouble: Trouble::NoRoom },
            Notice::YouJoined { host: name("Ada"), pads },
            Notice::InputDelay(2),
            Notice::PlayerJoined { name: name("Cy"), pads },
            Notice::PlayerLeft(name("Di")),
            Notice::PlayerLeft(name("Cy")),
        ]);
        assert_eq!(texts(&board), ["You joined Ada's game on pad 2.", "Di left.", "Cy left."]);
    }

    #[test]
    fn a_flood_keeps_to_the_top_third_and_a_problem_is_still_shown_after_it() {
        let chat = (0..40).map(|number| Notice::ChatLine(name("Ben"), format!("{number} {}", "w".repeat(60)).into()));
        let mut board = board_with(&Vec::from_iter([Notice::DiskTooSlow].into_iter().chain(chat)));
        let mut frames_alone = 0;
        while let Some(lowest_row) = draw(&mut board) {
            assert!(lowest_row < 80);
            frames_alone += usize::from(texts(&board) == [Notice::DiskTooSlow.to_string()]);
        }
        assert!(frames_alone >= FRAMES_TO_NOTICE);
    }
}

//! How the room screen looks. Everything but the backdrop stays inside the margins.

use std::time::Duration;

use contra_netplay::room::Role;
use embedded_graphics::{pixelcolor::Rgb888, prelude::*, primitives::Rectangle};

use super::{
    entry::{Entry, Field},
    item::{Item, Page},
    scene::{Connection, RoomScene, Scene, SeatRow},
};
use crate::fitness::Fitness;
use crate::ui::{
    canvas::{Align, Canvas, LAYOUT, MARGIN, Pen},
    font::{BODY, HEADING, SMALL},
};

const WIDTH: i32 = LAYOUT.width as i32;
const HEIGHT: i32 = LAYOUT.height as i32;

const LEFT: i32 = MARGIN;
const RIGHT: i32 = WIDTH - MARGIN;
const CENTRE: i32 = WIDTH / 2;
const TOP: i32 = MARGIN;
const FOOTER: i32 = HEIGHT - MARGIN - 22;
const ROW: i32 = 14;
const LINE: i32 = 10;
const LIST_ROWS: usize = 12;

const GOLD: Rgb888 = Rgb888::new(0xFF, 0xC8, 0x38);
const WHITE: Rgb888 = Rgb888::new(0xF4, 0xF4, 0xFC);
const PALE: Rgb888 = Rgb888::new(0xA4, 0xB4, 0xDC);
const FAINT: Rgb888 = Rgb888::new(0x6C, 0x78, 0xA0);
const GREEN: Rgb888 = Rgb888::new(0x68, 0xE8, 0x88);
const RED: Rgb888 = Rgb888::new(0xFF, 0x78, 0x68);
const INK: Rgb888 = Rgb888::new(0x10, 0x14, 0x30);
const CARD: Rgb888 = Rgb888::new(0x20, 0x2C, 0x58);

/// Without it, the letters are RetroArch's hotkeys, and P pauses it.
const GAME_FOCUS: &str = "To type on a keyboard, first press Scroll Lock for Game Focus. Press it again afterwards.";

const GLYPH: i32 = BODY.cell_size().width as i32;
const COLUMNS: usize = ((RIGHT - LEFT) / GLYPH) as usize;

const fn body(colour: Rgb888) -> Pen {
    Pen { font: &BODY, scale: 1, colour }
}

const fn heading(colour: Rgb888, scale: u32) -> Pen {
    Pen { font: &HEADING, scale, colour }
}

fn area(left: i32, top: i32, right: i32, height: i32) -> Rectangle {
    Rectangle::new(Point::new(left, top), Size::new((right - left) as u32, height as u32))
}

fn shortened(text: &str, columns: usize) -> String {
    if BODY.cells(text) <= columns {
        text.into()
    } else {
        format!("{}..", BODY.start_of(text, columns.saturating_sub(2)))
    }
}

fn paragraph(canvas: &mut Canvas<'_>, text: &str, top: i32, most_lines: usize, colour: Rgb888) {
    for (row, line) in (0..).zip(BODY.wrapped(text, COLUMNS).iter().take(most_lines)) {
        canvas.text(line, Point::new(CENTRE, top + row * LINE), Align::Centre, body(colour));
    }
}

/// What every page has: the backdrop, a title bar with the game, and help at the foot.
fn frame(canvas: &mut Canvas<'_>, scene: &Scene, title: &str, help: &str) {
    canvas.dim(INK);
    let title = shortened(title, COLUMNS / 2);
    let game = shortened(scene.game.as_str(), COLUMNS - BODY.cells(&title) - 2);
    canvas.text(&title, Point::new(LEFT, TOP), Align::Left, body(GOLD));
    canvas.text(&game, Point::new(RIGHT, TOP), Align::Right, body(PALE));
    canvas.fill(area(LEFT, TOP + LINE + 1, RIGHT, 1), GOLD);
    canvas.fill(area(LEFT, FOOTER - 1, RIGHT, 1), CARD);
    footer(canvas, &scene.hotkeys.reword(help), PALE);
}

/// In smaller type if it needs more than two lines.
fn footer(canvas: &mut Canvas<'_>, text: &str, colour: Rgb888) {
    if BODY.wrapped(text, COLUMNS).len() <= 2 {
        paragraph(canvas, text, FOOTER + 2, 2, colour);
    } else {
        small_print(canvas, text, FOOTER, colour);
    }
}

/// Three lines at most.
fn small_print(canvas: &mut Canvas<'_>, text: &str, top: i32, colour: Rgb888) {
    let Size { width, height } = SMALL.cell_size();
    for (row, line) in (0..3).zip(SMALL.wrapped(text, (RIGHT - LEFT) as usize / width as usize)) {
        canvas.text(
            &line,
            Point::new(CENTRE, top + row * height as i32),
            Align::Centre,
            Pen { font: &SMALL, ..body(colour) },
        );
    }
}

/// At the foot, in place of the help.
pub(super) fn notice(canvas: &mut Canvas<'_>, scene: &Scene, text: &str) {
    // The player is here already, and that button would close the screen.
    let text = text.replace(&format!("press {} and ", scene.hotkeys.room_button()), "");
    canvas.fill(area(LEFT, FOOTER, RIGHT, 24), INK);
    footer(canvas, &text, GOLD);
}

pub(super) fn page(canvas: &mut Canvas<'_>, scene: &Scene, page: Page, items: &[Item], focus: usize) {
    let watched = |room: &RoomScene| {
        format!("{}, {} WATCHING", if room.is_locked { "LOCKED" } else { "ROOM" }, room.watching.len())
    };
    let title = match (page, &scene.room) {
        (Page::Front, None) => "ONLINE PLAY",
        (Page::Front, Some(room)) if !room.watching.is_empty() => &watched(room),
        (Page::Front, Some(room)) if room.is_locked => "LOCKED ROOM",
        (Page::Front, Some(room)) if room.role == Role::Host => "YOUR ROOM",
        (Page::Front, Some(_)) => "ROOM",
        (Page::More, _) => "MORE",
        (Page::Question, _) => "ANSWER",
        (Page::Join, _) => "JOIN",
        (Page::Games | Page::SomeGames(..), _) => "GAMES",
        (Page::Proposal, _) => "NEXT GAME",
        (Page::GoBack, _) => "GO BACK",
        (Page::Seats, _) => "SEATS",
        (Page::FoundSaves, _) => "OTHER SAVES",
        (Page::Replays, _) => "REPLAYS",
        (Page::Replay(at), _) => scene.replays.get(at).map_or("", |row| &row.label),
        (Page::Say, _) => "SAY",
        (Page::Voice, _) => "VOICE",
        (Page::Link, _) => "LINK",
        (Page::Friends, _) => "FRIENDS",
        (Page::Friend(key), _) => {
            scene.people.iter().find(|other| other.key == key).map_or("", |other| other.name.as_str())
        }
    };
    let help = items.get(focus).map(|item| item.help.as_str()).filter(|help| !help.is_empty());
    frame(canvas, scene, title, help.unwrap_or("A (X key) chooses, B (Z key) goes back"));
    let above_footer = |rows: usize| FOOTER - 3 - rows as i32 * ROW;
    match (page, &scene.room) {
        (Page::Front, None) => {
            let rows = items.len().min(if scene.close_reason.is_empty() { 8 } else { 7 });
            welcome(canvas, &scene.close_reason, above_footer(rows));
            list(canvas, items, focus, rows, area(LEFT + 24, above_footer(rows), RIGHT - 24, 0));
        }
        (Page::Front, Some(room)) => {
            let top = above_footer(items.len().div_ceil(2));
            lobby(canvas, room, top);
            menu(canvas, items, focus, area(LEFT, top, RIGHT, 0), 2);
        }
        (Page::Link, Some(room)) => {
            match scene.web_player.as_ref().zip(room.invite.as_ref()).and_then(|(site, invite)| site.qr_code(invite)) {
                Some(rows) => qr_code(canvas, &rows),
                None => paragraph(canvas, "The link is too long for a QR code. Send the invite's file.", 100, 2, WHITE),
            }
        }
        (Page::Question, _) => {
            paragraph(
                canvas,
                &scene.question.as_ref().map(ToString::to_string).unwrap_or_default(),
                TOP + 30,
                8,
                WHITE,
            );
            menu(canvas, items, focus, area(LEFT + 72, TOP + 116, RIGHT - 72, 0), 1);
        }
        _ => list(canvas, items, focus, LIST_ROWS, area(LEFT, TOP + 22, RIGHT, 0)),
    }
    if page == Page::Voice {
        meter(canvas, scene.voice.level);
        if scene.room.as_ref().is_some_and(|room| room.spectators.can_hear()) {
            canvas.text("Spectators can hear voice", Point::new(LEFT, FOOTER - 48), Align::Left, body(GOLD));
        }
    }
    if page == Page::Join && items.len() == 1 {
        paragraph(canvas, "Rooms on this network are listed here, once their host chooses Open nearby.", 100, 3, PALE);
    }
    if page == Page::Friends && scene.people.is_empty() {
        paragraph(canvas, "Those you play with are listed here, to add as friends.", 100, 2, WHITE);
    }
}

/// As large as fits between the title and the footer, with squares of whole pixels.
fn qr_code(canvas: &mut Canvas<'_>, rows: &[Vec<bool>]) {
    /// A reader needs this many light squares around the code.
    const QUIET_ZONE: i32 = 4;
    let (top, bottom) = (TOP + LINE + 3, FOOTER - 2);
    let squares = rows.len() as i32 + 2 * QUIET_ZONE;
    let scale = (bottom - top) / squares;
    let size = Size::new_equal((squares * scale) as u32);
    let whole = Rectangle::with_center(Point::new(CENTRE, (top + bottom) / 2), size);
    canvas.fill(whole, Rgb888::WHITE);
    for (y, row) in (QUIET_ZONE..).zip(rows) {
        for (x, _) in (QUIET_ZONE..).zip(row).filter(|(_, is_dark)| **is_dark) {
            let corner = whole.top_left + Point::new(x, y) * scale;
            canvas.fill(Rectangle::new(corner, Size::new_equal(scale as u32)), Rgb888::BLACK);
        }
    }
}

/// From -60 dB to full scale.
fn meter(canvas: &mut Canvas<'_>, level: Option<f32>) {
    const STEPS: i32 = 29;
    let lit = level.map_or(0.0, |level| (1.0 + level.log10() / 3.0) * STEPS as f32) as i32;
    let label = if level.is_some() { "Your level" } else { "The microphone is closed" };
    canvas.text(label, Point::new(LEFT, FOOTER - 34), Align::Left, body(PALE));
    for step in 0..STEPS {
        let colour = [GREEN, GOLD, RED][usize::from(step >= 16) + usize::from(step >= 25)];
        let left = LEFT + step * (RIGHT - LEFT) / STEPS;
        canvas.fill(area(left, FOOTER - 22, left + 6, 12), if step < lit { colour } else { CARD });
    }
}

fn welcome(canvas: &mut Canvas<'_>, close_reason: &str, bottom: i32) {
    let (top, scale) = if close_reason.is_empty() { (bottom / 2 - 18, 3) } else { (25, 2) };
    for (shift, colour) in [(2, Rgb888::new(0xB0, 0x30, 0x28)), (0, GOLD)] {
        canvas.text("CONTRA", Point::new(CENTRE + shift, top + shift), Align::Centre, heading(colour, scale));
    }
    match close_reason {
        "" => paragraph(canvas, "Play as if on one sofa", top + 46, 1, PALE),
        _ => paragraph(canvas, close_reason, 54, 5, WHITE),
    }
}

/// A list that scrolls to keep the focus in view, with a bar that shows how far.
fn list(canvas: &mut Canvas<'_>, items: &[Item], focus: usize, rows: usize, place: Rectangle) {
    let first = focus.saturating_sub(rows / 2).min(items.len().saturating_sub(rows));
    let (Point { x, y }, scrolls) = (place.top_left, items.len() > rows);
    let right = x + place.size.width as i32;
    let place = area(x, y, right - if scrolls { 5 } else { 0 }, 0);
    menu(canvas, &items[first..items.len().min(first + rows)], focus - first, place, 1);
    if scrolls {
        let height = rows as i32 * ROW - 2;
        let share = |count: usize| height * count as i32 / items.len() as i32;
        canvas.fill(area(right - 3, y, right, height), CARD);
        canvas.fill(area(right - 3, y + share(first), right, share(rows) + 1), PALE);
    }
}

fn menu(canvas: &mut Canvas<'_>, items: &[Item], focus: usize, place: Rectangle, columns: usize) {
    let width = (place.size.width as i32 + 2) / columns as i32;
    for (at, item) in items.iter().enumerate() {
        let corner = place.top_left + Point::new((at % columns) as i32 * width, (at / columns) as i32 * ROW);
        let (back, label, value) = match (at == focus, item.effect.is_some()) {
            (true, true) => (GOLD, INK, INK),
            (true, false) => (FAINT, INK, INK),
            (false, true) => (CARD, WHITE, PALE),
            (false, false) => (CARD, FAINT, FAINT),
        };
        canvas.fill(area(corner.x, corner.y, corner.x + width - 2, ROW - 2), back);
        let room = ((width - 10) / GLYPH) as usize;
        let value_with_gap = BODY.cells(&item.value) + usize::from(!item.value.is_empty());
        let text = shortened(&item.label, room - value_with_gap.min(room / 2));
        canvas.text(&text, corner + Point::new(4, 1), Align::Left, body(label));
        let value_text = shortened(&item.value, room.saturating_sub(BODY.cells(&text) + 1));
        canvas.text(&value_text, corner + Point::new(width - 6, 1), Align::Right, body(value));
    }
}

/// The code, the seats, and as much of what was said as fits above `bottom`.
fn lobby(canvas: &mut Canvas<'_>, room: &RoomScene, bottom: i32) {
    let colour = if room.seats.is_empty() { FAINT } else { WHITE };
    // It makes way for the people and their chat.
    let scale = if room.has_company() { 1 } else { 2 };
    canvas.text(&room.code.to_string(), Point::new(CENTRE, TOP + 14), Align::Centre, heading(colour, scale));
    let mut top = TOP + 14 + 16 * scale as i32;
    let pad_of = |row: &SeatRow| if row.is_sitting_out { u8::MAX } else { room.wiring.0[row.seat] };
    let mut seats: Vec<_> = room.seats.iter().collect();
    seats.sort_by_key(|row| pad_of(row));
    if !seats.is_empty() {
        let small = Pen { font: &SMALL, ..body(FAINT) };
        let ready = if seats.iter().any(|row| row.is_ready) { "READY" } else { "" };
        for (label, x) in [("PAD", 0), ("PING", 96), ("ROUTE", 128), ("CPU", 176), (ready, 207)] {
            canvas.text(label, Point::new(LEFT + x, top), Align::Left, small);
        }
        top += 9;
    }
    for seat in seats {
        seat_row(canvas, seat, pad_of(seat), top);
        top += 12;
    }
    top += 2;
    if !room.rotation.queue.is_empty() && bottom - top > LINE {
        let names = Vec::from_iter(room.rotation.queue.iter().map(|name| name.as_str())).join(", then ");
        canvas.text(&shortened(&format!("Next up: {names}"), COLUMNS), Point::new(LEFT, top), Align::Left, body(GREEN));
        top += LINE;
    }
    if !room.status.is_empty() {
        paragraph(canvas, &room.status, top, ((bottom - top) / LINE).clamp(0, 2) as usize, GOLD);
        if bottom - top > 3 * LINE {
            paragraph(canvas, &room.advice, top + LINE + 2, 2, PALE);
        }
        return;
    }
    let lines: Vec<_> = room.lines.iter().flat_map(|line| BODY.wrapped(line, COLUMNS)).collect();
    let fit = ((bottom - top - 1) / LINE).max(0) as usize;
    for (row, line) in (0..).zip(&lines[lines.len().saturating_sub(fit)..]) {
        canvas.text(line, Point::new(LEFT, top + row * LINE), Align::Left, body(WHITE));
    }
}

fn seat_row(canvas: &mut Canvas<'_>, seat: &SeatRow, pad: u8, top: i32) {
    let milliseconds = |ping: Duration| format!("{}ms", ping.as_millis().min(999));
    let (ping, route, route_colour) = match seat.connection {
        _ if seat.lacks_game => (String::new(), "no game", RED),
        Connection::Own => (String::new(), "you", PALE),
        Connection::Up { ping, is_relayed: true } => (milliseconds(ping), "relayed", GOLD),
        Connection::Up { ping, is_relayed: false } => (milliseconds(ping), "direct", GREEN),
        Connection::ThroughHost => (String::new(), "by host", PALE),
        Connection::Paused => (String::new(), "paused", GOLD),
        Connection::Missing => (String::new(), "missing", RED),
    };
    let (fitness, fitness_colour) = match seat.fitness {
        Fitness::Good => ("good", GREEN),
        Fitness::SlowForRollback => ("slow", GOLD),
        Fitness::TooSlow => ("poor", RED),
    };
    canvas.fill(area(LEFT, top, RIGHT, 11), CARD);
    canvas.fill(area(LEFT, top, LEFT + 11, 11), PALE);
    for (text, x, colour) in [
        (["1", "2", "3", "4"].get(usize::from(pad)).copied().unwrap_or("-"), 3, INK),
        (&*shortened(&seat.label(), 13), 15, WHITE),
        (&*ping, 96, WHITE),
        (route, 128, route_colour),
        (fitness, 176, fitness_colour),
        (if seat.is_ready { "yes" } else { "" }, 207, GREEN),
    ] {
        canvas.text(text, Point::new(LEFT + x, top + 1), Align::Left, body(colour));
    }
}

pub(super) fn entry(canvas: &mut Canvas<'_>, scene: &Scene, entry: &Entry) {
    let typing = ["A (X key): type   B (Z key): erase", "Select: capital   Start (Enter): done"];
    let purpose = if entry.role == Role::Guest { "JOIN" } else { "WATCH" };
    let (title, help) = match entry.field {
        Field::Code if entry.is_full() => (purpose, ["A (X key): go in   B (Z key): erase", ""]),
        Field::Code => (purpose, ["A (X key): enter a symbol", "B (Z key): erase, or go back"]),
        Field::Name => ("YOUR NAME", typing),
        Field::Line => ("SAY", typing),
    };
    frame(canvas, scene, title, "");
    for (row, line) in (0..).zip(help) {
        canvas.text(line, Point::new(CENTRE, FOOTER + 2 + row * LINE), Align::Centre, body(PALE));
    }
    if entry.field == Field::Code {
        let slots = format!("{:_<8}", entry.text);
        let (code, colour) = (format!("{}-{}", &slots[..4], &slots[4..]), if entry.is_full() { GREEN } else { WHITE });
        canvas.text(&code, Point::new(CENTRE, TOP + 16), Align::Centre, heading(colour, 2));
        let advice = if entry.is_full() { "Press A or Enter to go in" } else { "Enter the code on the host's screen" };
        paragraph(canvas, advice, TOP + 47, 1, WHITE);
    } else {
        canvas.fill(area(LEFT, TOP + 16, RIGHT, 3 * LINE + 8), CARD);
        paragraph(canvas, &format!("{}_", entry.text), TOP + 20, 3, WHITE);
    }
    small_print(canvas, GAME_FOCUS, TOP + 59, PALE);
    let (columns, len) = (entry.columns() as i32, entry.symbols().len() as i32);
    let (width, height) = ((RIGHT - LEFT + 2) / columns, if entry.field == Field::Code { 26 } else { 22 });
    let corner = Point::new(CENTRE - columns * width / 2 + 1, FOOTER - 6 - len / columns * height);
    for (at, symbol) in (0..).zip(entry.symbols()) {
        let cell = corner + Point::new(at % columns * width, at / columns * height);
        let (back, front) = if at as usize == entry.cursor { (GOLD, INK) } else { (CARD, WHITE) };
        canvas.fill(area(cell.x, cell.y, cell.x + width - 2, height - 2), back);
        let centre = cell + Point::new(width / 2 - 1, (height - 16) / 2);
        canvas.text(symbol.encode_utf8(&mut [0; 4]), centre, Align::Centre, heading(front, 1));
    }
}

pub(crate) fn draw_countdown(canvas: &mut Canvas<'_>, seconds: u8) {
    canvas.fill(area(CENTRE - 42, 76, CENTRE + 42, 84), GOLD);
    canvas.fill(area(CENTRE - 40, 78, CENTRE + 40, 80), INK);
    canvas.text("Starting in", Point::new(CENTRE, 84), Align::Centre, body(PALE));
    canvas.text(&seconds.min(9).to_string(), Point::new(CENTRE, 96), Align::Centre, heading(GOLD, 4));
}

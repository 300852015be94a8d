//! Shows who is speaking, and whether this player's microphone is open.

use contra_netplay::Name;
use embedded_graphics::{pixelcolor::Rgb888, prelude::*, primitives::Rectangle};

use super::{
    canvas::{Align, Canvas, MARGIN, Pen},
    font::SMALL,
};

const HEIGHT: u32 = 10;
const LIVE: Rgb888 = Rgb888::new(0xD0, 0x28, 0x20);
const WAITING: Rgb888 = Rgb888::new(0x48, 0x50, 0x68);
const HEARD: Rgb888 = Rgb888::new(0x18, 0x80, 0x40);
const MAX_CELLS: usize = 7;

/// What this player's open microphone is doing.
pub(crate) enum OwnBadge {
    OnAir,
    /// It will send as soon as the player speaks.
    Listening,
    /// It sends nothing until the player holds the button.
    Idle,
}

/// In a column at the right, below where games keep their scores.
pub(crate) fn draw_voice_badges<'a>(
    canvas: &mut Canvas<'_>,
    own: Option<OwnBadge>,
    speakers: impl Iterator<Item = &'a Name>,
) {
    let own = own.map(|badge| match badge {
        OwnBadge::OnAir => ("ON AIR", LIVE),
        OwnBadge::Listening => ("MIC ON", WAITING),
        OwnBadge::Idle => ("MIC", WAITING),
    });
    let others = speakers.map(|name| (if name.as_str().is_empty() { "Player" } else { name.as_str() }, HEARD));
    let mut corner = Point::new(canvas.size().width as i32 - MARGIN, MARGIN + 14);
    for (text, colour) in own.into_iter().chain(others) {
        let text = SMALL.start_of(text, MAX_CELLS);
        let size = Size::new(SMALL.width(text) + 3, HEIGHT);
        canvas.fill(Rectangle::new(corner - size.x_axis(), size), colour);
        let pen = Pen { font: &SMALL, scale: 1, colour: Rgb888::WHITE };
        canvas.text(text, corner + Point::new(-1, 1), Align::Right, pen);
        corner.y += HEIGHT as i32 + 1;
    }
}

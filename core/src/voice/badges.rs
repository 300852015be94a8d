//! Shows who is speaking, and whether this player's microphone is live.

use contra_netplay::Name;
use embedded_graphics::{mono_font::iso_8859_1::FONT_5X8, pixelcolor::Rgb888, prelude::*, primitives::Rectangle};

use super::{Policy, Voice, VoiceOptions};
use crate::drawing::{Align, Canvas, MARGIN, Pen};

const HEIGHT: u32 = 10;
const LIVE: Rgb888 = Rgb888::new(0xD0, 0x28, 0x20);
const WAITING: Rgb888 = Rgb888::new(0x48, 0x50, 0x68);
const HEARD: Rgb888 = Rgb888::new(0x18, 0x80, 0x40);
const MAX_CHARS: usize = 7;

impl Voice {
    /// In a column at the right, below where games keep their scores.
    pub(crate) fn draw<'a>(
        &self,
        canvas: &mut Canvas<'_>,
        options: VoiceOptions,
        speakers: impl Iterator<Item = &'a Name>,
    ) {
        let is_listening = self.talker.is_some() && (options.policy == Policy::Open || self.is_latched);
        let own = if self.is_on_air { Some(("ON AIR", LIVE)) } else { is_listening.then_some(("MIC ON", WAITING)) };
        let mut corner = Point::new(canvas.size().width as i32 - MARGIN, MARGIN + 14);
        let mut badge = |text: &str, colour| {
            let text = text.char_indices().nth(MAX_CHARS).map_or(text, |(end, _)| &text[..end]);
            let size = Size::new(text.chars().count() as u32 * FONT_5X8.character_size.width + 3, HEIGHT);
            canvas.fill(Rectangle::new(corner - size.x_axis(), size), colour);
            canvas.text(
                text,
                corner + Point::new(-1, 1),
                Align::Right,
                Pen { font: &FONT_5X8, scale: 1, colour: Rgb888::WHITE },
            );
            corner.y += HEIGHT as i32 + 1;
        };
        own.into_iter().for_each(|(text, colour)| badge(text, colour));
        speakers.for_each(|name| badge(if name.as_str().is_empty() { "Player" } else { name.as_str() }, HEARD));
    }
}

//! Text and shapes over the game's picture.

use std::convert::Infallible;

use contra_machine::Picture;
use embedded_graphics::{
    pixelcolor::Rgb888,
    prelude::*,
    primitives::{Line, PrimitiveStyle, Rectangle},
};

use super::font::{self, Font};

/// Clear of the eight pixels at each edge that a television hides, and that a frontend may crop.
pub(crate) const MARGIN: i32 = 12;
const PADDING: u32 = 3;

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Corner,
    Top,
    Centre,
}

/// Which part of a text is at the point given for it.
#[derive(Clone, Copy)]
pub(crate) enum Align {
    Left,
    Centre,
    Right,
}

#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub(crate) font: &'static Font,
    /// Each of the font's pixels is this many wide and high.
    pub(crate) scale: u32,
    pub(crate) colour: Rgb888,
}

/// The game's picture, which is copied only if something is drawn on it.
pub(crate) struct Canvas<'a> {
    game: &'a Picture,
    copy: &'a mut Picture,
    is_copied: bool,
}

impl<'a> Canvas<'a> {
    pub(crate) fn new(game: &'a Picture, copy: &'a mut Picture) -> Self {
        Self { game, copy, is_copied: false }
    }

    pub(crate) fn finish(self) -> &'a Picture {
        if self.is_copied { self.copy } else { self.game }
    }

    fn pixels_mut(&mut self) -> &mut [u32] {
        if !self.is_copied {
            self.is_copied = true;
            self.copy.width = self.game.width;
            self.copy.height = self.game.height;
            self.copy.pixels.clone_from(&self.game.pixels);
        }
        &mut self.copy.pixels
    }

    fn pixel(&mut self, point: Point) -> Option<&mut u32> {
        let width = self.game.width;
        self.bounding_box().contains(point).then(|| &mut self.pixels_mut()[point.y as usize * width + point.x as usize])
    }

    /// Lines of text on a darkened panel, with `extra_height` free below them. Returns that free part.
    pub(crate) fn panel(&mut self, text: &str, place: Place, extra_height: u32) -> Rectangle {
        let font = if matches!(place, Place::Corner) { &font::SMALL } else { &font::BODY };
        let glyph = font.cell_size();
        let width_of = |line: &str| font.width(line);
        let text_size =
            Size::new(text.lines().map(width_of).max().unwrap_or(0), text.lines().count() as u32 * glyph.height);
        let size = text_size + Size::new(2 * PADDING, 2 * PADDING + extra_height);
        let centred = Rectangle::with_center(self.bounding_box().center(), size).top_left;
        let corner = match place {
            // Games keep their scores at the top, and RetroArch its messages at the bottom left.
            Place::Corner => Point::new(-MARGIN, -MARGIN) + self.size() - size,
            Place::Top => Point::new(centred.x, MARGIN + 24),
            Place::Centre => centred,
        };
        for point in Rectangle::new(corner, size).points() {
            if let Some(pixel) = self.pixel(point) {
                *pixel = (*pixel >> 2 & 0x3F_3F_3F) + 0x08_08_18;
            }
        }
        let mut at = corner + Size::new_equal(PADDING);
        for line in text.lines() {
            let indent = if matches!(place, Place::Corner) { 0 } else { (text_size.width - width_of(line)) / 2 };
            self.text(line, at + Size::new(indent, 0), Align::Left, Pen { font, scale: 1, colour: Rgb888::WHITE });
            at.y += glyph.height as i32;
        }
        Rectangle::new(at, Size::new(text_size.width, extra_height))
    }

    /// One line, with its top at `at`.
    pub(crate) fn text(&mut self, text: &str, at: Point, align: Align, Pen { font, scale, colour }: Pen) {
        let width = (font.width(text) * scale) as i32;
        let origin = at - Point::new(width * align as i32 / 2, 0);
        font.draw(text, colour, &mut Magnified { canvas: self, origin, scale });
    }

    pub(crate) fn fill(&mut self, area: Rectangle, colour: Rgb888) {
        let area = area.intersection(&self.bounding_box());
        for row in area.rows() {
            let start = row as usize * self.game.width + area.top_left.x as usize;
            self.pixels_mut()[start..][..area.size.width as usize].fill(colour.into_storage());
        }
    }

    /// Leaves a trace of the whole picture over `colour`, which must be dark.
    pub(crate) fn dim(&mut self, colour: Rgb888) {
        for pixel in self.pixels_mut() {
            *pixel = (*pixel >> 4 & 0x0F_0F_0F) + colour.into_storage();
        }
    }

    pub(crate) fn line(&mut self, from: Point, to: Point, colour: Rgb888) {
        let Ok(()) = Line::new(from, to).into_styled(PrimitiveStyle::with_stroke(colour, 1)).draw(self);
    }

    pub(crate) fn crosshair(&mut self, (x, y): (i32, i32)) {
        for (shift, colour) in [(1, Rgb888::BLACK), (0, Rgb888::WHITE)] {
            let centre = Point::new(x + shift, y + shift);
            self.line(centre - Size::new(4, 0), centre + Size::new(4, 0), colour);
            self.line(centre - Size::new(0, 4), centre + Size::new(0, 4), colour);
        }
    }
}

impl OriginDimensions for Canvas<'_> {
    fn size(&self) -> Size {
        Size::new(self.game.width as u32, self.game.height as u32)
    }
}

impl DrawTarget for Canvas<'_> {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(point, colour) in pixels {
            if let Some(pixel) = self.pixel(point) {
                *pixel = colour.into_storage();
            }
        }
        Ok(())
    }
}

struct Magnified<'a, 'b> {
    canvas: &'a mut Canvas<'b>,
    origin: Point,
    scale: u32,
}

impl OriginDimensions for Magnified<'_, '_> {
    fn size(&self) -> Size {
        self.canvas.size()
    }
}

impl DrawTarget for Magnified<'_, '_> {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(point, colour) in pixels {
            self.canvas
                .fill(Rectangle::new(self.origin + point * self.scale as i32, Size::new_equal(self.scale)), colour);
        }
        Ok(())
    }
}

//! Text and shapes over the game's picture.

use std::convert::Infallible;

use contra_machine::{Picture, PixelFormat};
use embedded_graphics::{
    pixelcolor::Rgb888,
    prelude::*,
    primitives::{Line, PrimitiveStyle, Rectangle},
};

use super::{
    font::{self, Font},
    scaling::Axis,
};

/// Clear of the eight pixels at each edge that a television hides, and that a frontend may crop.
pub(crate) const MARGIN: i32 = 12;
/// The size that everything is laid out for, whatever the picture's.
pub(crate) const LAYOUT: Size = Size::new(256, 240);
/// This much of the two margins may be missing from a smaller picture.
const SPARE: u32 = 20;
const PADDING: u32 = 3;

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Corner,
    Bottom,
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
    across: Axis,
    down: Axis,
}

impl<'a> Canvas<'a> {
    pub(crate) fn new(game: &'a Picture, copy: &'a mut Picture) -> Self {
        let across = Axis::fit(game.width(), LAYOUT.width, SPARE);
        let down = Axis::fit(game.height(), LAYOUT.height, SPARE);
        Self { game, copy, is_copied: false, across, down }
    }

    pub(crate) fn finish(self) -> &'a Picture {
        if self.is_copied { self.copy } else { self.game }
    }

    fn pixels_mut(&mut self) -> &mut [u32] {
        if !self.is_copied {
            self.is_copied = true;
            self.copy_game();
        }
        self.copy.pixels_mut()
    }

    fn copy_game(&mut self) {
        let (width, times) = (self.across.pixels, self.across.magnification);
        self.copy.reshape((width, self.down.pixels), PixelFormat::Xrgb8888);
        for (at, row) in self.copy.pixels_mut().chunks_mut(width.max(1)).enumerate() {
            self.game.read_from_row(at / self.down.magnification, &mut row[..self.game.width()]);
            if times > 1 {
                // From the right, so that no pixel is overwritten before it has been read.
                for column in (0..width).rev() {
                    row[column] = row[column / times];
                }
            }
        }
    }

    /// Lets `change` have each row of the pixels in that part of the layout.
    fn change_rows(&mut self, area: Rectangle, mut change: impl FnMut(&mut [u32])) {
        let (columns, width) = (self.across.pixels_of(area.columns()), self.across.pixels);
        for row in self.down.pixels_of(area.rows()) {
            change(&mut self.pixels_mut()[row * width..][columns.clone()]);
        }
    }

    /// Darkens it enough for white text.
    pub(crate) fn shade(&mut self, area: Rectangle) {
        self.change_rows(area, |row| {
            for pixel in row {
                *pixel = (*pixel >> 3 & 0x1F_1F_1F) + 0x08_08_18;
            }
        });
    }

    /// Lines of text on a darkened panel, with `extra_height` free below them. Returns that free part.
    pub(crate) fn panel(&mut self, text: &str, place: Place, extra_height: u32) -> Rectangle {
        let font = if matches!(place, Place::Centre) { &font::BODY } else { &font::SMALL };
        let glyph = font.cell_size();
        let width_of = |line: &str| font.width(line);
        let text_size =
            Size::new(text.lines().map(width_of).max().unwrap_or(0), text.lines().count() as u32 * glyph.height);
        let size = text_size + Size::new(2 * PADDING, 2 * PADDING + extra_height);
        let centred = Rectangle::with_center(self.bounding_box().center(), size).top_left;
        let corner = match place {
            Place::Corner => Point::new(-MARGIN, -MARGIN) + self.size() - size,
            Place::Bottom => Point::new(centred.x, (LAYOUT.height - size.height) as i32 - MARGIN),
            Place::Centre => centred,
        };
        self.shade(Rectangle::new(corner, size));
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
        self.change_rows(area, |row| row.fill(colour.into_storage()));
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

    /// At one of the game's own pixels.
    pub(crate) fn crosshair(&mut self, (x, y): (i32, i32)) {
        let (x, y) = (self.across.point_over(x), self.down.point_over(y));
        for (shift, colour) in [(1, Rgb888::BLACK), (0, Rgb888::WHITE)] {
            let centre = Point::new(x + shift, y + shift);
            self.line(centre - Size::new(4, 0), centre + Size::new(4, 0), colour);
            self.line(centre - Size::new(0, 4), centre + Size::new(0, 4), colour);
        }
    }
}

impl OriginDimensions for Canvas<'_> {
    fn size(&self) -> Size {
        LAYOUT
    }
}

impl DrawTarget for Canvas<'_> {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(point, colour) in pixels {
            self.fill(Rectangle::new(point, Size::new_equal(1)), colour);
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

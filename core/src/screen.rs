//! The picture that the frontend gets: painted, drawn on and cropped.

use contra_console::{Console, HEIGHT, Painter, Palette, Region, WIDTH};

use crate::{
    drawing::Canvas,
    libretro::{Frontend, Geometry, Timing},
    options::Options,
};

pub(crate) const OVERSCAN: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aspect {
    Television,
    FourByThree,
    SquarePixels,
}

/// The options about the picture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Look {
    pub(crate) aspect: Aspect,
    pub(crate) crop_sides: bool,
    pub(crate) crop_top_and_bottom: bool,
    pub(crate) palette: Palette,
    pub(crate) ntsc_filter: bool,
}

impl Look {
    fn margins(self) -> (usize, usize) {
        (usize::from(self.crop_sides) * OVERSCAN, usize::from(self.crop_top_and_bottom) * OVERSCAN)
    }

    fn timing(self, region: Region) -> Timing {
        let (side, top) = self.margins();
        let (width, height) = (WIDTH - 2 * side, HEIGHT - 2 * top);
        let square = width as f32 / height as f32;
        let aspect = match (self.aspect, region) {
            (Aspect::Television, Region::Ntsc) => square * 8.0 / 7.0,
            (Aspect::Television, _) => square * 1.386,
            (Aspect::FourByThree, _) => 4.0 / 3.0,
            (Aspect::SquarePixels, _) => square,
        };
        Timing { geometry: Geometry { width, height, aspect }, frame_rate: region.frame_rate() }
    }

    /// The console's pixel under a point, which the frontend gives from edge to edge of what it shows.
    pub(crate) fn pixel_at(self, x: i16, y: i16) -> (u8, u8) {
        let scale = |at: i16, len: usize, margin: usize| {
            (margin + (i32::from(at) + 0x8000) as usize * (len - 2 * margin) / 0x1_0000) as u8
        };
        (scale(x, WIDTH, self.margins().0), scale(y, HEIGHT, self.margins().1))
    }
}

pub(crate) fn default_timing() -> Timing {
    Options::default().look.timing(Region::Ntsc)
}

pub(crate) struct Screen {
    look: Look,
    painter: Painter,
    timing: Timing,
    /// The last frame that was played, which a hold shows again.
    game: Vec<u32>,
    shown: Vec<u32>,
}

impl Screen {
    pub(crate) fn new(look: Look, region: Region) -> Self {
        let (painter, blank) = (Painter::new(look.palette, look.ntsc_filter), vec![0; WIDTH * HEIGHT]);
        Self { look, painter, timing: look.timing(region), game: blank.clone(), shown: blank }
    }

    pub(crate) fn timing(&self) -> Timing {
        self.timing
    }

    pub(crate) fn adjust(&mut self, frontend: &Frontend, look: Look, region: Region) {
        if std::mem::replace(&mut self.look, look) != look {
            self.painter = Painter::new(look.palette, look.ntsc_filter);
        }
        let before = std::mem::replace(&mut self.timing, look.timing(region));
        if before != self.timing {
            frontend.change_timing(before, self.timing);
        }
    }

    pub(crate) fn paint(&mut self, console: &Console) {
        self.painter.paint(console, &mut self.game);
    }

    pub(crate) fn show(&mut self, frontend: &Frontend, draw: impl FnOnce(&mut Canvas<'_>)) {
        let mut canvas = Canvas::new(&self.game, &mut self.shown);
        draw(&mut canvas);
        let ((side, top), geometry) = (self.look.margins(), self.timing.geometry);
        if side == 0 {
            return frontend.show(&canvas.pixels()[top * WIDTH..], geometry);
        }
        for row in 0..geometry.height {
            let start = (top + row) * WIDTH + side;
            canvas.pixels_mut().copy_within(start..start + geometry.width, row * geometry.width);
        }
        frontend.show(canvas.pixels(), geometry);
    }
}

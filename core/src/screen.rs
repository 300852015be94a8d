//! The picture that the frontend gets: painted, drawn on and cropped.

use contra_console::{Console, HEIGHT, Painter, Region, WIDTH};

use crate::{
    drawing::Canvas,
    libretro::{Frontend, Timing},
    look::Look,
};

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

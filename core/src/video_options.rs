//! The options about the shape of the picture.

use contra_nes::{HEIGHT, Region, WIDTH};

use crate::libretro::{Geometry, Timing};

/// The pixels at each edge that a television hides.
const OVERSCAN: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aspect {
    Television,
    FourByThree,
    SquarePixels,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct VideoOptions {
    pub(crate) aspect: Aspect,
    pub(crate) crop_sides: bool,
    pub(crate) crop_top_and_bottom: bool,
}

impl VideoOptions {
    /// The pixels cropped from each side, and from the top and the bottom.
    pub(crate) fn margins(self) -> (usize, usize) {
        (usize::from(self.crop_sides) * OVERSCAN, usize::from(self.crop_top_and_bottom) * OVERSCAN)
    }

    pub(crate) fn timing(self, region: Region) -> Timing {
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
    pub(crate) fn pixel_at(self, x: i16, y: i16) -> (u16, u16) {
        let scale = |at: i16, len: usize, margin: usize| {
            (margin + (i32::from(at) + 0x8000) as usize * (len - 2 * margin) / 0x1_0000) as u16
        };
        (scale(x, WIDTH, self.margins().0), scale(y, HEIGHT, self.margins().1))
    }
}

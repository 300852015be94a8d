//! The options about the shape of the picture.

use contra_nes::{HEIGHT, Region, WIDTH};

/// The pixels at each edge that a television hides.
const OVERSCAN: usize = 8;

/// The shape of the picture on screen.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are named as in the options")]
pub enum Aspect {
    Television,
    FourByThree,
    SquarePixels,
}

/// How the console's picture is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct VideoOptions {
    pub(crate) aspect: Aspect,
    pub(crate) crop_sides: bool,
    pub(crate) crop_top_and_bottom: bool,
}

impl VideoOptions {
    /// The pixels cropped from each side, and from the top and the bottom.
    pub fn margins(self) -> (usize, usize) {
        (usize::from(self.crop_sides) * OVERSCAN, usize::from(self.crop_top_and_bottom) * OVERSCAN)
    }

    /// The width and height of what is left, in pixels.
    pub fn size(self) -> (usize, usize) {
        let (side, top) = self.margins();
        (WIDTH - 2 * side, HEIGHT - 2 * top)
    }

    /// Its width over its height on screen.
    pub fn aspect_ratio(self, region: Region) -> f32 {
        let (width, height) = self.size();
        let square = width as f32 / height as f32;
        match (self.aspect, region) {
            (Aspect::Television, Region::Ntsc) => square * 8.0 / 7.0,
            (Aspect::Television, _) => square * 1.386,
            (Aspect::FourByThree, _) => 4.0 / 3.0,
            (Aspect::SquarePixels, _) => square,
        }
    }

    /// The console's pixel under a point, which the frontend gives from edge to edge of what it shows.
    pub fn pixel_at(self, x: i16, y: i16) -> (u8, u8) {
        let scale = |at: i16, len: usize, margin: usize| {
            (margin + (i32::from(at) + 0x8000) as usize * (len - 2 * margin) / 0x1_0000) as u8
        };
        (scale(x, WIDTH, self.margins().0), scale(y, HEIGHT, self.margins().1))
    }
}

//! Fits what Contra draws, which is laid out for the NES's picture, to a picture of any size.

use std::ops::Range;

/// A picture with too few pixels for Contra's text is made up to this many times as wide or high.
pub const MAX_MAGNIFICATION: usize = 4;

/// How the layout lies along the picture's width, or its height. It is centred.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// Each of the game's pixels becomes this many.
    pub(super) magnification: usize,
    /// Each of the layout's points is this many pixels of the magnified picture.
    pixels_a_point: i32,
    /// The pixel at which the layout begins. It is negative if the layout's margin is cut off.
    origin: i32,
    /// Of the magnified picture.
    pub(super) pixels: usize,
}

impl Axis {
    /// The largest fit that cuts off no more than the `spare` points of the layout.
    pub(super) fn fit(game_pixels: usize, points: u32, spare: u32) -> Self {
        let needed = (points - spare) as usize;
        let pixels_a_point = |magnification: usize| game_pixels * magnification / needed;
        let size_on_screen = |&magnification: &usize| 1000 * pixels_a_point(magnification) / magnification;
        let magnification = match pixels_a_point(1) {
            // Of equally good ones, this gives the least.
            0 if pixels_a_point(MAX_MAGNIFICATION) > 0 => {
                (2..=MAX_MAGNIFICATION).rev().max_by_key(size_on_screen).unwrap_or(1)
            }
            0 => MAX_MAGNIFICATION,
            _ => 1,
        };
        let (pixels, pixels_a_point) = (game_pixels * magnification, pixels_a_point(magnification).max(1) as i32);
        Self { magnification, pixels_a_point, origin: (pixels as i32 - points as i32 * pixels_a_point) / 2, pixels }
    }

    /// The pixels that those points cover.
    pub(super) fn pixels_of(self, points: Range<i32>) -> Range<usize> {
        let pixel = |point: i32| (self.origin + point * self.pixels_a_point).clamp(0, self.pixels as i32) as usize;
        pixel(points.start)..pixel(points.end)
    }

    /// The point that lies over one of the game's own pixels.
    pub(super) fn point_over(self, game_pixel: i32) -> i32 {
        (game_pixel * self.magnification as i32 - self.origin).div_euclid(self.pixels_a_point)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_but_the_spare_margin_is_shown_at_half_size_or_more_in_any_picture() {
        for height in 55..2200 {
            let axis = Axis::fit(height, 240, 20);
            let shown = axis.pixels_of(10..230).len();
            assert!(shown.is_multiple_of(220) && shown > axis.pixels / 2, "{height}");
            assert!(axis.magnification == 1 || height < 220, "{height}");
        }
        assert_eq!(Axis::fit(240, 240, 20).pixels_of(7..9), 7..9);
    }
}

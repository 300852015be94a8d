//! A frame's picture, in any of libretro's pixel formats.

use bytemuck::{cast_slice, cast_slice_mut};

/// How a pixel's colour is packed, from its highest bit to its lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PixelFormat {
    /// In 16 bits, with five for each colour. A libretro core that never names a format has this one.
    #[default]
    Xrgb1555,
    /// In 32 bits, with eight for each colour. Contra draws in this format.
    Xrgb8888,
    /// In 16 bits, with six for green and five for the others.
    Rgb565,
}

impl PixelFormat {
    /// Two or four.
    pub fn bytes_a_pixel(self) -> usize {
        match self {
            Self::Xrgb1555 | Self::Rgb565 => 2,
            Self::Xrgb8888 => 4,
        }
    }
}

/// Rows of pixels, with no gaps between them.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    width: usize,
    height: usize,
    format: PixelFormat,
    /// Each holds one pixel of 32 bits, or two of 16.
    words: Vec<u32>,
}

impl Default for Picture {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

impl Picture {
    /// A black one in XRGB8888.
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height, format: PixelFormat::Xrgb8888, words: vec![0; width * height] }
    }

    /// In pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// In pixels.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Of its pixels.
    pub fn format(&self) -> PixelFormat {
        self.format
    }

    fn byte_len(&self) -> usize {
        self.width * self.height * self.format.bytes_a_pixel()
    }

    /// Its pixels, in any format.
    pub fn bytes(&self) -> &[u8] {
        &cast_slice(&self.words)[..self.byte_len()]
    }

    /// The pixels of a picture that is known to be in XRGB8888.
    pub fn pixels(&self) -> &[u32] {
        assert_eq!(self.format, PixelFormat::Xrgb8888);
        &self.words
    }

    /// The same, to draw on.
    pub fn pixels_mut(&mut self) -> &mut [u32] {
        assert_eq!(self.format, PixelFormat::Xrgb8888);
        &mut self.words
    }

    /// Gives it another size or format. Returns its bytes, which are all to be overwritten.
    pub fn reshape(&mut self, (width, height): (usize, usize), format: PixelFormat) -> &mut [u8] {
        (self.width, self.height, self.format) = (width, height, format);
        let len = self.byte_len();
        self.words.resize(len.div_ceil(size_of::<u32>()), 0);
        let (bytes, padding) = cast_slice_mut(&mut self.words).split_at_mut(len);
        padding.fill(0);
        bytes
    }

    /// Fills `pixels` with this picture's, in XRGB8888, from the start of that row on.
    pub fn read_from_row(&self, row: usize, pixels: &mut [u32]) {
        let range = row * self.width..row * self.width + pixels.len();
        match self.format {
            PixelFormat::Xrgb1555 => widen::<5>(&cast_slice(&self.words)[range], pixels),
            PixelFormat::Rgb565 => widen::<6>(&cast_slice(&self.words)[range], pixels),
            PixelFormat::Xrgb8888 => pixels.copy_from_slice(&self.words[range]),
        }
    }

    /// This picture if it is in that format, and otherwise a copy in `converted`.
    pub fn in_format<'a>(&'a self, format: PixelFormat, converted: &'a mut Self) -> &'a Self {
        if self.format == format {
            return self;
        }
        let bytes = converted.reshape((self.width, self.height), format);
        let mut widened = Self::default();
        match format {
            PixelFormat::Xrgb8888 => self.read_from_row(0, cast_slice_mut(bytes)),
            PixelFormat::Xrgb1555 => narrow::<5>(self.in_format(PixelFormat::Xrgb8888, &mut widened).pixels(), bytes),
            PixelFormat::Rgb565 => narrow::<6>(self.in_format(PixelFormat::Xrgb8888, &mut widened).pixels(), bytes),
        }
        converted
    }
}

/// Each colour's top bits are repeated below it, so that white stays white. The work is done in 16 bits, of which a vector
/// holds twice as many.
fn widen<const GREEN_BITS: u32>(narrow: &[u16], wide: &mut [u32]) {
    for (pixel, packed) in wide.iter_mut().zip(narrow) {
        let colour = |shift: u32, bits: u32| {
            let level = packed >> shift & ((1 << bits) - 1);
            level << (8 - bits) | level >> (2 * bits - 8)
        };
        let green_and_blue = colour(5, GREEN_BITS) << 8 | colour(0, 5);
        *pixel = u32::from(colour(5 + GREEN_BITS, 5)) << 16 | u32::from(green_and_blue);
    }
}

fn narrow<const GREEN_BITS: u32>(wide: &[u32], narrow: &mut [u8]) {
    for (packed, pixel) in narrow.as_chunks_mut().0.iter_mut().zip(wide) {
        let colour = |shift: u32, bits: u32| (pixel >> shift & 0xFF) >> (8 - bits);
        *packed =
            ((colour(16, 5) << (5 + GREEN_BITS) | colour(8, GREEN_BITS) << 5 | colour(0, 5)) as u16).to_ne_bytes();
    }
}

#[cfg(test)]
mod tests {
    use super::{PixelFormat::*, *};

    fn one_row(format: PixelFormat, pixels: &[u16]) -> Picture {
        let mut picture = Picture::default();
        picture.reshape((pixels.len(), 1), format).copy_from_slice(cast_slice(pixels));
        picture
    }

    #[test]
    fn every_16_bit_colour_is_the_same_again_after_it_has_been_drawn_around() {
        for (format, white) in [(Xrgb1555, 0x7FFF), (Rgb565, 0xFFFF)] {
            let picture = one_row(format, &Vec::from_iter(0..=white));
            let (mut wide, mut narrow) = Default::default();
            assert!(picture.in_format(Xrgb8888, &mut wide).in_format(format, &mut narrow) == &picture);
            assert_eq!(wide.pixels().last(), Some(&0xFF_FFFF));
        }
    }

    #[test]
    fn red_green_and_blue_stay_so_in_every_format() {
        let picture = one_row(Xrgb1555, &[0x7C00, 0x03E0, 0x001F]);
        let mut converted = Picture::new(4, 4);
        converted.pixels_mut().fill(u32::MAX);
        assert!(picture.in_format(Rgb565, &mut converted) == &one_row(Rgb565, &[0xF800, 0x07E0, 0x001F]));
        assert_eq!(picture.in_format(Xrgb8888, &mut converted).pixels(), [0xFF_0000, 0xFF00, 0xFF]);
    }
}

//! Turns a core's pixels into a [`Picture`]'s.

use contra_machine::Picture;

/// A picture with a longer side than this is ignored.
pub(crate) const MAX_SIDE: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PixelFormat {
    /// What a core that never says has.
    #[default]
    Xrgb1555,
    Xrgb8888,
    Rgb565,
}

impl PixelFormat {
    pub(crate) fn bytes_a_pixel(self) -> usize {
        match self {
            Self::Xrgb1555 | Self::Rgb565 => 2,
            Self::Xrgb8888 => 4,
        }
    }
}

/// A picture in a core's memory.
pub(crate) struct CorePicture<'a> {
    pub(crate) format: PixelFormat,
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// The bytes from the start of one row to the start of the next.
    pub(crate) pitch: usize,
    /// They end with the last pixel of the last row.
    pub(crate) bytes: &'a [u8],
}

impl CorePicture<'_> {
    /// It is always inlined, so that its caller can have it compiled for wider vectors.
    #[inline(always)]
    pub(crate) fn copy_to(&self, picture: &mut Picture) {
        picture.width = self.width;
        picture.height = self.height;
        picture.pixels.resize(self.width * self.height, 0);
        for (row, bytes) in picture.pixels.chunks_exact_mut(self.width).zip(self.bytes.chunks(self.pitch)) {
            match self.format {
                PixelFormat::Xrgb1555 => widen_row::<5>(row, bytes),
                PixelFormat::Rgb565 => widen_row::<6>(row, bytes),
                PixelFormat::Xrgb8888 => {
                    for (pixel, bytes) in row.iter_mut().zip(bytes.as_chunks().0) {
                        *pixel = u32::from_ne_bytes(*bytes) & 0xFF_FFFF;
                    }
                }
            }
        }
    }
}

/// Each colour's top bits are repeated below it, so that white stays white. The work is done in 16 bits, of which a vector
/// holds twice as many.
#[inline(always)]
fn widen_row<const GREEN_BITS: u32>(row: &mut [u32], bytes: &[u8]) {
    for (pixel, bytes) in row.iter_mut().zip(bytes.as_chunks().0) {
        let packed = u16::from_ne_bytes(*bytes);
        let widen = |shift: u32, bits: u32| {
            let colour = packed >> shift & ((1 << bits) - 1);
            colour << (8 - bits) | colour >> (2 * bits - 8)
        };
        let green_and_blue = widen(5, GREEN_BITS) << 8 | widen(0, 5);
        *pixel = u32::from(widen(5 + GREEN_BITS, 5)) << 16 | u32::from(green_and_blue);
    }
}

//! Turns the console's colour numbers into pixels.

use tetanes_core::video::Video;

use crate::{
    console::Console,
    constants::{COLOURS, HEIGHT, WIDTH},
    palette::Colours,
};

/// Paints pictures in one palette, or through a simulated NTSC signal.
pub struct Painter {
    colours: Colours,
    with_extra_sprites: Box<[u16; WIDTH * HEIGHT]>,
    /// The NTSC filter's output, if it is on.
    filtered: Option<Box<[u8; WIDTH * HEIGHT * 4]>>,
}

impl Painter {
    /// The NTSC filter makes its own colours, so it overrides `colours`.
    pub fn new(colours: Colours, ntsc_filter: bool) -> Self {
        Self { colours, with_extra_sprites: zeroed(), filtered: ntsc_filter.then(zeroed) }
    }

    /// Writes `console`'s last picture as XRGB8888.
    pub fn paint(&mut self, console: &Console, pixels: &mut [u32]) {
        let frame = &console.bus.ppu.frame;
        let mut picture = &*frame.buffer;
        if self.filtered.is_some() || !console.extra_sprites.is_empty() {
            // The filter indexes a table by these, and a forged state can leave any number in the picture.
            for (to, from) in self.with_extra_sprites.iter_mut().zip(picture) {
                *to = from % COLOURS as u16;
            }
            console.extra_sprites.paint(&mut self.with_extra_sprites[..]);
            picture = &self.with_extra_sprites;
        }
        if let Some(filtered) = &mut self.filtered {
            Video::apply_ntsc_filter(picture, frame.count, filtered);
            for (pixel, rgba) in pixels.iter_mut().zip(filtered.chunks_exact(4)) {
                *pixel = u32::from_be_bytes([0, rgba[0], rgba[1], rgba[2]]);
            }
        } else {
            for (pixel, &number) in pixels.iter_mut().zip(picture.iter()) {
                *pixel = self.colours.0[usize::from(number) % COLOURS];
            }
        }
    }
}

/// Never on the stack, which may be a frontend's small one.
fn zeroed<T: Clone + Default, const LEN: usize>() -> Box<[T; LEN]> {
    vec![T::default(); LEN].try_into().ok().expect("the lengths are equal")
}

//! Turns the console's colour numbers into pixels.

use tetanes_core::{ppu::Ppu, video::Video};

use crate::{
    console::Console,
    constants::{COLOURS, HEIGHT, WIDTH},
};

/// A NES makes a television signal, not colours, so there is more than one right palette.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    /// As a television decodes the signal.
    Composite,
    /// The same with more saturation.
    Vivid,
    /// The table that early emulators shared.
    Classic,
    /// A black-and-white television.
    Greyscale,
}

/// Paints pictures in one palette, or through a simulated NTSC signal.
pub struct Painter {
    colours: [u32; COLOURS],
    with_extra_sprites: Box<[u16; WIDTH * HEIGHT]>,
    /// The NTSC filter's output, if it is on.
    filtered: Option<Box<[u8; WIDTH * HEIGHT * 4]>>,
}

impl Painter {
    /// The NTSC filter makes its own colours, so it overrides `palette`.
    pub fn new(palette: Palette, ntsc_filter: bool) -> Self {
        Self {
            colours: std::array::from_fn(|number| pack(colour(palette, number))),
            with_extra_sprites: zeroed(),
            filtered: ntsc_filter.then(zeroed),
        }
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
                *pixel = self.colours[usize::from(number) % COLOURS];
            }
        }
    }
}

/// Never on the stack, which may be a frontend's small one.
fn zeroed<T: Clone + Default, const LEN: usize>() -> Box<[T; LEN]> {
    vec![T::default(); LEN].try_into().ok().expect("the lengths are equal")
}

fn colour(palette: Palette, number: usize) -> [f32; 3] {
    let composite = |number: usize| std::array::from_fn(|channel| f32::from(Ppu::NTSC_PALETTE[number * 3 + channel]));
    let [red, green, blue]: [f32; 3] = composite(number);
    let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
    match palette {
        Palette::Composite => [red, green, blue],
        Palette::Vivid => [red, green, blue].map(|channel| luma + (channel - luma) * 1.3),
        Palette::Greyscale => [luma; 3],
        Palette::Classic => {
            let (plain, emphasis) = (<[u8; 3]>::from(Ppu::SYSTEM_PALETTE[number % 64]), number / 64);
            // Emphasising one channel dims the other two.
            std::array::from_fn(|channel| {
                f32::from(plain[channel]) * if emphasis & !(1 << channel) == 0 { 1.0 } else { 0.8 }
            })
        }
    }
}

fn pack(colour: [f32; 3]) -> u32 {
    let [red, green, blue] = colour.map(|channel| channel.round() as u8);
    u32::from_be_bytes([0, red, green, blue])
}

//! Each palette, as a table of colours.

use tetanes_core::ppu::Ppu;

use super::{
    colour_number::{ColourNumber, PLAIN_COLOURS},
    television::Television,
};
use crate::constants::COLOURS;

/// A `.pal` file that has every colour with every emphasis.
pub const MAX_PALETTE_FILE_LEN: usize = COLOURS * 3;

/// The 2C03's own table, with an octal digit each for red, green and blue, as the NESdev wiki's page "PPU palettes" gives it.
#[rustfmt::skip]
const RGB_CHIP: [u16; PLAIN_COLOURS] = [
    0o333, 0o014, 0o006, 0o326, 0o403, 0o503, 0o510, 0o420, 0o320, 0o120, 0o031, 0o040, 0o022, 0, 0, 0,
    0o555, 0o036, 0o027, 0o407, 0o507, 0o704, 0o700, 0o630, 0o430, 0o140, 0o040, 0o053, 0o044, 0, 0, 0,
    0o777, 0o357, 0o447, 0o637, 0o707, 0o737, 0o740, 0o750, 0o660, 0o360, 0o070, 0o276, 0o077, 0, 0, 0,
    0o777, 0o567, 0o657, 0o757, 0o747, 0o755, 0o764, 0o772, 0o773, 0o572, 0o473, 0o276, 0o467, 0, 0, 0,
];

/// A NES makes a television signal, not colours, so there is more than one right palette.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    /// The engine's decoding of the signal.
    Composite,
    /// The same with more saturation.
    Vivid,
    /// The table that early emulators shared.
    Classic,
    /// A black-and-white television.
    Greyscale,
    /// A television that follows the NTSC standard.
    NtscTelevision,
    /// A PAL console on a PAL television.
    PalTelevision,
    /// An American Sony television.
    SonyAmerican,
    /// A Japanese Sony television.
    SonyJapanese,
    /// The picture chip of the PlayChoice-10 arcade machine, which puts out red, green and blue.
    PlayChoice,
    /// The player's own [`Colours`]. Without those it is [`Self::Composite`].
    Custom,
}

/// An XRGB8888 pixel for each colour number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Colours(pub(crate) [u32; COLOURS]);

/// Why a file is not a palette.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it has {len} bytes, and a NES palette has 192, or 1,536 with emphasis")]
pub struct PaletteError {
    len: usize,
}

impl Colours {
    /// The file has a byte each of red, green and blue, for 64 colours or for all 512.
    pub fn from_pal_file(file: &[u8]) -> Result<Self, PaletteError> {
        /// Tile editors save 256 colours, of which the console's are the first.
        const EDITORS_COLOURS: usize = 256;
        let (entries, rest) = file.as_chunks::<3>();
        match (entries.len(), rest) {
            (COLOURS, []) => Ok(Self::from_fn(|colour| entries[colour.0].map(f32::from))),
            (PLAIN_COLOURS | EDITORS_COLOURS, []) => {
                Ok(Self::from_fn(|colour| emphasised(entries[colour.without_emphasis()], colour)))
            }
            _ => Err(PaletteError { len: file.len() }),
        }
    }

    /// Channels are clipped to the range from 0 to 255.
    fn from_fn(channels_of: impl Fn(ColourNumber) -> [f32; 3]) -> Self {
        Self(std::array::from_fn(|number| {
            let [red, green, blue] = channels_of(ColourNumber(number)).map(|channel| channel.round() as u8);
            u32::from_be_bytes([0, red, green, blue])
        }))
    }
}

impl From<Palette> for Colours {
    fn from(palette: Palette) -> Self {
        Self::from_fn(|colour| match palette {
            Palette::Composite | Palette::Custom => composite(colour),
            Palette::Vivid => saturated(composite(colour), 1.3),
            Palette::Greyscale => saturated(composite(colour), 0.0),
            Palette::Classic => emphasised(Ppu::SYSTEM_PALETTE[colour.without_emphasis()].into(), colour),
            Palette::NtscTelevision => Television::NTSC.decode(colour),
            Palette::PalTelevision => Television::PAL.decode(colour),
            Palette::SonyAmerican => Television::SONY_AMERICAN.decode(colour),
            Palette::SonyJapanese => Television::SONY_JAPANESE.decode(colour),
            Palette::PlayChoice => rgb_chip(colour),
        })
    }
}

fn composite(colour: ColourNumber) -> [f32; 3] {
    std::array::from_fn(|channel| f32::from(Ppu::NTSC_PALETTE[colour.0 * 3 + channel]))
}

fn saturated([red, green, blue]: [f32; 3], saturation: f32) -> [f32; 3] {
    let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
    [red, green, blue].map(|channel| luma + (channel - luma) * saturation)
}

/// For a table that has no emphasis of its own: emphasising one channel dims the other two.
fn emphasised(plain: [u8; 3], colour: ColourNumber) -> [f32; 3] {
    std::array::from_fn(|channel| {
        let is_dimmed = (0..3).any(|other| other != channel && colour.emphasises(other));
        f32::from(plain[channel]) * if is_dimmed { 0.8 } else { 1.0 }
    })
}

/// The chip itself turns an emphasised channel fully on, which whites out the games that dim their picture by emphasising
/// all three. So emphasis works here as it does on a home console.
fn rgb_chip(colour: ColourNumber) -> [f32; 3] {
    let digits = RGB_CHIP[colour.without_emphasis()];
    emphasised([6, 3, 0].map(|shift| ((digits >> shift & 7) * 255 / 7) as u8), colour)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RED_EMPHASIS: usize = 1 << 6;

    fn channels(colours: &Colours, number: usize) -> [u8; 3] {
        let [_, red, green, blue] = colours.0[number].to_be_bytes();
        [red, green, blue]
    }

    #[test]
    fn every_generated_palette_has_its_hues_and_greys_in_place() {
        use Palette::*;
        for palette in [NtscTelevision, PalTelevision, SonyAmerican, SonyJapanese, PlayChoice] {
            let colours = Colours::from(palette);
            let strongest = |number| (0..3).max_by_key(|&channel| channels(&colours, number)[channel]);
            assert_eq!([0x16, 0x1A, 0x12].map(strongest), [0, 1, 2].map(Some), "{palette:?}");
            assert_eq!([0x0F, 0x0D, 0x20].map(|number| colours.0[number]), [0, 0, 0xFF_FFFF], "{palette:?}");
            let [red, green, blue] = channels(&colours, 0x10);
            assert!(red == green && green == blue && red > channels(&colours, 0x00)[0], "{palette:?}");
            for channel in 0..3 {
                assert_eq!(strongest(0x10 | RED_EMPHASIS << channel), Some(channel), "{palette:?}");
            }
        }
    }

    #[test]
    fn a_file_of_64_colours_gets_emphasis_and_one_of_512_keeps_its_own() {
        let file: Vec<u8> = (0..MAX_PALETTE_FILE_LEN).map(|at| (at % 251) as u8).collect();
        let (short, long) = (Colours::from_pal_file(&file[..192]).unwrap(), Colours::from_pal_file(&file).unwrap());
        assert_eq!((channels(&short, 10), channels(&long, 10)), ([30, 31, 32], [30, 31, 32]));
        assert_eq!(channels(&short, 10 | RED_EMPHASIS), [30, 25, 26]);
        assert_eq!(channels(&long, 10 | RED_EMPHASIS), [222, 223, 224]);
        assert_eq!(Colours::from_pal_file(&file[..768]), Ok(short));
        for len in [0, 191, 195, 1535] {
            assert_eq!(Colours::from_pal_file(&file[..len]), Err(PaletteError { len }));
        }
    }
}

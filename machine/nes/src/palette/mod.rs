//! The colours for the console's colour numbers: built in, or from a `.pal` file.

mod colour_number;
mod table;
mod television;

pub use table::{Colours, MAX_PALETTE_FILE_LEN, Palette, PaletteError};

//! Facts about this NES that every part of it needs.

/// Goes up whenever the same input could give a different game. Only equal revisions play together.
pub const EMULATION_REVISION: u16 = 2;
/// The picture's width in pixels.
pub const WIDTH: usize = 256;
/// The picture's height in pixels.
pub const HEIGHT: usize = 240;
/// 64 colours, under each of eight settings of the emphasis bits.
pub(crate) const COLOURS: usize = 512;
/// While the PPU's clock shows this, the engine finds no dot due.
pub(crate) const FAR_FUTURE: u32 = u32::MAX - 16;

//! What a core declares about itself and its game, as plain data.

use contra_machine::PixelFormat;

/// A picture with a longer side than this is ignored.
pub(crate) const MAX_SIDE: usize = 4096;

/// What a core says of itself before it has a game.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct About {
    /// Such as "Snes9x".
    pub name: String,
    /// In any form that the core likes.
    pub version: String,
    /// Of the files that it opens, in lower case and with no dot.
    pub extensions: Vec<String>,
    /// It reads the game's file itself.
    pub needs_path: bool,
    /// It wants an archive as it is.
    pub blocks_extract: bool,
}

/// The shape and pace of a core's pictures.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Video {
    /// The usual width and height, in pixels.
    pub base_size: (u32, u32),
    /// The most that they may be.
    pub max_size: (u32, u32),
    /// With 0, it is that of `base_size`.
    pub aspect_ratio: f32,
    /// Frames a second.
    pub frame_rate: f64,
    /// Quarter turns, counter-clockwise.
    pub rotation: u32,
    /// Of its pixels.
    pub pixel_format: PixelFormat,
}

/// Something that can be plugged into a port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Controller {
    /// Its libretro number.
    pub device: u32,
    /// For the frontend's menus.
    pub name: String,
}

/// What the frontend's menus should call one input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "as in libretro's `retro_input_descriptor`")]
pub struct ButtonLabel {
    pub port: u32,
    pub device: u32,
    pub index: u32,
    pub id: u32,
    pub label: String,
}

/// One entry of a core's memory map, without its pointer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "as in libretro's `retro_memory_descriptor`")]
pub struct MemoryArea {
    pub flags: u64,
    pub start: usize,
    pub select: usize,
    pub disconnect: usize,
    pub len: usize,
    pub address_space: Option<String>,
    /// If not, it only marks addresses that lead to ROM, or to no memory.
    pub has_memory: bool,
}

/// Something that a core has for the frontend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CoreEvent {
    /// For the player to read.
    Message(String),
    /// The list of options has changed, or which of them are visible.
    OptionsChanged,
    /// The controllers have changed, or the labels of their buttons.
    ControllersChanged,
    /// The memory map has changed.
    MemoryMapChanged,
    /// A controller's motor is to change its strength.
    #[allow(missing_docs, reason = "as in libretro's `retro_set_rumble_state_t`")]
    Rumble { port: u32, effect: u32, strength: u16 },
    /// The game has ended, and the frontend is to close it.
    Shutdown,
}

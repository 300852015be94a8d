//! What the libretro cores and the page have in common: the options' meanings, the clock, the voice codec, and reading
//! the files of identities and saves.
#![forbid(unsafe_code)]

mod clock;
mod identity;
#[cfg(feature = "nes")]
mod nes_save;
#[cfg(feature = "nes")]
mod options;
mod player_options;
mod save_file;
#[cfg(feature = "nes")]
mod video_options;
mod voice;

pub use self::{
    clock::SystemClock,
    identity::read_or_create_identity,
    player_options::{PlayerOptions, next_value},
    save_file::{MAX_SAVE_LEN, SaveError, unpack_rzip, unpack_save},
    voice::{Captured, Microphone, OpusVoice},
};
#[cfg(feature = "nes")]
pub use self::{
    nes_save::{decode_save, fit_save},
    options::Options,
    video_options::{Aspect, VideoOptions},
};

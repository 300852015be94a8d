//! What the libretro core and the page have in common: the options' meanings, the clock, the voice codec, and reading
//! the files of identities and saves.
#![forbid(unsafe_code)]

mod clock;
mod identity;
mod options;
mod save_file;
mod video_options;
mod voice;

pub use self::{
    clock::SystemClock,
    identity::read_or_create_identity,
    options::{Options, next_value},
    save_file::{MAX_SAVE_LEN, SaveError, decode_save},
    video_options::{Aspect, VideoOptions},
    voice::{Captured, Microphone, OpusVoice},
};

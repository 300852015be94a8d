//! What the libretro core and the page have in common: the options' meanings, the clock, the identity file and the voice codec.
#![forbid(unsafe_code)]

mod clock;
mod identity;
mod options;
mod video_options;
mod voice;

pub use self::{
    clock::SystemClock,
    identity::read_or_create_identity,
    options::{Options, next_value},
    video_options::{Aspect, VideoOptions},
    voice::{Captured, Microphone, OpusVoice},
};

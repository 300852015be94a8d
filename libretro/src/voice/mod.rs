//! A player's microphone on this computer.

mod frontend_capture;
mod microphone;
#[cfg_attr(not(feature = "system-microphone"), path = "no_system_capture.rs")]
mod system_capture;

pub(crate) use self::microphone::NativeMicrophone;

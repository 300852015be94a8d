//! A player's microphone and voice codec on this computer.

mod device;
mod frontend_capture;
mod microphone;
#[cfg_attr(not(feature = "system-microphone"), path = "no_system_capture.rs")]
mod system_capture;

pub(crate) use self::device::NativeVoice;

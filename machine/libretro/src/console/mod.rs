//! A game in a core, with states that can be saved, loaded and sent.

mod copies;
mod emulation;
mod hashing;

pub(crate) use self::{copies::Cartridge, emulation::Console};

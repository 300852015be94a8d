//! Contra: a libretro NES core with online play inside it. Its only public interface is libretro's, in C.
#![deny(unsafe_code)]

mod cheats;
mod clock;
mod config;
mod content;
mod disk;
mod drawing;
#[allow(unsafe_code)]
mod libretro;
mod look;
mod mirrors;
mod online;
mod options;
mod pads;
mod player;
mod replays;
mod rollback;
mod room_screen;
mod screen;
mod solo;
mod stopwatch;
mod stored;
mod text_file;
mod voice;

//! Contra Link: the libretro edge around the player's own core for another console, which is called the *inner core*.
//! Its only public interface is libretro's, in C.
#![deny(unsafe_code)]

mod catalogue;
mod core_choice;
mod exposed_memory;
mod input;
mod library;
mod link_console;
mod loading;
mod namesake_saves;
mod opened_replay;
mod options;
mod saves;
mod setup;

contra_libretro_edge::export_core!(link_console::LinkConsole);

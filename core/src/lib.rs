//! Contra's NES core: the libretro edge around a NES. Its only public interface is libretro's, in C.
#![deny(unsafe_code)]

mod content;
mod controllers;
mod custom_palette;
mod exposed_memory;
mod input;
mod nes_console;
mod nes_loader;
mod patch_files;
mod screen;

contra_libretro_edge::export_core!(nes_console::NesConsole);

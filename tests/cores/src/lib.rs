//! A libretro core for Contra Link's tests. Its game is a text file of words, which say how the core is to behave.
//!
//! `game.rs` lists the words, and `console.rs` says what is in RAM and in the picture. Load the built library; linking to
//! this crate would give a program a second set of libretro's functions.

mod console;
mod exports;
mod game;

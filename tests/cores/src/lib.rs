//! A libretro core for Contra Link's tests.

//! Another libretro core, loaded as a machine.

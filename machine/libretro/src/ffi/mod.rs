//! The boundary with a core's C. It is this crate's only unsafe code.
//!
//! A core is native code that the player has installed, so it is trusted to keep to libretro's contract. Where a comment
//! here says "libretro says", that contract is the reason.

mod callbacks;
mod core_file;
mod current_call;
mod environment;
mod instance;
mod library;
mod tables;

pub use self::core_file::CoreFile;
pub(crate) use self::instance::Instance;

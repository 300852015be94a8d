//! What the Contra core tells frontends: its name, version and options.
#![forbid(unsafe_code)]

mod generated;
mod options;

pub use generated::generated_files;
pub use options::{Category, CoreOption, OPTIONS, Scope};

/// Frontends name the core's folders after it.
pub const NAME: &str = "Contra";
/// The release.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The endings of the files that the core opens: games, and invites.
pub const EXTENSIONS: &str = "nes|contra";

//! What frontends know the core by.

/// Frontends name the core's folders after it.
pub const NAME: &str = "Contra";
/// The release.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The endings of the files that the core opens: games, and invites.
pub const EXTENSIONS: &str = "nes|contra";

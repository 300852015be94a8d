//! What frontends know the core by.

/// Frontends name the core's folders after it.
pub const NAME: &str = "Contra";
/// The release.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The endings of the files that the core opens: games, invites and replays.
pub const EXTENSIONS: &str = "nes|contra|replay";

/// What a core says of itself before it is started.
#[derive(Clone, Copy, Debug)]
pub struct CoreNames {
    /// Frontends name the core's folders after it.
    pub name: &'static str,
    /// The endings of the files that it opens, with `|` between them.
    pub extensions: &'static str,
    /// It has to be given the path of a real file, and not the game in memory.
    pub needs_path: bool,
}

/// The NES core's.
pub const NES_CORE: CoreNames = CoreNames { name: NAME, extensions: EXTENSIONS, needs_path: false };

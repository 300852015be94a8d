//! All that the library asks about the console whose games it holds.

use std::path::Path;

use contra_player::{GameId, Notice};

/// Tells one console's games apart. Its methods are never called on a frame, so they may read files.
pub trait GameIdentifier: Send + 'static {
    /// Whether a game's file may have that ending, which is in lower case and has no dot.
    fn is_game_extension(&self, extension: &str) -> bool;

    /// A longer file is no game, and is not read.
    fn max_game_len(&self) -> u64;

    /// It must change whenever [`Self::identify`] could give another answer for the same files.
    fn version(&self) -> String;

    /// The file that keeps its answers. One that reads other files, or the same ones differently, needs another.
    fn cache_name(&self) -> String {
        "library.cache".into()
    }

    /// Which game that is once its patches are applied, or none if it can't be played. It is asked again when a patch with
    /// the game's name comes, goes or changes.
    fn identify(&self, game: GameFile<'_>) -> Option<GameId>;
}

/// Opens one console's games. Its methods are called only on the library's thread.
pub trait GameLoader: GameIdentifier {
    /// The console with a game in it.
    type Machine: Send + 'static;

    /// That file is about to be looked at as a save of the game at that path. An error is a message for the player.
    fn prepare_save_file(&self, _game: &Path, _save_file: &Path) -> Result<(), String> {
        Ok(())
    }

    /// The game has turned out to have a battery, and will write to that file.
    fn claim_save_file(&self, _game: &Path, _save_file: &Path) {}

    /// Switches on with that game, and with the content of its save's file, which is neither empty nor compressed. An error
    /// is a message for the player.
    fn open(&self, game: GameFile<'_>, save: Option<&[u8]>) -> Result<Opened<Self::Machine>, String>;
}

/// A game as a frontend would hand it to a core.
#[derive(Clone, Copy)]
pub struct GameFile<'a> {
    /// Such as `games/set.zip#game.nes`. A built-in game has none.
    pub path: Option<&'a Path>,
    /// Unpacked, and not patched.
    pub bytes: &'a [u8],
}

/// Puts a battery save into the content of its file, which is empty if there was none. Whatever else another emulator has
/// left in the file must stay.
pub type SaveWriter = Box<dyn Fn(&[u8], &mut Vec<u8>)>;

/// A game that has been switched on.
pub struct Opened<M> {
    /// At power-on.
    pub machine: M,
    /// None if the game saves nothing.
    pub save_writer: Option<SaveWriter>,
    /// Why the game has started without the save that it was given, in words that follow the file's name.
    pub save_problem: Option<String>,
    /// Anything else that the player should hear, as of a patch that was left out.
    pub notices: Vec<Notice>,
}

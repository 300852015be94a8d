//! What a core tells the edge about its console.

use std::{
    cell::Cell,
    path::{Path, PathBuf},
};

use contra_info::CoreNames;
use contra_library::GamePath;
use contra_library::file_access::read_start;
use contra_machine::{Buttons, Machine, Picture, PixelFormat, replay::Replay};
use contra_netplay::{Aim, SEATS, room::Invite};
use contra_player::{FoundSave, Notice, Player, Settings};

use crate::ffi::{Frontend, Timing};

/// What the frontend was asked to load. With neither a file nor a path, the core was started by itself.
#[derive(Default)]
pub struct Content<'a> {
    /// The game, unpacked and perhaps patched.
    pub file: Option<&'a [u8]>,
    /// Where it came from, which may be inside an archive.
    pub path: Option<PathBuf>,
}

impl Content<'_> {
    /// The names that the game's patches and saves go by.
    pub fn game_path(&self) -> Option<GamePath> {
        self.path.as_deref().map(GamePath::new)
    }

    /// The whole file, if it is a replay or is named as one. No content is left then. An error is a message for the player.
    pub fn take_replay(&mut self) -> Result<Option<Vec<u8>>, String> {
        let is_named_so =
            self.path.as_deref().and_then(Path::extension).is_some_and(|end| end.eq_ignore_ascii_case("replay"));
        let file = match (self.file, &self.path) {
            (Some(file), _) if is_named_so || Replay::begins(file) => file.to_vec(),
            // Just past the most that a replay may be, which is enough to refuse it.
            (None, Some(path)) if is_named_so => read_start(path, Replay::MAX_FILE_LEN + 1)
                .map_err(|error| format!("Can't read this replay: {error}."))?,
            _ => return Ok(None),
        };
        *self = Self::default();
        Ok(Some(file))
    }
}

/// A game at power-on, and what was learned while loading it.
pub struct LoadedGame<C: Console> {
    /// The frontend's side of it.
    pub console: C,
    /// The player's side of it.
    pub machine: C::Machine,
    /// What its file is called.
    pub title: String,
    /// The player has loaded no game of their own.
    pub is_built_in: bool,
    /// The invite that was opened in place of a game.
    pub invite: Option<Invite>,
    /// The file of the replay that was opened in place of a game.
    pub replay: Option<Vec<u8>>,
    /// For the first frame.
    pub notices: Vec<Notice>,
    /// The game's saves that are on the disk.
    pub found_saves: Vec<FoundSave>,
}

/// What this computer's controllers say on one frame.
pub struct FrameControls {
    /// On each pad.
    pub held: [Buttons; SEATS],
    /// Where a light gun points, if one is plugged in.
    pub light_gun: Option<Aim>,
    /// The pixel at which to mark that, if the player can't tell otherwise.
    pub crosshair: Option<(i32, i32)>,
}

/// A console as a frontend sees it: its options, controllers, memory and screen. There is one for each loaded game.
///
/// The edge decides when each method is called, and so whose game the frontend may see and change.
pub trait Console: Send + Sized + 'static {
    /// What runs the game.
    type Machine: Machine;

    /// What frontends know the core by.
    const NAMES: CoreNames;
    /// The most cheats that work at once.
    const MAX_CHEATS: usize;
    /// What the console's light gun is called.
    const LIGHT_GUN: &'static str;

    /// Declares what has to be known before a game is loaded. A frontend may ask several times, and
    /// even while a game is `loaded`.
    fn declare_core(frontend: &Frontend, loaded: Option<&Self>);

    /// For a frontend that asks before it has loaded a game.
    fn timing_without_game() -> Timing;

    /// Starts no thread and opens no socket. An error is a message for the player.
    fn load(frontend: &Frontend, content: Content<'_>) -> Result<LoadedGame<Self>, String>;

    /// Tells a new player what is particular to this console.
    fn prepare_player(&mut self, player: &mut Player<Self::Machine>);

    /// Gives a second machine the options and devices that the one on screen has been given. There is one while a
    /// game from the library is played.
    fn set_up_like_current(&self, machine: &mut Self::Machine);

    /// Declares the buttons' names and the map of memory. Returns whether the frontend has taken the map.
    fn declare_game(&mut self, frontend: &Frontend) -> bool;

    /// The length of a state file. It is asked for once, since a frontend expects it never to change.
    fn state_len(machine: &Self::Machine) -> usize;

    /// The cheats in one entry of the frontend's list. An error is a message for the player.
    fn parse_cheats(code: &str) -> Result<Vec<<Self::Machine as Machine>::Cheat>, String>;

    /// Gives the machine the console's own options. Returns whether one has changed that a match keeps as it began.
    fn read_options(&mut self, frontend: &Frontend, machine: &mut Self::Machine) -> bool;

    /// The frontend has chosen a device for a port. Returns whether that is a change which has to wait for a match to end.
    fn plug_in(&mut self, frontend: &Frontend, machine: &mut Self::Machine, port: usize, device: u32) -> bool;

    /// Reads the controllers, which have just been polled.
    fn read_controls(
        &mut self,
        frontend: &Frontend,
        player: &mut Player<Self::Machine>,
        settings: &Settings,
    ) -> FrameControls;

    /// The memory with that `RETRO_MEMORY_` id, which may be empty. It never moves.
    fn memory(&self, id: u32) -> &[Cell<u8>];

    /// The frontend has asked for that memory for the first time. A console need not keep it up to date before that.
    fn start_showing(&mut self, _machine: &mut Self::Machine, _id: u32) {}

    /// The whole save, if the frontend has loaded one or written to it.
    fn take_save_change(&mut self) -> Option<Vec<u8>>;

    /// Shows the frontend the player's own save, for it to store.
    fn show_save(&mut self, save: &[u8]);

    /// Carries what the frontend's cheats have written into the player's own game.
    fn take_ram_changes(&mut self, machine: &mut Self::Machine);

    /// Shows the frontend the RAM of the game on screen. The memory map shows only a game that earns achievements.
    fn show_ram(&mut self, player: &mut Player<Self::Machine>);

    /// What the console has to say after a frame. Only the frontend's main copy of the core is asked.
    fn poll_notice(&mut self, frontend: &Frontend, machine: &mut Self::Machine) -> Option<Notice>;

    /// The shape and rate of the machine's output now.
    fn timing(&self, machine: &Self::Machine) -> Timing;

    /// Of the machine's pictures. It is asked for once.
    fn pixel_format(_machine: &Self::Machine) -> PixelFormat {
        PixelFormat::Xrgb8888
    }

    /// Gives the frontend a frame's picture, which is in the format that the frontend expects.
    fn show(&mut self, frontend: &Frontend, picture: &Picture) {
        frontend.show(picture);
    }
}

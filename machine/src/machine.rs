//! All that Contra asks of an emulated console.

use std::time::Duration;

use contra_netplay::{
    Line, Pad,
    session::Played,
    wire::{GameInfo, Sync},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    determinism::Unfit,
    input::{Buttons, Controls},
    output::{Output, Sound},
};

/// A deterministic console with a game in it. From equal states, equal controls give equal states on any computer.
///
/// One machine serves a player's own game, their matches and their replays, by loading each one's state in turn. The edge
/// gives it the player's settings directly. Those that change emulation are part of its state, and take effect only through
/// [`Self::apply_settings`].
pub trait Machine {
    /// Everything that decides the game's future, between two frames.
    type State: Clone;
    /// Its encoding is part of the wire format and of the replay's.
    type Cheat: Clone + PartialEq + Serialize + DeserializeOwned;

    /// Whether a clone of a state shares its large parts. If not, loading and saving is the cheaper way to copy one.
    const STATES_SHARE_MEMORY: bool = false;

    /// It may change when a state is loaded.
    fn info(&self) -> MachineInfo;

    /// What other players are told of the game. Its title is left blank.
    fn game_info(&self) -> GameInfo;

    /// What the game should see of a controller on the next frame. Turbo buttons become plain presses here.
    fn pad_for(&self, held: Buttons) -> Pad;

    /// After a fault, the machine means nothing until a state is loaded or it is switched off and on.
    fn run_frame(&mut self, controls: &Controls, output: Output<'_>) -> Result<Played, Fault>;

    /// The same for a frame of a match or a replay, which other computers play too. A machine that needs more than equal
    /// controls to stay in step does that here.
    fn run_shared_frame(&mut self, controls: &Controls, output: Output<'_>) -> Result<Played, Fault> {
        self.run_frame(controls, output)
    }

    /// Makes the sound for a frame on which the game stands still.
    fn hold_sound(&mut self, sound: &mut Sound);

    /// Presses the reset button.
    fn reset(&mut self);

    /// Switches off and on, with that battery save in the cartridge. Cheats and what is plugged in stay.
    fn power_cycle(&mut self, power_on: PowerOn, save: &[u8]);

    /// Brings the game in line with the player's settings, with pads plugged in for that many `players`, or else as they
    /// are. Returns whether some setting needs a power cycle as well.
    #[must_use]
    fn apply_settings(&mut self, players: Option<u8>) -> bool;

    /// Plugs pads in for that many players, and changes no other setting.
    fn plug_in_for(&mut self, players: u8);

    /// Gives `state` the settings of the running game, so that loading it changes none, and any `cheats` for its own. A
    /// state from an earlier emulation revision is also made fit to go on by the newest.
    fn copy_settings_to(&self, state: &mut Self::State, cheats: Option<&[Self::Cheat]>);

    /// Runs by the rules of that emulation revision from now on, which a replay from an earlier release needs.
    fn set_emulation_revision(&mut self, revision: u16);

    /// The cheats in force.
    fn cheats(&self) -> &[Self::Cheat];

    /// Replaces them.
    fn set_cheats(&mut self, cheats: &[Self::Cheat]);

    /// The cheats in a state.
    fn cheats_in(state: &Self::State) -> &[Self::Cheat];

    /// The battery save of the running game. It is empty if the game saves nothing.
    fn battery(&self) -> &[u8];

    /// Overwrites as much of it as `save` covers.
    fn set_battery(&mut self, save: &[u8]);

    /// The battery save in a state.
    fn battery_in(state: &Self::State) -> &[u8];

    /// The state now.
    fn save_state(&self) -> Self::State;

    /// The same into `state`, whose memory is reused so that a steady frame allocates nothing.
    fn save_state_into(&self, state: &mut Self::State);

    /// Goes on from a state.
    fn load_state(&mut self, state: &Self::State);

    /// Equal for equal states, on any computer.
    fn hash(state: &Self::State) -> u64;

    /// Writes a state file, padded to fill `file`. It records whose battery save is in it.
    fn write_state(&self, state: &Self::State, owner: SaveOwner, file: &mut [u8]) -> Result<(), StateError>;

    /// A state file that is small enough to send. Whoever reads it is told that its save is another player's.
    fn pack_state(&self, state: &Self::State) -> Vec<u8>;

    /// Reads either kind of file, and checks all that can be checked without running it.
    fn read_state(&self, file: &[u8]) -> Result<(Self::State, SaveOwner), StateError>;

    /// Runs a frame from `state`, to find faults that reading it can't. The machine's own state is left as it was.
    fn try_out(&mut self, state: &Self::State) -> Result<(), StateError>;

    /// The best way in which it can be played online, or `None` while that is still being tested. The first call starts
    /// the test, and what it finds reaches the game through [`Self::apply_settings`].
    fn test_determinism(&mut self) -> Option<Result<Sync, Unfit>> {
        Some(Ok(Sync::Rollback))
    }

    /// Whether it has been shown that loading a state undoes frames exactly, battery RAM included. The first call starts
    /// the test, and the answer is no until that is over.
    fn has_proved_exact(&mut self) -> bool {
        true
    }

    /// Whether frames of the running game can be undone exactly, and quickly enough to do so on every frame.
    fn can_undo_frames(&self) -> bool {
        true
    }

    /// Whether [`Self::read_state`] and [`Self::try_out`] make any state safe to load, whoever made it.
    fn vets_states(&self) -> bool {
        true
    }

    /// Whether [`Self::reset`] does the same on every computer. If not, a host sends the state that it leads to.
    fn resets_alike(&self) -> bool {
        true
    }

    /// About how many bytes a state takes in memory. It may be 0 if no number of states that Contra keeps could matter.
    fn state_memory(&self) -> usize {
        0
    }

    /// Says whose game the states that are loaded from now on are of. A machine that keeps saves apart from its
    /// [`Self::battery`] must not let another player's game write to them.
    fn expect_game_of(&mut self, _owner: SaveOwner) {}
}

/// The facts about a machine that the rest of Contra needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MachineInfo {
    /// Equal for two copies of one game, whatever their files are called.
    pub game_id: [u8; 16],
    /// The newest that it knows. It goes up whenever the same controls could give a different game.
    pub emulation_revision: u16,
    /// The time from one frame to the next.
    pub frame_period: Duration,
    /// The picture's width and height in pixels.
    pub picture_size: (usize, usize),
}

/// Which settings a machine is switched on with, of those that can't change while it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PowerOn {
    /// Those that the player has chosen.
    PlayersSettings,
    /// Those of the running game, which may have come from another player.
    RunningGamesSettings,
}

/// Whose battery save a game is being played on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveOwner {
    /// What the game saves is written to this player's own save.
    ThisPlayer,
    /// The game runs on a copy of someone else's, and never touches this player's. State files call this "borrowed".
    AnotherPlayer,
}

/// The emulator broke down inside a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the emulated console broke down")]
pub struct Fault;

/// Why a state can't be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum StateError {
    #[error("it is not a Contra state. Load it in the core that saved it")]
    Foreign,
    #[error("it was saved by a newer Contra. Update the core")]
    Newer,
    #[error("it is truncated")]
    Truncated,
    #[error("it is damaged ({0})")]
    Damaged(&'static str),
    #[error("it belongs to a different game, or to another revision of this one")]
    OtherGame,
    #[error("it doesn't fit the space that the frontend gave it")]
    NoRoom,
    #[error("it was saved with another core, {0}")]
    OtherCore(Box<Line>),
    #[error("it is not the size of this core's states. It may be from another version of the core")]
    WrongSize,
    #[error("the core refused")]
    RefusedByCore,
}

//! What a player asks of its edge.

use contra_netplay::room::Role;

use crate::{notice::Notice, ui::MenuSetting};

/// Something for the edge to do.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Show this to the player.
    Notice(Notice),
    /// The player now has this part in a room, or is in none, and not because the edge asked for that.
    RoleChanged(Option<Role>),
    /// Store [`crate::Player::save`].
    SaveChanged,
    /// Give this setting its next value, since the player has chosen it on the room screen.
    StepSetting(MenuSetting),
    /// The player has taken up [`crate::Player::offer_to_run_in_background`].
    RunInBackground,
}

//! What Contra Link tells frontends, where that differs from the NES core.

use crate::{
    names::CoreNames,
    options::{Category, CoreOption, OPTIONS, Scope},
};

/// Those games are small, so the frontend is asked for them in memory.
pub const CARTRIDGE_EXTENSIONS: &str = "sfc|smc|swc|fig|bs|st|md|mdx|gen|smd|68k|bin|32x|sms|gg|sg|pce|sgx|gb|gbc|gba|nes|fds|a26|a78|lnx|ngp|ngc|ws|wsc|vb|col";

/// A frontend lists files with these extensions, and looks for them in an archive. Others can be opened all the same.
pub const LINK_CORE: CoreNames = CoreNames {
    name: "Contra Link",
    extensions: "sfc|smc|swc|fig|bs|st|md|mdx|gen|smd|68k|bin|32x|sms|gg|sg|pce|sgx|gb|gbc|gba|fds|a26|a78|lnx|ngp|ngc|ws|wsc|vb|col\
                 |cue|ccd|chd|iso|m3u|pbp|toc|replay",
    needs_path: true,
};

/// Each installed core is added to its values.
pub const LINK_CORE_OPTION: CoreOption = CoreOption {
    key: "contra_link_core",
    label: "Core",
    category: Category::Console,
    scope: Scope::Room,
    help: "The installed core that plays the game. Auto picks one by the file's extension. A change counts from the next time that a game is opened. Every player needs the same core.",
    values: &[("auto", "Auto")],
};

/// Contra Link's own options, in the menu's order. The inner core's follow them.
pub fn link_options() -> Vec<CoreOption> {
    let is_shared = |option: &&CoreOption| {
        matches!(option.category, Category::Online | Category::Voice) || option.key == "contra_run_ahead"
    };
    let reworded = |option: &CoreOption| CoreOption { help: links_help(option.key).unwrap_or(option.help), ..*option };
    OPTIONS.iter().filter(is_shared).map(reworded).chain([LINK_CORE_OPTION]).collect()
}

/// For the options whose help speaks of the NES's buttons or parts.
fn links_help(key: &str) -> Option<&'static str> {
    match key {
        "contra_netplay" => Some(
            "Host opens a room and shows its code. To join one, enter its code below, then choose Join, or Watch. The room screen, on L2 or with Select + Down held, does the same with a pad. Closing the game sets this back to Off.",
        ),
        "contra_players" => {
            Some("Seats in your room, your own included. With 3 or 4 a tested console has its multitap, offline too.")
        }
        "contra_voice" => Some(
            "Push to talk sends while you hold R2. Open sends whenever you speak, and cancels the echo from loudspeakers. The other two never open the microphone, and it is never open outside a room.",
        ),
        _ => None,
    }
}

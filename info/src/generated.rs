//! The cores' info files, and the options reference.

use crate::{Category, CoreOption, EXTENSIONS, LINK_CORE, LINK_CORE_OPTION, NAME, OPTIONS, Scope, VERSION};

/// Each generated file's path from the project's root, and its text.
pub fn generated_files() -> [(&'static str, String); 3] {
    [
        ("contra_libretro.info", info_file(&[])),
        ("contra_link_libretro.info", info_file(&LINK_INFO)),
        ("docs/options.md", reference()),
    ]
}

/// Where Contra Link's info file differs from the NES core's.
const LINK_INFO: [(&str, &str); 13] = [
    ("display_name", "Other consoles, online (Contra Link)"),
    ("corename", LINK_CORE.name),
    ("authors", "The Contra authors"),
    ("manufacturer", "Various"),
    ("systemname", "Various"),
    ("systemid", "contra_link"),
    ("gamedir", ""),
    (
        "database",
        "Nintendo - Super Nintendo Entertainment System|Sega - Mega Drive - Genesis|Sega - Master System - Mark III|NEC - PC Engine - TurboGrafx 16",
    ),
    ("supported_extensions", LINK_CORE.extensions),
    ("supports_no_game", "false"),
    ("needs_fullpath", "true"),
    (
        "notes",
        "(!) It has no emulator: install a core for the game's console too.|(!) Every player needs the same game and core.",
    ),
    (
        "description",
        "Contra's online play around your own core for another console. Press L2, choose Host, and read the code to a friend.",
    ),
];

fn info_file(differences: &[(&str, &str)]) -> String {
    let entries = [
        ("display_name", &*format!("Nintendo - NES / Famicom ({NAME})")),
        ("display_version", VERSION),
        ("corename", NAME),
        ("authors", "The Contra authors|Luke Petherbridge (tetanes-core)"),
        ("license", "MIT OR Apache-2.0"),
        ("permissions", "network|microphone"),
        ("categories", "Emulator"),
        ("manufacturer", "Nintendo"),
        ("systemname", "Nintendo Entertainment System"),
        ("systemid", "nes"),
        ("gamedir", "nes"),
        ("database", "Nintendo - Nintendo Entertainment System"),
        ("database_match_archive_member", "false"),
        ("firmware_count", "0"),
        ("supported_extensions", EXTENSIONS),
        ("supports_no_game", "true"),
        ("single_purpose", "false"),
        ("needs_fullpath", "false"),
        ("needs_kbd_mouse_focus", "false"),
        ("load_subsystem", "false"),
        ("disk_control", "false"),
        ("hw_render", "false"),
        ("required_hw_api", ""),
        ("is_experimental", "false"),
        ("savestate", "true"),
        ("savestate_features", "deterministic"),
        ("libretro_saves", "true"),
        ("cheats", "true"),
        ("input_descriptors", "true"),
        ("memory_descriptors", "true"),
        ("core_options", "true"),
        ("core_options_version", "2.0"),
        ("notes", "(!) Every player needs the same game.|(!) With no game, it starts one of its own."),
        ("description", "A NES core with online play inside it. Press L, choose Host, and read the code to a friend."),
    ]
    .map(|entry| differences.iter().copied().find(|(key, _)| *key == entry.0).unwrap_or(entry))
    .map(|(key, value)| format!("{key} = \"{value}\"\n"));
    format!("# Generated from info/ by `make generate`.\n{}", entries.concat())
}

const TABLE_HEAD: &str = "| Option | Values | In a match | Meaning |\n|---|---|---|---|\n";

fn reference() -> String {
    let mut page = String::from(
        "# Options\n\n<!-- Generated from info/ by `make generate`. -->\n\n\
         In RetroArch they are under Quick Menu > Core Options. Each is named as the menu shows it, with the name that options files use beside it. The first value is the default. \"In a match\" says whose \
         choice counts. No personal option can change the game. Settings that need free text are in \
         [`contra.toml`](playing.md#contratoml).\n",
    );
    for category in Category::ALL {
        page += &format!("\n## {}\n\n{TABLE_HEAD}", category.label());
        page.extend(OPTIONS.iter().filter(|option| option.category == category).map(row));
    }
    page += "\n## Contra Link\n\n[Contra Link](link.md) has the options of Online Play and Voice Chat, **Run-Ahead**, and the one below, whose \
             other values are the installed cores' file names without `_libretro.so`. The inner core's own options follow them.\n\n";
    page + TABLE_HEAD + &row(&LINK_CORE_OPTION)
}

fn row(option: &CoreOption) -> String {
    let is_plain = option.values.iter().all(|(value, label)| value == label);
    let describe = |(value, label): &(&str, &str)| {
        if value == label { format!("`{value}`") } else { format!("{label} (`{value}`)") }
    };
    let values = Vec::from_iter(option.values.iter().map(describe)).join(if is_plain { " " } else { ", " });
    let scope = match option.scope {
        Scope::Room => "How you connect",
        Scope::Host => "The host's",
        Scope::Personal => "Personal",
    };
    format!("| {}<br>`{}` | {values} | {scope} | {} |\n", option.label, option.key, option.help)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn no_generated_file_is_stale() {
        for (path, text) in super::generated_files() {
            let committed = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path));
            assert!(committed.is_ok_and(|committed| committed == text), "{path} is stale: run `make generate`");
        }
    }
}

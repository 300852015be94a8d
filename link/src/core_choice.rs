//! Which core a game is given to.

use contra_inner_core::{CoreFile, Folders};

use crate::catalogue::CatalogueEntry;

/// A core that is taken before others, and that a player who has none is told to get.
struct Recommended {
    id: &'static str,
    /// As in RetroArch's Core Downloader.
    name: &'static str,
    extensions: &'static [&'static str],
}

/// The best first.
const RECOMMENDED: [Recommended; 7] = [
    Recommended { id: "snes9x", name: "Snes9x", extensions: &["sfc", "smc", "swc", "fig"] },
    Recommended { id: "bsnes_mercury_performance", name: "bsnes-mercury Performance", extensions: &["sfc", "smc"] },
    Recommended { id: "bsnes_mercury_balanced", name: "bsnes-mercury Balanced", extensions: &["sfc", "smc"] },
    Recommended {
        id: "genesis_plus_gx",
        name: "Genesis Plus GX",
        extensions: &["md", "gen", "smd", "bin", "sms", "gg", "sg"],
    },
    Recommended { id: "mednafen_pce_fast", name: "Beetle PCE Fast", extensions: &["pce"] },
    Recommended { id: "gambatte", name: "Gambatte", extensions: &["gb", "gbc"] },
    Recommended { id: "mgba", name: "mGBA", extensions: &["gba"] },
];

/// Recommended cores come first, and those that need hardware rendering last.
fn best_first(catalogue: &[CatalogueEntry]) -> Vec<&CatalogueEntry> {
    let mut entries = Vec::from_iter(catalogue);
    entries.sort_by_key(|entry| {
        let rank = RECOMMENDED.iter().position(|core| core.id == entry.id).unwrap_or(RECOMMENDED.len());
        (rank, entry.info.as_ref().is_some_and(|info| info.needs_hardware_rendering))
    });
    entries
}

/// The best first.
pub(crate) fn installed(catalogue: &[CatalogueEntry]) -> impl Iterator<Item = &CatalogueEntry> {
    best_first(catalogue).into_iter().filter(|entry| entry.library.is_some())
}

/// Whether that installed core opens such files. One that has no info file is loaded, and asked.
pub(crate) fn opens(core: &CatalogueEntry, extension: &str) -> bool {
    let (None, Some(library)) = (&core.info, &core.library) else { return core.lists(extension) };
    let file = CoreFile::open(library, Folders::default());
    file.is_ok_and(|file| file.about().extensions.iter().any(|listed| listed.eq_ignore_ascii_case(extension)))
}

/// For a player who has no core for such files.
pub(crate) fn what_to_get(catalogue: &[CatalogueEntry], extension: &str) -> String {
    let recommended = RECOMMENDED.iter().find(|core| core.extensions.contains(&extension)).map(|core| core.name);
    let is_usable = |entry: &&CatalogueEntry| entry.info.as_ref().is_some_and(|info| !info.needs_hardware_rendering);
    let listed = best_first(catalogue).into_iter().filter(is_usable).find(|entry| entry.lists(extension));
    match (extension, recommended.or(listed.map(CatalogueEntry::name))) {
        ("nes" | "contra", _) => format!("Open .{extension} files with the core Contra, not with Contra Link."),
        ("zip" | "7z", _) => "The frontend has not unpacked this archive. Unpack it, and open the game itself.".into(),
        ("", _) => "This file's name has no extension, so it doesn't say which console it is for. Rename it.".into(),
        (_, Some(name)) => format!(
            "No installed core opens .{extension} files. Get {name}, from Online Updater > Core Downloader or your \
             system's packages, and open the game again."
        ),
        (_, None) => format!("No installed core opens .{extension} files. Get one for this game's console."),
    }
}

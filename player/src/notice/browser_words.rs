//! The English in a browser, which has no L button, core options, `contra.toml` or folders.

use super::notices::Notice;

/// Words for RetroArch, and what a page says in their place. A longer phrase comes before any that is part of it. The
/// page puts the player's own key in the place of "Talk (W key)".
const PHRASES: &[(&str, &str)] = &[
    (" To see each other online, press L (Q key) and choose Answer.", ""),
    ("Choose Queue or Watch on the room screen.", "You can watch it, or queue for a seat."),
    ("press L (Q key)", "open Room"),
    ("Press B (Z key) to stop it", "Stop it first"),
    ("Put that game beside it.", "Add that game first."),
    ("Load it, and you keep your place.", "You keep your place, and drop in as soon as you add it."),
    ("Watch a room, pick a game, or change your name.", "Play another game, while this one waits."),
    (", or change your name.", "."),
    (", so it earns you no achievements meanwhile", ""),
    ("Bring its window to the front, or switch off slow motion.", "Close other tabs and programs."),
    ("can't be reached from other networks", "can't be reached"),
    (" LAN contacts nothing beyond the local network.", ""),
    ("for the room screen to play", "under Room"),
    ("hold R (the W key)", "hold Talk (W key)"),
    (" The room screen's Voice page has a level meter.", ""),
    ("X repeats A and Y repeats B", "the turbo buttons repeat"),
    (" Custom uses custom.pal or nes.pal, from the system folder.", ""),
    ("Hold R (W key) to talk", "Hold Talk (W key) to be heard"),
    ("holding R (W key)", "holding Talk (W key)"),
    ("Speak, and aim for the gold part of the meter.", "How loud you are to the others."),
    ("Read this code to a friend", "Send a friend the link, or read them the code"),
    (
        "Check the code, and that the host's Network option matches yours.",
        "Check the code, and that the host is still there.",
    ),
    ("your Network option allows. Set Network", "Network in your settings allows. Set it"),
    ("Update yours", "Reload this page"),
    (" The newest is under Releases on the page that Contra came from.", ""),
    (" The details are in your save folder.", ""),
    ("Please report the desync folders in your save folder", "Please report it"),
    ("in your save folder as contra/saves/", "under Saves as "),
    (" in the system folder", " in this browser's storage"),
    (" in the save folder", " in this browser's storage"),
];

/// The same text for a player in a browser.
pub fn in_browser_words(text: &str) -> String {
    PHRASES.iter().fold(text.into(), |text: String, (phrase, replacement)| text.replace(phrase, replacement))
}

impl Notice {
    /// Its English for a player in a browser.
    pub fn for_browser(&self) -> String {
        if self.is_chat() { self.to_string() } else { in_browser_words(&self.to_string()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phrase_is_still_said_somewhere() {
        let sources = [
            include_str!("../../../info/src/options.rs"),
            include_str!("english/mod.rs"),
            include_str!("english/files.rs"),
            include_str!("english/rooms.rs"),
            include_str!("../ui/room_screen/room_page.rs"),
            include_str!("../ui/room_screen/outside_page.rs"),
            include_str!("../ui/room_screen/menus.rs"),
            include_str!("../room/scene.rs"),
        ];
        let unsaid = PHRASES.iter().filter(|(phrase, _)| !sources.iter().any(|source| source.contains(phrase.trim())));
        assert_eq!(Vec::from_iter(unsaid), Vec::<&(&str, &str)>::new());
    }

    #[test]
    fn a_page_is_not_told_of_retroarchs_buttons_and_chat_is_left_as_it_is() {
        assert!(Notice::MayPlayOn.for_browser().ends_with("open Room and choose Play on."));
        let line = Notice::ChatLine("Ada".to_owned().into(), "press L (Q key)".to_owned().into());
        assert_eq!(line.for_browser(), "Ada: press L (Q key)");
    }
}

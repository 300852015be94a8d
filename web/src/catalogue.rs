//! What the page can ask before any game is loaded: which game a file is, and which options there are.

use contra_edge::Options;
use contra_machine::Machine;
use contra_nes::{BUILT_IN_GAME, Cartridge, Nes};
use contra_player::notice::in_browser_words;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::library::id_as_text;

/// The page has its own controls for these, or a browser has no such choice.
const OPTIONS_LEFT_OUT: [&str; 2] = ["contra_netplay", "contra_microphone"];
const VALUES_LEFT_OUT: [(&str, &str); 2] = [("contra_network", "lan"), ("contra_palette", "custom")];

/// With no file, it is the built-in game. An error is a message for the player.
pub(crate) fn switch_on(file: Option<&[u8]>, title: &str, settings: contra_nes::Settings) -> Result<Nes, String> {
    let cartridge = Cartridge::parse(file.unwrap_or(BUILT_IN_GAME), title);
    cartridge.and_then(|cartridge| Nes::new(&cartridge, settings)).map_err(|error| error.to_string())
}

/// Gives a `GameFacts`, or throws a message for the player.
#[wasm_bindgen(js_name = inspectGame)]
pub fn inspect_game(file: Option<Vec<u8>>, title: &str) -> Result<String, String> {
    let nes = switch_on(file.as_deref(), title, Options::default().nes)?;
    Ok(json!({ "id": id_as_text(nes.info().game_id), "saveLength": nes.battery().len() }).to_string())
}

/// Gives a list of `OptionDefinition`s.
#[wasm_bindgen(js_name = optionTable)]
pub fn option_table() -> String {
    let is_offered = |key: &str| !OPTIONS_LEFT_OUT.contains(&key) && !key.starts_with("contra_room_");
    let definitions = contra_info::OPTIONS.iter().filter(|option| is_offered(option.key)).map(|option| {
        let values = option.values.iter().filter(|(value, _)| !VALUES_LEFT_OUT.contains(&(option.key, value)));
        json!({
            "key": option.key,
            "label": option.label,
            "help": in_browser_words(option.help),
            "category": option.category.label(),
            "values": Vec::from_iter(values.map(|(value, label)| json!({ "value": value, "label": label }))),
        })
    });
    json!(Vec::from_iter(definitions)).to_string()
}

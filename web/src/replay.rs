//! Replays, as the page shows and controls them.

use contra_machine::replay::Header;
use contra_player::{
    Notice,
    ui::{ReplayControl, ReplayScene, ReplayStatus},
};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::library::id_as_text;

/// [`ReplayControl`], as `shared/protocol.ts` declares it.
#[derive(Deserialize)]
#[serde(remote = "ReplayControl", rename_all = "camelCase")]
enum PagesControl {
    Stop,
    PlayFromHere,
    TogglePause,
    TogglePads,
    Faster,
    Slower,
    SeekTo(u64),
    Step(i64),
}

pub(crate) fn read_control(json: &str) -> Result<ReplayControl, String> {
    PagesControl::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(|error| error.to_string())
}

/// Gives a `Replay`.
pub(crate) fn view_of(scene: &ReplayScene) -> Value {
    json!({
        "isPlaying": matches!(scene.status, ReplayStatus::Playing | ReplayStatus::Seeking),
        "speed": scene.speed.to_string(),
        "position": scene.position,
        "frames": scene.frames,
        "framesASecond": scene.frames_a_second,
        "showsPads": scene.pads_shown > 0,
    })
}

/// Gives the `NamedGame` that a replay is of, or throws a message for the player.
#[wasm_bindgen(js_name = gameOfReplay)]
pub fn game_of_replay(mut file: &[u8]) -> Result<String, String> {
    let header = Header::read_of_any_game(&mut file)
        .and_then(|header| header.for_same_core_as(contra_nes::EMULATION_REVISION))
        .map_err(|why| Notice::CantPlayReplay(why).for_browser())?;
    Ok(json!({ "id": id_as_text(header.game), "title": header.title.as_str() }).to_string())
}

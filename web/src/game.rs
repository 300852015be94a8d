//! A loaded game: what each of the page's requests means for the player.

use std::collections::BTreeMap;

use contra_edge::{Options, OpusVoice, SystemClock, VideoOptions, decode_save, next_value};
use contra_machine::{Buttons, Machine, WantedOutput, buttons};
use contra_nes::Nes;
use contra_netplay::room::{Role, Route};
use contra_player::{
    Event, FrameInput, GameId, GameOnScreen, Invites, Notice, Platform, Player, Request, Startup,
    ui::{Action, Connection},
};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::{
    catalogue::switch_on,
    destination::read_code_or_link,
    files::{BrowserFiles, InstantStorage},
    library::{PagesLibrary, id_as_text, id_in},
    message,
    microphone::PagesMicrophone,
    network::{Services, new_network},
    replay,
    view::{Views, name_of},
};

/// The bit that `page/input/buttons.ts` gives the button for rewinding.
const REWIND_BUTTON: Buttons = buttons::L2;

/// The value of each option that the player has changed, by its key.
type OptionValues = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GameSetup {
    title: String,
    options: OptionValues,
    services: Services,
    slot: u8,
    has_web_rtc: bool,
    /// The page's own, which links to its rooms start with.
    address: String,
}

fn options_in(values: &OptionValues) -> Options {
    Options::from_values(|key| values.get(key).cloned())
}

/// A player, with the game that the page has loaded and any that they have picked since.
#[wasm_bindgen]
pub struct Game {
    player: Player<Nes>,
    library: PagesLibrary,
    loaded: GameId,
    /// The game in the machine, as the page was last told.
    known_to_page: GameId,
    options: OptionValues,
    video: VideoOptions,
    views: Views,
    /// The last frame's, cropped. Each pixel's bytes in memory are red, green, blue and alpha.
    picture: Vec<u32>,
    sound: Vec<i16>,
}

#[wasm_bindgen]
impl Game {
    /// Takes a `GameSetup`, and no file for the built-in game. It throws a message for the player.
    #[wasm_bindgen(constructor)]
    pub fn new(file: Option<Vec<u8>>, save: Option<Vec<u8>>, setup: &str) -> Result<Self, String> {
        let setup: GameSetup = serde_json::from_str(setup).map_err(|error| error.to_string())?;
        let options = options_in(&setup.options);
        let nes = switch_on(file.as_deref(), &setup.title, options.nes)?;
        let mut files = BrowserFiles { slot: setup.slot };
        let platform = Platform {
            clock: Box::new(SystemClock),
            network: Box::new(new_network(setup.services, files, setup.has_web_rtc)),
            storage: Box::new(InstantStorage::new(files)),
            voice: Box::new(OpusVoice::new(PagesMicrophone::default())),
            random_seed: rand::random(),
        };
        let startup = Startup {
            title: setup.title,
            user_name: String::new(),
            settings: options.player,
            role: None,
            invites: Invites::default(),
            is_built_in_game: file.is_none(),
            web_player: setup.address.parse().ok(),
        };
        let (loaded, library) = (nes.info().game_id, PagesLibrary::default());
        let mut player = Player::new(nes, platform, &mut files, startup);
        player.set_library(Some(Box::new(library.clone())));
        if let Some(save) = save {
            player.set_save(&save);
        }
        Ok(Self {
            player,
            library,
            loaded,
            known_to_page: loaded,
            options: setup.options,
            video: options.video,
            views: Views::default(),
            picture: Vec::new(),
            sound: Vec::new(),
        })
    }

    /// Leaves any room. Take the last events before freeing the game.
    pub fn unload(&mut self) {
        // The core would keep a room that it waits for, and enter it with whatever game is loaded next.
        if !matches!(self.player.game_on_screen(), GameOnScreen::Match(_)) {
            self.player.request(Request::Leave);
        }
        self.player.unload();
    }

    /// `held` has each controller's buttons.
    #[wasm_bindgen(js_name = runFrame)]
    pub fn run_frame(&mut self, held: &[Buttons], wants_picture: bool) {
        self.player.run_frame(&FrameInput {
            held: std::array::from_fn(|controller| held.get(controller).map_or(0, |held| held & !REWIND_BUTTON)),
            rewinds: Some(held.iter().any(|held| held & REWIND_BUTTON != 0)),
            wanted: WantedOutput { picture: wants_picture, sound: true },
            allows_room_screen: false,
            ..FrameInput::default()
        });
        let output = self.player.output(None);
        output.sound.clone_into(&mut self.sound);
        self.picture.clear();
        if wants_picture {
            let ((side, top), (width, height)) = (self.video.margins(), self.video.size());
            self.picture.reserve_exact(width * height);
            for row in output.picture.pixels().chunks(output.picture.width()).skip(top).take(height) {
                self.picture.extend(row[side..side + width].iter().map(|pixel| (pixel << 8 | 0xFF).swap_bytes()));
            }
        }
    }

    /// The last frame's picture, which can be taken once. It is empty if there is none.
    #[wasm_bindgen(js_name = takePicture)]
    pub fn take_picture(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.picture)
    }

    /// How many pixels are in a row of it.
    #[wasm_bindgen(js_name = pictureWidth)]
    pub fn picture_width(&self) -> usize {
        self.video.size().0
    }

    /// The last frame's sound. The next frame is due when this has played, which is how a match keeps its players in step.
    pub fn sound(&self) -> Vec<i16> {
        self.sound.clone()
    }

    /// Whether no one else would notice if no frames were run.
    #[wasm_bindgen(js_name = mayPause)]
    pub fn may_pause(&self) -> bool {
        self.player.role().is_none()
    }

    /// Gives the next `GameEvent`.
    #[wasm_bindgen(js_name = nextEvent)]
    pub fn next_event(&mut self) -> Option<String> {
        while let Some(event) = self.player.poll_event() {
            if let Some(event) = self.for_page(event) {
                return Some(event.to_string());
            }
        }
        // A game's last save comes before the news that it has been put away.
        let event = self.library.next_event_for_page().or_else(|| {
            let game = self.player.picked_game().map_or(self.loaded, |picked| picked.id);
            let has_changed = std::mem::replace(&mut self.known_to_page, game) != game;
            has_changed.then(|| json!({ "kind": "gameChanged", "game": id_as_text(game) }))
        });
        event.map(|event| event.to_string())
    }

    fn for_page(&mut self, event: Event) -> Option<Value> {
        match event {
            Event::SaveChanged => Some(json!({ "kind": "saveChanged", "game": id_as_text(self.loaded) })),
            Event::Notice(notice) => Some(json!({ "kind": "message", "message": message::from_notice(&notice) })),
            Event::StepSetting(setting) => {
                let (key, value) = next_value(setting, |key| self.options.get(key).cloned());
                self.set_option(key.into(), value.into());
                Some(json!({ "kind": "optionChanged", "key": key, "value": value }))
            }
            // The view has the role, and a hidden tab plays on with no setting changed.
            Event::RoleChanged(_) | Event::RunInBackground => None,
        }
    }

    /// Gives a `View`.
    pub fn view(&mut self) -> String {
        let mut view = self.views.of(&self.player.scene());
        let on_screen = self.player.game_on_screen();
        view["aspect"] = self.video.aspect_ratio(self.player.machine().console().region()).into();
        view["isOnline"] = self.player.role().is_some().into();
        view["status"] = self.player.status_line().into();
        view["mayChangeGame"] = on_screen.may_be_changed().into();
        view.to_string()
    }

    /// Does what the view's action with that number does.
    pub fn choose(&mut self, action: usize) {
        if let Some(action) = self.views.action(action, &self.player.scene()) {
            self.player.act(action);
        }
    }

    /// Takes a list of `NamedGame`s: all that the page keeps.
    #[wasm_bindgen(js_name = setLibrary)]
    pub fn set_library(&mut self, games: &str) -> Result<(), String> {
        self.library.set_games(serde_json::from_str(games).map_err(|error| error.to_string())?);
        Ok(())
    }

    /// Proposes that game if anyone else is in the room, and otherwise plays it.
    #[wasm_bindgen(js_name = chooseGame)]
    pub fn choose_game(&mut self, id: &str) {
        let Some(game) = id_in(id).and_then(|id| self.library.find(id)) else { return };
        let has_company = self.player.scene().room.is_some_and(|room| {
            !room.watching.is_empty() || room.seats.iter().any(|seat| seat.connection != Connection::Own)
        });
        self.player.act(if has_company { Action::Propose(Some(game)) } else { Action::Pick(game) });
    }

    /// The answer to a `gameWanted` event. It takes no file for the built-in game.
    #[wasm_bindgen(js_name = takeGame)]
    pub fn take_game(&mut self, id: &str, title: String, file: Option<Vec<u8>>, save: Option<Vec<u8>>) {
        let Some(id) = id_in(id) else { return };
        let opened = switch_on(file.as_deref(), &title, options_in(&self.options).nes).and_then(|mut nes| {
            // Another tab may have removed the file, and the save must never reach another game.
            if nes.info().game_id != id {
                return Err("it is no longer among your games".into());
            }
            if let Some(save) = save {
                nes.set_battery(&save);
            }
            Ok((title, nes))
        });
        self.library.take_opened(id, opened);
    }

    /// The other answer, with a message for the player.
    #[wasm_bindgen(js_name = takeGameFailure)]
    pub fn take_game_failure(&mut self, id: &str, why: String) {
        if let Some(id) = id_in(id) {
            self.library.take_opened(id, Err(why));
        }
    }

    /// Leaves any room, and plays that replay with its own game. It throws a message for the player.
    #[wasm_bindgen(js_name = openReplay)]
    pub fn open_replay(&mut self, file: Vec<u8>) -> Result<(), String> {
        self.player.open_replay(file).map_err(|why| Notice::CantPlayReplay(why).for_browser())
    }

    /// Takes a `ReplayControl`.
    #[wasm_bindgen(js_name = controlReplay)]
    pub fn control_replay(&mut self, control: &str) -> Result<(), String> {
        self.player.act(Action::ControlReplay(replay::read_control(control)?));
        Ok(())
    }

    /// Opens a room with a fresh code, unless the last game's room is about to open again.
    pub fn host(&mut self) {
        if self.player.role() != Some(Role::Host) {
            self.player.act(Action::Host);
        }
    }

    /// Goes to a room in that `Role`. It throws a message for the player.
    pub fn enter(&mut self, role: &str, code_or_link: &str) -> Result<(), String> {
        let role =
            [Role::Host, Role::Spectator].into_iter().find(|known| name_of(*known) == role).unwrap_or(Role::Guest);
        let invite = read_code_or_link(code_or_link)?;
        if role != Role::Host && invite.route == Route::default() {
            // This way the code is remembered until it has led into a room.
            self.player.act(Action::Join(role, invite.code));
        } else {
            self.player.follow_invite(role, invite);
        }
        Ok(())
    }

    /// Changes what the others call the player.
    pub fn rename(&mut self, name: String) {
        self.player.act(Action::Rename(name.into()));
    }

    /// Sends a line of chat.
    pub fn say(&mut self, line: String) {
        self.player.act(Action::Say(line.into()));
    }

    /// Gives a message for the player if the change has to wait.
    #[wasm_bindgen(js_name = setOption)]
    pub fn set_option(&mut self, key: String, value: String) -> Option<String> {
        let role = self.player.role();
        let before = Options { role, ..options_in(&self.options) };
        self.options.insert(key, value);
        let options = Options { role, ..options_in(&self.options) };
        self.player.set_settings(options.player);
        self.player.machine_mut().set_settings(options.nes);
        if let Some(waiting) = self.player.waiting_machine_mut() {
            waiting.set_settings(options.nes);
        }
        self.video = options.video;
        let has_to_wait = self.player.current_match().is_some() && options.differs_in_what_a_match_keeps(&before);
        has_to_wait.then(|| Notice::SettingWaitsForMatchToEnd.for_browser())
    }

    /// Presses the reset button.
    pub fn reset(&mut self) {
        self.player.reset();
    }

    /// The player's own battery save of that game, as a `.srm` file has it. It throws unless the game has been opened.
    #[wasm_bindgen(js_name = saveOf)]
    pub fn save_of(&self, id: &str) -> Result<Vec<u8>, String> {
        let save = |id| if id == self.loaded { Some(self.player.save().to_vec()) } else { self.library.save_of(id) };
        id_in(id).and_then(save).ok_or_else(|| "That game is not running.".into())
    }

    /// The save in a file from this or another emulator. It throws a message for the player.
    #[wasm_bindgen(js_name = decodeSave)]
    pub fn decode_save(&self, file: Vec<u8>) -> Result<Vec<u8>, String> {
        decode_save(file, self.player.machine().console())
            .map_err(|why| format!("That save {why}. Yours is untouched."))
    }

    /// A state file. If there can be none, an event says why.
    #[wasm_bindgen(js_name = saveState)]
    pub fn save_state(&mut self) -> Option<Vec<u8>> {
        let mut file = vec![0; self.player.machine().console().state_len()];
        self.player.save_state_of_game_in_machine(&mut file).then_some(file)
    }

    /// If it can't be loaded, an event says why.
    #[wasm_bindgen(js_name = loadState)]
    pub fn load_state(&mut self, file: &[u8]) -> bool {
        self.player.load_state_of_game_in_machine(file)
    }
}

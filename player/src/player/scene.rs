//! What the room screen is shown.

use contra_machine::Machine;

use super::state::Player;
use crate::{
    mode::{GameOnScreen, Mode},
    room_target::RoomTarget,
    ui::{GamesScene, Question, RoomScene, Scene, StateSlot, VoiceScene, WayToRoom},
};

impl<M: Machine> Player<M> {
    /// All that the room screen shows, whether or not it is open.
    pub fn scene(&self) -> Scene {
        let context = &self.context;
        // An edge with a panel of its own is a page, which can't reach the local network.
        let has_local_network = self.may_use_local_network() && !matches!(self.way_to_room, WayToRoom::Panel);
        let room = self.mode.room().map(|room| room.scene(context));
        let about_replay = self.untrusted_replay.is_some().then_some(Question::PlayReplay);
        Scene {
            game: context.game_info.title.clone(),
            name: context.own_name(),
            hotkeys: self.hotkeys,
            question: about_replay.or_else(|| self.mode.room()?.question()).or_else(|| context.friends.question()),
            room: room.map(|room| RoomScene {
                is_open_to_network: room.is_open_to_network.filter(|_| has_local_network),
                ..room
            }),
            games: context.games.library.is_some().then(|| GamesScene {
                listing: self.listing.clone().unwrap_or_default(),
                current: context.game_info.id,
                waiting: (context.is_game_picked && context.games.stands_in_for.is_none())
                    .then(|| context.games.loaded.clone()),
                state_slot: (context.is_game_picked && self.game_on_screen().may_be_changed())
                    .then(|| if self.is_own_game_on_screen() { StateSlot::Saved } else { StateSlot::Borrowed }),
            }),
            rooms_nearby: has_local_network.then(|| self.rooms_nearby.clone()),
            unused_code: context.preferences.get().unused_code.as_ref().and_then(|code| code.parse().ok()),
            full_room: self.full_room.as_ref().map(|target| target.code),
            last_room: self.last_room().map(|target| (target.role, target.code)),
            may_play_on: context.last_match.as_ref().is_some_and(|last_match| last_match.room.is_some()),
            may_play_last_match: context
                .last_match
                .as_ref()
                .is_some_and(|last_match| last_match.room.is_none() && !last_match.save.continues_own_game),
            may_use_save: self.offered_save().is_some(),
            may_keep_save: !self.others_saves().is_empty(),
            has_unlisted_cheats: self.has_unlisted_cheats(),
            found_saves: match self.game_on_screen() {
                GameOnScreen::Own if !context.is_game_picked => {
                    self.found_saves.rows(context.runner.clock().since_1970())
                }
                GameOnScreen::Own | GameOnScreen::Match(_) | GameOnScreen::Replay => Vec::new(),
            },
            offers_found_saves: self.found_saves.is_offered,
            replays: self.replays.clone(),
            replay: if let Mode::Playback(viewer) = &self.mode { Some(viewer.scene()) } else { None },
            close_reason: self.close_reason.as_ref().map(|reason| self.words_for(reason)).unwrap_or_default(),
            web_player: context.web_player.clone(),
            may_run_in_background: self.may_run_in_background,
            shows_presence: context.settings.presence,
            voice: VoiceScene {
                settings: context.settings.voice,
                is_switched_on: context.voice.is_switched_on,
                level: context.voice.device.microphone().map(|microphone| microphone.level),
            },
            people: context.friends.rows(),
        }
    }

    pub(super) fn last_room(&self) -> Option<RoomTarget> {
        RoomTarget::from_note(self.context.preferences.get().last_room.as_ref()?)
    }
}

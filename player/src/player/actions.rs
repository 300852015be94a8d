//! The player's side of the room screen: what it is shown, and what each of its actions does.

use contra_machine::Machine;
use contra_netplay::{Name, PlayerKey, room::Role};

use super::state::Player;
use crate::{
    context::{Context, LastMatch},
    event::Event,
    mode::GameOnScreen,
    notice::Notice,
    own_game::Borrowing,
    room::{Exit, Room},
    room_target::RoomTarget,
    storage::{self, Party},
    ui::{Action, Scene, VoiceScene},
};

impl<M: Machine> Player<M> {
    /// All that the room screen shows, whether or not it is open.
    pub fn scene(&self) -> Scene {
        let context = &self.context;
        Scene {
            game: context.game_info.title.clone(),
            name: context.own_name(),
            room: self.mode.room().map(|room| room.scene(context)),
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
                GameOnScreen::Own => self.found_saves.rows(context.runner.clock().since_1970()),
                GameOnScreen::Match(_) | GameOnScreen::Replay => Vec::new(),
            },
            offers_found_saves: self.found_saves.is_offered,
            replays: self.replays.clone(),
            close_reason: self.close_reason.as_ref().map(ToString::to_string).unwrap_or_default(),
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

    /// Does what choosing that on the room screen does. The screen offers only what the [`Self::scene`] allows.
    pub fn act(&mut self, action: Action) {
        let context = &mut self.context;
        match action {
            Action::Host => self.host(),
            Action::Join(role, code) => self.go_to(RoomTarget::new(role, code)),
            Action::Resume => {
                if let Some(target) = self.last_room() {
                    self.go_to(target);
                }
            }
            Action::Leave => {
                self.leave(Exit::Chosen);
                self.context.end_party();
            }
            Action::ChangeGame => self.leave(Exit::ChangingGame),
            Action::TakeSeat => self.take_seat(),
            Action::TakeGame => {
                self.with_room(|room, context| room.take_offered_game(context));
                self.room_screen.close();
            }
            Action::TakeOver => {
                self.leave(Exit::TakingOver);
                self.play_on();
            }
            Action::PlayOn => self.play_on(),
            Action::StopWaiting => {
                self.with_room(|room, context| room.play_on(context));
                self.room_screen.close();
            }
            Action::UseFoundSave(at) => self.choose_found_save(at),
            Action::SwitchCheatsOff => self.switch_unlisted_cheats_off(),
            Action::KeepSave => self.keep_others_saves(),
            Action::UseSave => self.keep_own_save(),
            Action::Rename(name) => self.rename(&name),
            Action::StepSetting(setting) => context.events.push_back(Event::StepSetting(setting)),
            Action::RunInBackground => {
                self.may_run_in_background = false;
                context.events.push_back(Event::RunInBackground);
            }
            Action::ToggleMicrophone => context.voice.is_switched_on = !context.voice.is_switched_on,

            Action::ListReplays => self.list_replays(),
            Action::PlayReplay(path) => {
                storage::open_replay(&mut context.storage, path, context.runner.machine().info())
            }
            Action::ToggleKeep(path) => {
                storage::toggle_keep(&mut context.storage, path);
                self.list_replays();
            }

            Action::AddFriend(key) => {
                if let Some(notice) = context.friends.add(&mut context.storage, key) {
                    context.notify(notice);
                }
            }
            Action::RemoveFriend(key) => context.friends.remove(&mut context.storage, key),
            Action::JoinFriend(key) => self.join_friend(key),
            Action::InviteFriend(key) => self.invite_friend(key),
            Action::OpenToFriends(is_open) => {
                self.with_room(|room, context| room.set_open_to_friends(context, is_open));
            }

            Action::ToggleReady => self.with_room(|room, _| room.toggle_ready()),
            Action::Say(line) => self.with_room(|room, context| room.say(context, line)),
            Action::ToggleMute(peer) => self.with_room(|room, context| room.toggle_mute(context, peer)),
            Action::Start => self.with_room(|room, context| room.start_countdown(context)),
            Action::Remove(peer) => _ = self.in_room(|room, context| room.remove_player(context, peer)),
            Action::FreeSeat(key) => self.with_room(|room, context| room.free_seat(context, key)),
            Action::ToggleLock => {
                self.with_room(|room, context| {
                    room.change_rules(context, |roster| roster.is_locked = !roster.is_locked)
                });
            }
            Action::AllowSpectators(rules) => {
                self.with_room(|room, context| room.change_rules(context, |roster| roster.spectators = rules));
            }
            Action::Rewire(wiring) => {
                if let Some(current) = self.mode.hosted_match() {
                    current.rewire(context, wiring);
                }
            }
        }
    }

    fn with_room(&mut self, work: impl FnOnce(&mut Room<M>, &mut Context<M>)) {
        if let Some(room) = self.mode.room_mut() {
            work(room, &mut self.context);
        }
    }

    fn last_room(&self) -> Option<RoomTarget> {
        RoomTarget::from_note(self.context.preferences.get().last_room.as_ref()?)
    }

    fn host(&mut self) {
        if let Some(target) = self.target_from_settings(Role::Host) {
            self.go_to(target);
        }
    }

    fn take_seat(&mut self) {
        let Some(room) = self.mode.room_mut() else { return };
        if room.role() == Role::Spectator {
            let as_guest = RoomTarget { role: Role::Guest, ..room.target() };
            self.go_to(as_guest);
        } else {
            room.take_offered_seat(&self.context);
            self.room_screen.close();
        }
    }

    /// Goes on with the last match's game: as the host of its room if that needs one, and otherwise alone.
    fn play_on(&mut self) {
        let Some(LastMatch { state, save, room }) = self.context.last_match.take() else { return };
        let (borrowing, notice) = match room {
            Some(_) => (Borrowing::TakenOver, Notice::PlayingOnFormerHostsSave),
            None => (Borrowing::Loaded, Notice::PlayingOnCopyOfMatch),
        };
        match room {
            Some(target) => self.go_to(target),
            None => self.leave(Exit::Chosen),
        }
        self.stop_replay();
        self.room_screen.close();
        // The player has had that game as their own ever since the match ended.
        if save.continues_own_game {
            return;
        }
        if borrowing == Borrowing::Loaded || !save.battery().is_empty() {
            self.context.notify(notice);
        }
        self.context.borrow_game(&state, save, borrowing);
    }

    /// The friend may be playing another game, and loading that one then joins them.
    fn join_friend(&mut self, key: PlayerKey) {
        let Some(invite) = self.context.friends.invite_from(key) else { return };
        self.leave(Exit::Chosen);
        let party = Party { room: Some(RoomTarget::by_invite(Role::Guest, invite).to_note()), ..Party::default() };
        self.next_room = self.context.keep_party(party).map(Into::into);
    }

    /// A room is opened if there is none. If none can be, no invitation is left over for a later room.
    fn invite_friend(&mut self, key: PlayerKey) {
        if let Some(room) = self.mode.room_mut() {
            room.invite_friend(&mut self.context, key);
        } else if let Some(target) = self.target_from_settings(Role::Host) {
            self.go_to(target);
            self.context.friends.invite(key);
        }
    }

    fn rename(&mut self, name: &Name) {
        let context = &mut self.context;
        let chosen = Some(name.to_string()).filter(|name| !name.is_empty());
        context.preferences.change(&mut context.storage, move |preferences| preferences.name.clone_from(&chosen));
        let name = context.own_name();
        context.friends.show_name(name.clone());
        self.with_room(|room, _| room.rename(name));
    }

    fn list_replays(&mut self) {
        let (machine, seconds_since_1970) = (self.machine().info(), self.context.seconds_since_1970());
        storage::list_replays(&mut self.context.storage, machine, seconds_since_1970);
    }
}

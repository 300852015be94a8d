//! What each of the room screen's actions does.

use contra_machine::Machine;
use contra_netplay::{Name, room::Role, wire::Request};
use rand::RngExt;

use super::state::Player;
use crate::{
    context::{Context, LastMatch},
    event::Event,
    mode::Mode,
    notice::Notice,
    own_game::Borrowing,
    room::{Exit, Room},
    room_target::RoomTarget,
    storage,
    ui::{Action, MenuSetting, Question},
};

impl<M: Machine> Player<M> {
    /// Does what choosing that on the room screen does. The screen offers only what the [`Self::scene`] allows.
    pub fn act(&mut self, action: Action) {
        if action.returns_to_game() {
            self.room_screen.close();
        }
        let context = &mut self.context;
        match action {
            Action::Host => self.host(),
            Action::Join(role, code) => {
                context.remember_code(code);
                self.go_to(RoomTarget::new(role, code));
            }
            Action::WatchFullRoom { wants_seat } => {
                if let Some(target) = self.full_room.take() {
                    self.go_to(RoomTarget { role: Role::Spectator, wants_seat, ..target });
                }
            }
            Action::Answer(question, is_yes) => self.answer(question, is_yes),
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
            Action::SitOut => self.with_room(|room, context| room.sit_out(context, false)),
            Action::PassPad => self.with_room(Room::pass_pad),
            Action::LeaveQueue => self.with_room(|room, _| room.set_wants_seat(false)),
            Action::SetSeats(seats) => self.with_room(|room, context| room.set_seats(context, seats)),
            Action::Pause => self.with_room(|room, context| room.request(context, Request::Pause)),
            Action::Unpause => self.with_room(|room, context| room.request(context, Request::Resume)),
            Action::GoBack(seconds) => self.with_room(|room, context| room.request(context, Request::GoBack(seconds))),
            Action::TakeGame => self.with_room(|room, context| room.take_offered_game(context)),
            Action::TakeOver => {
                self.leave(Exit::TakingOver);
                self.play_on();
            }
            Action::PlayOn => self.play_on(),
            Action::StopWaiting => self.with_room(Room::play_on),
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

            Action::ListGames => {
                context.games.refresh();
                self.listing = context.games.listing();
            }
            Action::Propose(game) => self.with_room(|room, _| room.propose(game)),
            Action::Pick(game) => self.pick(&game),
            Action::SaveState(slot) if context.is_game_picked => self.save_picked_state(slot),
            Action::SaveState(_) => {}
            Action::LoadState(slot) => storage::read_picked_state(&mut context.storage, context.game_info.id, slot),

            Action::ControlReplay(control) => {
                if let Mode::Playback(viewer) = &mut self.mode
                    && let Err(stopped) = viewer.control(context, control)
                {
                    self.leave_replay(stopped);
                }
            }
            Action::ListReplays => self.list_replays(),
            Action::PlayReplay(path) => storage::open_replay(
                &mut context.storage,
                path,
                context.runner.machine().info(),
                context.random.random(),
            ),
            Action::ToggleKeep(path) => {
                storage::toggle_keep(&mut context.storage, path);
                self.list_replays();
            }

            Action::AddFriend(key) => self.befriend(key, true),
            Action::RemoveFriend(key) => context.friends.remove(&mut context.storage, key),
            Action::JoinFriend(key) => self.join_friend(key),
            Action::InviteFriend(key) => self.invite_friend(key),
            Action::OpenToFriends(is_open) => {
                self.with_room(|room, context| room.set_open_to_friends(context, is_open));
            }
            Action::OpenToNetwork(is_open) => {
                self.with_room(|room, context| room.set_open_to_network(context, is_open))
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

    fn host(&mut self) {
        if let Some(target) = self.target_from_settings(Role::Host) {
            self.go_to(target);
        }
    }

    fn take_seat(&mut self) {
        self.with_room(|room, context| {
            room.set_wants_seat(true);
            room.take_offered_seat(context);
        });
    }

    fn answer(&mut self, question: Question, is_yes: bool) {
        match question {
            Question::Friend(key, _) => self.befriend(key, is_yes),
            Question::Presence => {
                self.context.friends.is_presence_offered = false;
                if is_yes && !self.context.settings.presence {
                    self.context.events.push_back(Event::StepSetting(MenuSetting::Presence));
                }
            }
            Question::LoadState { key, .. } => {
                self.room_screen.close();
                self.in_room(|room, context| room.answer_question_of_trust(context, key, is_yes));
            }
            Question::PlayReplay => {
                if let Some(replay) = self.untrusted_replay.take().filter(|_| is_yes) {
                    self.play_replay(Ok(replay), true);
                }
            }
            // The guest may have withdrawn it, or asked for another, since it was shown.
            Question::GoBack(..) if self.mode.room().and_then(Room::question).as_ref() != Some(&question) => {}
            Question::GoBack(_, seconds) => self.act(if is_yes { Action::GoBack(seconds) } else { Action::Unpause }),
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

    fn rename(&mut self, name: &Name) {
        let context = &mut self.context;
        let chosen = Some(name.to_string()).filter(|name| !name.is_empty());
        context.preferences.change(&mut context.storage, move |preferences| preferences.name.clone_from(&chosen));
        let name = context.own_name();
        context.friends.show_name(name.clone());
        self.with_room(|room, context| room.rename(context, name));
    }
}

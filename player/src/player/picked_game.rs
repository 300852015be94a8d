//! Playing a game from the library in place of the one that the edge has loaded.
//!
//! The edge still believes that its game is running. That game waits, whole, and the edge's save, states and cheats go on
//! being its own. The *picked* game's save goes to the library, and its states to Contra's own folder.

use std::mem::swap;

use contra_machine::{Machine, Runner};
use contra_netplay::{room::Role, wire::GameInfo};

use super::state::{NextRoom, Player, WaitingGame};
use crate::{
    game_finder::{Finding, Purpose},
    library::{Library, LibraryGame},
    mode::Mode,
    notice::{KeptSave, Notice},
    own_game::OwnGame,
    storage::{self, HostedMatch},
    ui::StateSlot,
};

impl<M: Machine> Player<M> {
    /// Lets games be picked from it. It is not used before the first frame.
    pub fn set_library(&mut self, library: Option<Box<dyn Library<M> + Send>>) {
        self.context.games.library = library;
    }

    /// For an edge that can't start without a game, and has nowhere to store the loaded one's save. That game is never
    /// played, and `game` from the library is played in its place.
    pub fn treat_loaded_game_as_stand_in(&mut self, game: LibraryGame) {
        self.context.games.stands_in_for = Some(game);
        self.knows_what_stays = true;
    }

    pub(super) fn is_stand_in_in_machine(&self) -> bool {
        !self.context.is_game_picked && self.context.games.stands_in_for.is_some()
    }

    /// For a second copy of the player that is fed the same presses, and must leave saves and states to the first.
    pub fn keep_nothing_of_picked_games(&mut self) {
        self.keeps_picked_games = false;
    }

    /// The game in [`Self::machine`], if that is not the one that the edge has loaded.
    pub fn picked_game(&self) -> Option<&GameInfo> {
        self.context.is_game_picked.then_some(&self.context.game_info)
    }

    /// The machine with the game that the edge has loaded, while that waits for a picked one. It needs the console's
    /// settings as well.
    pub fn waiting_machine_mut(&mut self) -> Option<&mut M> {
        self.waiting_game.as_mut().map(|waiting| waiting.runner.machine_mut())
    }

    fn swap_games(&mut self, other: &mut WaitingGame<M>) {
        let context = &mut self.context;
        swap(&mut context.runner, &mut other.runner);
        swap(&mut context.own_game, &mut other.own_game);
        swap(&mut context.borrowed_save, &mut other.borrowed_save);
        swap(&mut context.last_match, &mut other.last_match);
        swap(&mut context.game_info, &mut other.game_info);
        swap(&mut context.is_game_picked, &mut other.is_picked);
        swap(&mut self.cheats, &mut other.cheats);
    }

    fn swap_with_waiting_game(&mut self) {
        if let Some(mut waiting) = self.waiting_game.take() {
            self.swap_games(&mut waiting);
            self.waiting_game = Some(waiting);
        }
    }

    /// Lets `work` act as if the player were alone with the game that the edge has loaded, if that is waiting.
    pub(super) fn with_loaded_game<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if !self.context.is_game_picked {
            return work(self);
        }
        let mode = std::mem::replace(&mut self.mode, Mode::Solo);
        self.swap_with_waiting_game();
        let result = work(self);
        self.swap_with_waiting_game();
        self.mode = mode;
        result
    }

    /// A panic may have come in the middle of [`Self::with_loaded_game`].
    pub(super) fn undo_half_done_swap(&mut self) {
        if !self.context.is_game_picked {
            self.swap_with_waiting_game();
        }
    }

    /// The player has chosen that game. Only a room's host can, and anyone outside a room.
    pub(super) fn pick(&mut self, game: &LibraryGame) {
        if self.role().is_some_and(|role| role != Role::Host) {
            return;
        }
        if let Some(room) = self.mode.room_mut() {
            room.propose(None);
        }
        self.room_screen.close();
        self.frames_to_keep_room = 0;
        self.is_game_rooms_choice = false;
        self.context.games.wanted = None;
        if game.id != self.context.game_info.id {
            self.context.games.want(game, Purpose::Chosen);
        }
    }

    /// A host who crashed in a picked game, and opens that room again, goes back to that game first.
    pub(super) fn pick_interrupted_game(&mut self) {
        let code = match &self.next_room {
            Some(NextRoom::Target(target)) if target.role == Role::Host => Ok(target.code),
            Some(NextRoom::FromSettings(Role::Host)) => self.context.settings.code,
            _ => return,
        };
        let context = &mut self.context;
        if let Some(HostedMatch { code: noted, picked, .. }) = &mut context.interrupted_match
            && noted.parse().is_ok_and(|noted| code == Ok(noted))
            && let Some(note) = picked.take().filter(|note| note.loaded == context.game_info.id)
        {
            context.games.want(&LibraryGame { id: note.id, title: note.title }, Purpose::Chosen);
        }
    }

    /// Call this on every frame.
    pub(super) fn update_picked_game(&mut self) {
        let (role, is_stand_in) = (self.role(), self.is_stand_in_in_machine());
        let follows_a_host = matches!(role, Some(Role::Guest | Role::Spectator));
        let is_changing_room =
            self.next_room.is_some() && self.mode.room().is_none_or(|room| room.current_match().is_none());
        let context = &mut self.context;
        context.games.wanted.take_if(|wanted| match wanted.purpose {
            Purpose::Room => !follows_a_host || is_changing_room,
            Purpose::Chosen => follows_a_host,
            Purpose::Replay(_) => role.is_some(),
        });
        // The game that only a room has brought goes with the room, unless the player has something to do about its match.
        let has_match_to_settle =
            context.last_match.as_ref().is_some_and(|last| last.room.is_some() || last.save.is_offered);
        let is_in_use = role.is_some() || context.borrowed_save.is_some() || self.has_played_picked_game;
        if self.is_game_rooms_choice && !is_in_use && !has_match_to_settle && context.games.wanted.is_none() {
            self.is_game_rooms_choice = false;
            let own_choice = context.games.stands_in_for.as_ref().unwrap_or(&context.games.loaded).clone();
            if own_choice.id != context.game_info.id {
                context.games.want(&own_choice, Purpose::Chosen);
            }
        }
        if is_stand_in && !follows_a_host {
            context.games.want_game_for_stand_in();
        }

        while let Some(finding) = self.context.games.poll(self.context.now()) {
            match finding {
                Finding::Notice(notice) => self.context.notify(notice),
                Finding::Loaded(purpose) => self.change_game(None, purpose),
                Finding::Opened(purpose, game, machine) => {
                    let picked = WaitingGame {
                        own_game: OwnGame::new(&*machine),
                        borrowed_save: None,
                        last_match: None,
                        game_info: GameInfo { title: game.title, ..machine.game_info() },
                        runner: Runner::for_another_game(&self.context.runner, *machine),
                        is_picked: true,
                        cheats: None,
                    };
                    self.change_game(Some(Box::new(picked)), purpose);
                }
            }
        }
        if self.context.is_game_picked && !self.knows_what_stays && !matches!(self.mode, Mode::Playback(_)) {
            self.knows_what_stays = true;
            self.context.notify(Notice::LoadedGameWaits(self.context.games.loaded.title.clone()));
        }
    }

    /// Puts that game in the machine's place, or with none the one that the edge has loaded.
    fn change_game(&mut self, picked: Option<Box<WaitingGame<M>>>, purpose: Purpose) {
        if picked.is_some() || self.context.is_game_picked {
            self.stop_replay();
            let links = self.mode.room_mut().and_then(|room| room.end_round(&mut self.context));
            self.put_game_away();
            if self.context.is_game_picked
                && let Some(mut loaded) = self.waiting_game.take()
            {
                self.swap_games(&mut loaded);
            }
            if let Some(mut picked) = picked {
                self.swap_games(&mut picked);
                self.waiting_game = Some(picked);
            }
            self.replays.clear();
            self.save_when_picked = self.context.own_game.save().to_vec();
            self.apply_machine_settings();
            if let Some(room) = self.mode.room_mut() {
                room.begin_round(&mut self.context, links);
            }
        }
        self.is_game_rooms_choice = purpose == Purpose::Room && self.context.is_game_picked;
        match purpose {
            Purpose::Chosen => self.context.notify(Notice::NowPlaying(self.context.game_info.title.clone())),
            Purpose::Room => {}
            Purpose::Replay(file) => self.play_replay_file(&file),
        }
    }

    /// The game in the machine is about to wait, or if it was picked to be closed. Nothing of it may be lost.
    pub(super) fn put_game_away(&mut self) {
        let context = &mut self.context;
        context.runner.return_to_own_game();
        if !context.is_game_picked {
            if let Some(mut save) = context.borrowed_save.take() {
                save.keep_now(context);
                context.borrowed_save = Some(save);
            }
            return;
        }
        // While a borrowed game can still be told from the player's own.
        if std::mem::take(&mut self.has_played_picked_game) && self.keeps_picked_games {
            self.save_picked_state(StateSlot::Left);
        }
        self.context.close_borrowed_save();
        self.store_picked_save();
    }

    /// Call this after anything that may have changed a picked game's save.
    pub(super) fn store_picked_save(&mut self) {
        let context = &mut self.context;
        if context.is_game_picked
            && context.own_game.take_save_change()
            && self.keeps_picked_games
            && let Some(library) = &mut context.games.library
        {
            library.store_save(context.game_info.id, context.own_game.save());
        }
    }

    /// Of the player's own game, unless the slot is that for a borrowed one.
    pub(super) fn save_picked_state(&mut self, slot: StateSlot) {
        let state = match slot == StateSlot::Borrowed || self.is_own_game_on_screen() {
            true => self.state_on_screen(),
            false => self.context.own_game.state(&mut self.context.runner),
        };
        let (game, packed) = (self.context.game_info.id, self.machine().pack_state(&state));
        storage::write_picked_state(&mut self.context.storage, game, slot, packed);
    }

    /// A state brings its save along, so a copy of the one that it replaces is kept.
    pub(super) fn load_picked_state(&mut self, slot: StateSlot, packed: &[u8]) {
        // Another game may have been picked while the file was being read.
        if !self.context.is_game_picked || (slot == StateSlot::Borrowed) == self.is_own_game_on_screen() {
            return;
        }
        let is_outdated = |(state, _)| M::battery_in(&state) != self.save_when_picked;
        if slot == StateSlot::Left && self.machine().read_state(packed).is_ok_and(is_outdated) {
            return self.context.notify(Notice::SavedSinceLeftOff);
        }
        let earlier_save = self.context.own_game.save().to_vec();
        let is_loaded = match slot {
            StateSlot::Saved | StateSlot::Left => self.load_own_packed_state(packed),
            StateSlot::Borrowed => self.load_state_of_game_in_machine(packed),
        };
        if is_loaded {
            self.room_screen.close();
        }
        if self.context.own_game.save() != earlier_save {
            self.context.keep_save(KeptSave::BeforeGoingBack, earlier_save);
        }
    }
}

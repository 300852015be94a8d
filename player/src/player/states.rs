//! Saving and loading states.
//!
//! A frontend may save a state by itself as the game is closed, and load it at the next start. So a state always brings
//! back the player's own game. A match or a borrowed game that is on screen instead goes into it as an [`Attachment`].

use std::time::Duration;

use contra_machine::{Machine, SaveOwner, StateError};
use contra_netplay::{room::Role, wire::MatchId};

use super::state::Player;
use crate::{
    context::LastMatch,
    match_save::MatchSave,
    mode::GameOnScreen,
    notice::{GameChange, Notice},
    online_match::SaveAfterLoad,
    own_game::Borrowing,
    state_file::Attachment,
    storage::SaveFile,
};

/// A frontend that can rewind saves a state on every frame. Only the first of a run is remarked on.
const MIN_TIME_BETWEEN_REMARKS: Duration = Duration::from_secs(1);

/// What a state file holds.
struct Loaded<State> {
    state: State,
    /// Another player's in a state from a desync report, or one that a guest saved with the first release.
    owner: SaveOwner,
    attached: Option<(MatchId, State)>,
}

impl<M: Machine> Player<M> {
    /// The save of the game on screen, if that is a match or a borrowed game. A spectator is given no way to it.
    pub(super) fn match_save_on_screen(&self) -> Option<&MatchSave> {
        match self.game_on_screen() {
            GameOnScreen::Own => self.context.borrowed_save.as_ref(),
            GameOnScreen::Match(Role::Host | Role::Guest) => self.mode.match_on_screen().map(|current| current.save()),
            GameOnScreen::Match(Role::Spectator) | GameOnScreen::Replay => None,
        }
    }

    /// Whether the game on screen is the one whose save is the player's own, alone or in a match.
    pub fn is_own_game_on_screen(&self) -> bool {
        self.match_save_on_screen().map_or(self.game_on_screen() == GameOnScreen::Own, MatchSave::is_own_game)
    }

    /// In a match, the last confirmed one.
    pub(super) fn state_on_screen(&self) -> M::State {
        match self.mode.match_on_screen() {
            Some(current) => current.confirmed_state().clone(),
            None => self.machine().save_state(),
        }
    }

    /// Writes a state, padded to fill `file`. One that is `trusted` is for the edge's own run-ahead or netplay, and has
    /// just the game on screen.
    pub fn save_state(&mut self, file: &mut [u8], trusted: bool) -> bool {
        self.remark_on_state_of_waiting_game();
        self.with_loaded_game(|player| player.write_state_file(file, trusted))
    }

    /// As [`Self::save_state`], but of the game in the machine even if that is a picked one. It is for an edge that keeps
    /// each game's states by itself.
    pub fn save_state_of_game_in_machine(&mut self, file: &mut [u8]) -> bool {
        self.write_state_file(file, false)
    }

    /// The same for [`Self::load_state`].
    pub fn load_state_of_game_in_machine(&mut self, file: &[u8]) -> bool {
        self.load_state_file(file, false, None)
    }

    fn remark_on_state_of_waiting_game(&mut self) {
        if self.context.is_game_picked && self.may_remark() {
            self.context.notify(Notice::StateIsOfLoadedGame(self.context.games.loaded.title.clone()));
        }
    }

    fn may_remark(&mut self) -> bool {
        let now = self.context.now();
        self.waiting_game_saved_at.replace(now).is_none_or(|last| now - last >= MIN_TIME_BETWEEN_REMARKS)
    }

    fn write_state_file(&mut self, file: &mut [u8], trusted: bool) -> bool {
        self.apply_machine_settings();
        let written = if self.is_own_game_on_screen() {
            self.machine().write_state(&self.state_on_screen(), SaveOwner::ThisPlayer, file)
        } else if trusted && self.game_on_screen() == GameOnScreen::Own {
            self.machine().write_state(&self.state_on_screen(), SaveOwner::AnotherPlayer, file)
        } else {
            self.write_waiting_own_game(file)
        };
        written.map_err(|why| self.context.notify(Notice::CantSaveState(why))).is_ok()
    }

    /// The game on screen is attached if the player has a part in it, and there is room.
    fn write_waiting_own_game(&mut self, file: &mut [u8]) -> Result<(), StateError> {
        let own = self.context.own_game.state(&mut self.context.runner);
        let machine = self.machine();
        let has_other_game = self.match_save_on_screen().is_some_and(|save| {
            let attachment =
                Attachment { id: save.record.id, packed_state: &machine.pack_state(&self.state_on_screen()) };
            attachment.write(file).is_some_and(|rest| machine.write_state(&own, SaveOwner::ThisPlayer, rest).is_ok())
        });
        if !has_other_game {
            machine.write_state(&own, SaveOwner::ThisPlayer, file)?;
        }
        if self.may_remark() {
            self.context.notify(Notice::SavedOwnGame { has_other_game });
        }
        Ok(())
    }

    /// Goes on from a state; a host's goes to everyone. A state that is `trusted` is not tried out first, which is for those
    /// that the edge itself saves and loads sixty times a second.
    pub fn load_state(&mut self, file: &[u8], trusted: bool) -> bool {
        self.remark_on_state_of_waiting_game();
        self.with_loaded_game(|player| player.load_state_file(file, trusted, None))
    }

    /// For a state that this player has packed of their own game. Packing marks any as another player's.
    pub(super) fn load_own_packed_state(&mut self, packed: &[u8]) -> bool {
        self.load_state_file(packed, false, Some(SaveOwner::ThisPlayer))
    }

    fn load_state_file(&mut self, file: &[u8], trusted: bool, known_owner: Option<SaveOwner>) -> bool {
        if !self.may_change_game(GameChange::LoadState) {
            return false;
        }
        self.apply_machine_settings();
        let loaded = match self.read_state_file(file, trusted) {
            Ok(loaded) => Loaded { owner: known_owner.unwrap_or(loaded.owner), ..loaded },
            Err(why) => {
                self.context.notify(Notice::CantLoadState(why));
                return false;
            }
        };
        let is_own_game = self.mode.hosted_match().map(|current| current.stays_own_game());
        let is_into_own_game = is_own_game.unwrap_or(self.context.own_game.borrowing().is_none());
        let state = loaded.attached.as_ref().filter(|_| !is_into_own_game).map_or(&loaded.state, |(_, state)| state);
        if self.mode.hosted_match().is_some_and(|current| !current.may_load(&mut self.context, state)) {
            return false;
        }
        let cheats = M::cheats_in(state);
        if self.cheats.is_none() && !cheats.is_empty() && cheats != self.machine().cheats() {
            self.context.notify(Notice::StateBringsCheats(cheats.len()));
        }
        match (is_own_game, self.context.own_game.borrowing()) {
            (Some(true), _) | (None, None) => self.load_into_own_game(loaded, trusted),
            (Some(false), _) | (None, Some(Borrowing::TakenOver)) => self.load_into_others_match(loaded, trusted),
            (None, Some(Borrowing::Loaded)) => self.load_into_borrowed_game(loaded, trusted),
        }
        if trusted {
            self.repeat_recent_choice();
        }
        true
    }

    fn load_into_own_game(&mut self, Loaded { state, owner, attached }: Loaded<M::State>, trusted: bool) {
        let context = &mut self.context;
        let is_borrowed = owner == SaveOwner::AnotherPlayer && !context.own_game.save().is_empty();
        match self.mode.hosted_match() {
            Some(current) if is_borrowed => {
                context.notify(Notice::MatchMovesToAnotherPlayersSave);
                current.load(context, state, SaveAfterLoad::AnotherPlayers);
            }
            Some(current) => current.load(context, state, SaveAfterLoad::Own),
            None if is_borrowed => {
                context.notify(Notice::StateIsAnotherPlayers);
                let mut save = MatchSave::from_state(context.now(), context.fresh_match_id(), M::battery_in(&state));
                if trusted {
                    save.file = SaveFile::never();
                }
                context.borrow_game(&state, save, Borrowing::Loaded);
            }
            None => {
                context.load_own_game(&state);
                if let Some((id, state)) = attached.filter(|_| !trusted) {
                    let save = MatchSave::from_state(context.now(), id, M::battery_in(&state));
                    context.last_match = Some(LastMatch { state, save, room: None });
                    context.notify(Notice::LoadedOwnGame);
                }
            }
        }
    }

    /// For a host whose match is not their own game, with or without guests. The match keeps its save, as a cartridge
    /// would. Only its owner can take that back with a state, and so can a rewind.
    fn load_into_others_match(&mut self, Loaded { state, owner, attached }: Loaded<M::State>, trusted: bool) {
        let Some(save) = self.match_save_on_screen() else { return };
        let is_of_match = attached.as_ref().is_some_and(|(id, _)| *id == save.record.id);
        let is_on_own_save = attached.is_none() && owner == SaveOwner::ThisPlayer;
        let is_owners = save.is_stored_here && !save.is_own_game() && (is_of_match || is_on_own_save);
        let keeps_save = !(is_owners || trusted && is_of_match);
        if keeps_save && !trusted && !save.battery().is_empty() {
            self.context.notify(Notice::MatchKeepsItsSave);
        }
        let state = attached.map_or(state, |(_, attached)| attached);
        let context = &mut self.context;
        if let Some(current) = self.mode.hosted_match() {
            current.load(context, state, if is_owners { SaveAfterLoad::Own } else { SaveAfterLoad::Kept });
        } else if let Some(save) = &mut context.borrowed_save {
            save.note_alteration();
            context.runner.machine_mut().load_state(&state);
            if keeps_save {
                context.runner.machine_mut().set_battery(save.battery());
            }
        }
    }

    /// For a player who is alone in a game from another player's state.
    fn load_into_borrowed_game(&mut self, Loaded { state, owner, attached }: Loaded<M::State>, trusted: bool) {
        let context = &mut self.context;
        let (id, state) = match attached {
            Some((id, attached)) => (id, attached),
            None if owner == SaveOwner::AnotherPlayer => (context.fresh_match_id(), state),
            None => return context.load_own_game(&state),
        };
        if trusted {
            context.runner.machine_mut().load_state(&state);
        } else {
            let save = MatchSave::from_state(context.now(), id, M::battery_in(&state));
            context.borrow_game(&state, save, Borrowing::Loaded);
        }
    }

    fn read_state_file(&mut self, file: &[u8], trusted: bool) -> Result<Loaded<M::State>, StateError> {
        let (file, attachment) = Attachment::split_off(file)?;
        let (mut state, owner) = self.read_state(file, trusted)?;
        let mut attached = None;
        if let Some(Attachment { id, packed_state }) = attachment {
            attached = Some((id, self.read_state(packed_state, trusted)?.0));
        }
        // A match's game that is kept for Play on stays as it was played.
        let is_for_later = self.is_own_game_on_screen();
        self.give_settings_in_force(&mut state);
        if let Some((_, attached)) = attached.as_mut().filter(|_| !is_for_later) {
            self.give_settings_in_force(attached);
        }
        Ok(Loaded { state, owner, attached })
    }

    fn read_state(&mut self, file: &[u8], trusted: bool) -> Result<(M::State, SaveOwner), StateError> {
        let machine = self.context.runner.machine_mut();
        let (state, owner) = machine.read_state(file)?;
        if !trusted {
            machine.try_out(&state)?;
        }
        Ok((state, owner))
    }

    /// So that loading the state changes neither the settings nor the cheats.
    fn give_settings_in_force(&self, state: &mut M::State) {
        let (machine, is_in_match) = (self.machine(), self.mode.match_on_screen().is_some());
        // A match may not have played the frame of the cheats' last change yet.
        let cheats = self.cheats.as_deref().map(|listed| if is_in_match { listed } else { machine.cheats() });
        machine.copy_settings_to(state, cheats);
    }
}

//! Gives a match's save each frame that no late input can change, and tells the other players where the save stands.

use contra_machine::{Machine, Rollback};
use contra_netplay::{
    Frame,
    room::Lobby,
    session::{HoldReason, Session},
    wire::{GuestsGame, Member, SaveRecord},
};

use crate::{
    context::{Context, LastMatch},
    match_save::MatchSave,
    own_game::Borrowing,
    storage::SaveFile,
};

/// Which battery save a match has after its host has loaded a state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SaveAfterLoad {
    /// The state's, which is this player's own.
    Own,
    /// The one that the match had.
    Kept,
    /// The state's, which is another player's. The match is then no longer this player's own game.
    AnotherPlayers,
}

/// A [`MatchSave`], and how far into the match it has got.
pub(super) struct SaveInMatch {
    pub(super) save: MatchSave,
    /// The first frame that has not been looked at.
    next: Frame,
    /// A command by which this host loads another player's state into their own game. The match moves to that state's
    /// save exactly when the command's frame is confirmed.
    pub(super) borrowing_load: Option<Vec<u8>>,
    /// Set while this guest's game is not the host's.
    apart: Option<Apart>,
}

#[derive(Clone, Copy)]
struct Apart {
    /// How far the guest had confirmed when it last found the room, or began to play on.
    confirmed: Frame,
    has_played_on: bool,
}

impl SaveInMatch {
    /// A host's match is played on the save of the game on screen. A guest learns of its save from the host.
    pub(super) fn new<M: Machine>(context: &mut Context<M>, is_host: bool) -> Self {
        let save = if is_host {
            context.borrowed_save.take().unwrap_or_else(|| MatchSave::of_own_game(context))
        } else {
            MatchSave::with_no_record(context.now(), context.fresh_match_id(), &[])
        };
        Self { save, next: Frame(0), borrowing_load: None, apart: None }
    }

    /// Whether the match is this player's own game, and stays so after every command that they have given.
    pub(super) fn stays_own_game(&self) -> bool {
        self.save.is_own_game() && self.borrowing_load.is_none()
    }

    /// The match has started, or has gone on from an imported state, at that frame.
    pub(super) fn note_jump(&mut self, frame: Frame) {
        self.next = frame;
    }

    /// For a host or a guest, after each frame.
    pub(super) fn update<M: Machine>(
        &mut self,
        context: &mut Context<M>,
        lobby: &Lobby,
        session: &Session,
        rollback: &Rollback<M>,
    ) {
        if lobby.is_hosting() {
            let now = context.now();
            let stores_it = |guest: &Member| {
                guest.status.game == GuestsGame::Stored { alterations: self.save.record.alterations }
                    && session.is_seated(guest.peer)
                    && !matches!(session.absence_of(guest.peer, now), Some(HoldReason::Lost(_)))
            };
            self.save.set_stored_elsewhere(lobby.others().any(stores_it));
        } else if session.is_stranded() {
            return;
        } else if session.is_playing_on() {
            self.apart.get_or_insert(Apart { confirmed: session.confirmed(), has_played_on: true }).has_played_on =
                true;
            self.save.set_stored_elsewhere(false);
        } else {
            let hosts = lobby.roster().game.as_ref().map(|game| &game.save);
            if let Some(apart) = self.apart.take() {
                self.give_up_game(context, apart, hosts);
            }
            // The roster comes before the welcome, on the same stream.
            let Some(hosts) = hosts else { return };
            self.save.follow_host(context, hosts);
        }
        self.follow_frames(context, rollback, session.confirmed());
        if self.apart.is_some() {
            // A welcome may replace this game between two frames.
            self.catch_own_game_up(context, rollback.state(session.confirmed()));
        }
        if lobby.is_hosting() || self.apart.is_some() {
            self.save.keep_for_owner(context);
        }
    }

    /// This guest has taken a seat. The owner's rule decides afresh whether it stores the host's save.
    fn give_up_game<M: Machine>(&mut self, context: &mut Context<M>, apart: Apart, hosts: Option<&SaveRecord>) {
        if apart.has_played_on || hosts.is_none_or(|hosts| hosts.id != self.save.record.id) {
            self.save.keep_now(context);
            self.save.continues_own_game = false;
            self.save.is_offered = false;
        }
        self.save.stop_storing(context);
        self.save.file = SaveFile::default();
    }

    /// The frames before `end` have been played for good. Call this on every frame, since only recent ones are kept.
    fn follow_frames<M: Machine>(&mut self, context: &mut Context<M>, rollback: &Rollback<M>, end: Frame) {
        for frame in self.next.until(end) {
            if self.borrowing_load.take_if(|load| rollback.command_at(frame) == Some(load)).is_some() {
                self.store(context, rollback.state(frame));
                self.save.stop_storing(context);
                context.own_game.set_aside_at(rollback.state(frame));
                let battery = M::battery_in(rollback.state(frame + 1));
                self.save = MatchSave::from_state(context.now(), context.fresh_match_id(), battery);
            }
            self.save.follow(context.now(), M::battery_in(rollback.state(frame + 1)));
        }
        self.next = self.next.max(end);
        self.store(context, rollback.state(end));
    }

    /// The player's own game keeps up with their save. Otherwise it would bring an older one back after the match.
    fn store<M: Machine>(&mut self, context: &mut Context<M>, state: &M::State) {
        self.save.follow(context.now(), M::battery_in(state));
        if !self.save.store_if_owner(context) {
            return;
        }
        if self.save.continues_own_game {
            context.own_game.replace_waiting_game(&mut context.runner, state);
        } else {
            context.own_game.put_save_in_game(&mut context.runner);
        }
    }

    /// This player has found the room again as a newcomer, and has kept the game, which is at that state.
    pub(super) fn note_rejoin<M: Machine>(&mut self, context: &mut Context<M>, session: &Session, state: &M::State) {
        self.borrowing_load = None;
        self.apart = Some(Apart { confirmed: session.confirmed(), has_played_on: session.is_playing_on() });
        self.save.set_stored_elsewhere(false);
        self.store(context, state);
        self.catch_own_game_up(context, state);
    }

    /// If the match is the player's own game, makes the one that waits for them that state.
    pub(super) fn catch_own_game_up<M: Machine>(&self, context: &mut Context<M>, state: &M::State) {
        if self.save.is_own_game() {
            context.own_game.replace_waiting_game(&mut context.runner, state);
        }
    }

    /// This host has gone on from a guest's game, which is at that state.
    pub(super) fn adopt<M: Machine>(
        &mut self,
        context: &mut Context<M>,
        record: SaveRecord,
        state: &M::State,
        replaces_own_game: bool,
    ) {
        let continues_own_game = replaces_own_game && self.save.is_own_game();
        self.save.close(context);
        self.borrowing_load = None;
        self.save = MatchSave::new(context.now(), SaveRecord { is_stored: false, ..record }, M::battery_in(state));
        self.save.continues_own_game = continues_own_game;
    }

    /// The match, which is at that state, becomes this player's own game, and its save theirs.
    pub(super) fn make_own_game<M: Machine>(&mut self, context: &mut Context<M>, state: &M::State) {
        self.save.continues_own_game = true;
        self.save.start_storing(context);
        self.store(context, state);
        self.catch_own_game_up(context, state);
    }

    /// The host goes on alone from the state at `end`.
    pub(super) fn finish_as_host<M: Machine>(mut self, context: &mut Context<M>, rollback: &Rollback<M>, end: Frame) {
        self.follow_frames(context, rollback, end);
        if self.save.is_own_game() {
            self.save.stop_storing(context);
            context.load_own_game(rollback.state(end));
        } else {
            context.borrow_game(rollback.state(end), self.save, Borrowing::TakenOver);
            // This match's game stays on screen, so Play on and Keep save don't offer an earlier one.
            context.last_match = None;
        }
    }

    /// The guest goes back to their own game, and the match's, which is at that state, becomes their last match.
    pub(super) fn finish_as_guest<M: Machine>(
        mut self,
        context: &mut Context<M>,
        state: &M::State,
        is_host_lost: bool,
    ) {
        // A host who has crashed may not have written the save, and knows nothing of a game that was played apart.
        if is_host_lost || self.apart.is_some() {
            self.save.keep_now(context);
        }
        self.catch_own_game_up(context, state);
        self.save.continues_own_game = self.save.is_own_game();
        self.save.stop_storing(context);
        context.runner.return_to_own_game();
        if self.save.continues_own_game {
            context.close_borrowed_save();
        }
        // Any borrowed game that they had has gone on as this match.
        if context.borrowed_save.is_none() {
            context.own_game.end_borrowing(&mut context.runner);
        }
        context.last_match = Some(LastMatch { state: state.clone(), save: self.save, room: None });
    }

    /// Tells the others which game this player has.
    pub(super) fn show<M: Machine>(&self, context: &Context<M>, lobby: &mut Lobby) {
        let SaveRecord { id, alterations, .. } = self.save.record;
        if lobby.is_hosting() {
            return lobby
                .show_hosts_game(&self.save.record, context.interrupted_match.as_ref().map(|hosted| hosted.id));
        }
        lobby.show_guests_game(match self.apart {
            Some(Apart { confirmed, has_played_on }) => GuestsGame::Apart { id, confirmed, has_played_on },
            None if self.save.is_stored_here => GuestsGame::Stored { alterations },
            None => GuestsGame::Hosts,
        });
    }
}

/// Carries out a load that a host's match ended too soon for.
pub(super) fn load_alone<M: Machine>(context: &mut Context<M>, state: &M::State, save: SaveAfterLoad) {
    match (save, &context.borrowed_save) {
        (SaveAfterLoad::Own, None) => context.load_own_game(state),
        (SaveAfterLoad::Own, Some(_)) => context.runner.machine_mut().load_state(state),
        (SaveAfterLoad::Kept, _) => {
            let machine = context.runner.machine_mut();
            let battery = machine.battery().to_vec();
            machine.load_state(state);
            machine.set_battery(&battery);
        }
        (SaveAfterLoad::AnotherPlayers, _) => {
            let save = MatchSave::from_state(context.now(), context.fresh_match_id(), M::battery_in(state));
            context.borrow_game(state, save, Borrowing::TakenOver);
        }
    }
}

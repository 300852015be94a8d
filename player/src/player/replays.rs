//! Starting a replay, and what follows when it stops.

use contra_machine::{
    Machine,
    replay::{Header, Playback, Replay, ReplayError},
};

use super::state::Player;
use crate::{
    game_finder::Purpose,
    library::LibraryGame,
    match_save::MatchSave,
    mode::Mode,
    notice::Notice,
    own_game::Borrowing,
    replay_viewer::{ReplayViewer, Stopped},
    room::Exit,
    storage,
    ui::WayToRoom,
};

impl<M: Machine> Player<M> {
    /// Leaves any room, and plays the replay in that file once its game has been found in the library.
    pub fn open_replay(&mut self, file: Vec<u8>) -> Result<(), ReplayError> {
        if file.len() as u64 > Replay::MAX_FILE_LEN {
            return Err(ReplayError::TooLarge { max_mib: Replay::MAX_FILE_LEN >> 20 });
        }
        let Header { game, title, .. } =
            Header::read_of_any_game(&mut &file[..])?.for_same_core_as(self.machine().info().emulation_revision)?;
        self.leave(Exit::Chosen);
        self.room_screen.close();
        if self.context.is_game_picked && game == self.context.game_info.id {
            self.play_replay_file(&file);
        } else {
            self.context.games.want(&LibraryGame { id: game, title }, Purpose::Replay(file));
        }
        Ok(())
    }

    /// For a replay of the game in the machine.
    pub(super) fn play_replay_file(&mut self, file: &[u8]) {
        self.play_replay(Replay::read(file, &self.machine().info()), false);
    }

    /// Unless it `is_trusted`, a machine that can't vet the replay's states is given them only after the player's Yes.
    pub(super) fn play_replay(&mut self, replay: Result<Replay, ReplayError>, is_trusted: bool) {
        self.untrusted_replay = None;
        match replay {
            Err(why) => self.context.notify(Notice::CantPlayReplay(why)),
            // The player has gone online while the file was being read.
            Ok(_) if self.role().is_some() => {}
            Ok(replay) if !is_trusted && !self.machine().vets_states() => {
                self.untrusted_replay = Some(replay);
                self.room_screen.open_at_question();
            }
            Ok(replay) => match Playback::start(replay, &mut self.context.runner) {
                Ok(playback) => {
                    self.mode = Mode::Playback(Box::new(ReplayViewer::new(playback)));
                    self.room_screen.close();
                }
                Err(why) => self.context.notify(Notice::CantStartReplay(why)),
            },
        }
    }

    pub(super) fn list_replays(&mut self) {
        let (machine, seconds_since_1970) = (self.machine().info(), self.context.seconds_since_1970());
        storage::list_replays(&mut self.context.storage, machine, seconds_since_1970);
    }

    pub(super) fn stop_replay(&mut self) {
        if let Mode::Playback(_) = self.mode {
            self.mode = Mode::Solo;
            self.context.runner.return_to_own_game();
        }
    }

    pub(super) fn leave_replay(&mut self, why: Stopped) {
        let mut state = self.machine().save_state();
        self.stop_replay();
        match why {
            Stopped::ForGood if matches!(self.way_to_room, WayToRoom::Panel) => {}
            Stopped::ForGood => self.room_screen.open(),
            // It is a private copy, so the replay's save never becomes the player's unasked.
            Stopped::ToPlayFromHere => {
                let context = &mut self.context;
                context.runner.machine().copy_settings_to(&mut state, None);
                self.hosts_cheats = M::cheats_in(&state).to_vec();
                let save = MatchSave::from_state(context.now(), context.fresh_match_id(), M::battery_in(&state));
                context.borrow_game(&state, save, Borrowing::Loaded);
                context.notify(Notice::PlayingOnCopyOfMatch);
            }
        }
    }
}

//! What a player has whatever they are doing. Rooms, matches and replays are lent it for each call.

use std::collections::VecDeque;

use contra_machine::{Machine, Runner};
use contra_netplay::{
    Name, RoomCode,
    room::{NearbyRoom, Network},
    wire::GameInfo,
};
use rand::{RngExt, rngs::StdRng};
use web_time::Instant;

use crate::{
    event::Event,
    friends::Friends,
    game_finder::GameFinder,
    match_save::MatchSave,
    notice::Notice,
    own_game::OwnGame,
    room_target::RoomTarget,
    settings::Settings,
    storage::{HostedMatch, InviteFile, JobQueue, MatchNotes, Party, Preferences, RoomNote, Stored, UnclosedRooms},
    voice::Voice,
    web_player::WebPlayer,
};

/// The game of the last match that this player has left behind.
pub(crate) struct LastMatch<M: Machine> {
    pub(crate) state: M::State,
    pub(crate) save: MatchSave,
    /// The room to open again, if this player was left alone in it or was its host.
    pub(crate) room: Option<RoomTarget>,
}

pub(crate) struct Context<M: Machine> {
    pub(crate) runner: Runner<M>,
    pub(crate) own_game: OwnGame<M>,
    /// The save of the borrowed game, while the player's own is set aside. A match that they host takes it meanwhile.
    pub(crate) borrowed_save: Option<MatchSave>,
    pub(crate) last_match: Option<LastMatch<M>>,
    pub(crate) match_notes: Stored<MatchNotes>,
    /// The match that this player was hosting when they crashed, until they play with anyone again.
    pub(crate) interrupted_match: Option<HostedMatch>,
    pub(crate) game_info: GameInfo,
    /// The game in the runner is from the library, and the one that the edge has loaded waits.
    pub(crate) is_game_picked: bool,
    pub(crate) games: GameFinder<M>,
    pub(crate) settings: Settings,
    /// The frontend is running slowly on purpose.
    pub(crate) is_slow_motion: bool,
    /// The next room waits for the machine's determinism test.
    pub(crate) is_testing_core: bool,
    pub(crate) user_name: String,
    pub(crate) network: Box<dyn Network + Send>,
    pub(crate) storage: JobQueue,
    pub(crate) preferences: Stored<Preferences>,
    pub(crate) party: Stored<Party>,
    pub(crate) unclosed_rooms: Stored<UnclosedRooms>,
    /// The invite in `contra.toml`, as text in its usual form.
    pub(crate) configured_invite: Option<String>,
    pub(crate) invite_file: InviteFile,
    pub(crate) web_player: Option<WebPlayer>,
    pub(crate) friends: Friends,
    /// The room that this player has opened to the local network.
    pub(crate) shown_nearby: Option<NearbyRoom>,
    pub(crate) voice: Voice,
    pub(crate) random: StdRng,
    pub(crate) events: VecDeque<Event>,
}

impl<M: Machine> Context<M> {
    pub(crate) fn now(&self) -> Instant {
        self.runner.clock().now()
    }

    pub(crate) fn seconds_since_1970(&self) -> u64 {
        self.runner.clock().since_1970().as_secs()
    }

    pub(crate) fn notify(&mut self, notice: Notice) {
        self.events.push_back(Event::Notice(notice));
    }

    pub(crate) fn own_name(&self) -> Name {
        self.preferences.get().name.clone().unwrap_or_else(|| self.user_name.clone()).into()
    }

    pub(crate) fn fresh_code(&mut self) -> RoomCode {
        RoomCode::from_random_bytes(self.random.random())
    }

    /// Keeps a room for the next game, from now. Returns it as that game will find it.
    pub(crate) fn keep_party(&mut self, party: Party) -> Option<RoomTarget> {
        let party = Party { written_at: self.seconds_since_1970(), ..party };
        self.party.change(&mut self.storage, move |kept| *kept = party.clone());
        RoomTarget::of_party(self.party.get().clone(), self.seconds_since_1970())
    }

    /// The room screen offers this room from now on.
    pub(crate) fn remember_room(&mut self, note: RoomNote) {
        let known = self.preferences.get();
        let used_invite = note.invite.clone().filter(|_| note.invite == self.configured_invite);
        let is_news = known.last_room.as_ref() != Some(&note) || known.unused_code.is_some();
        if is_news || used_invite.is_some() && used_invite != known.used_invite {
            self.preferences.change(&mut self.storage, move |preferences| {
                preferences.last_room = Some(note.clone());
                preferences.unused_code = None;
                if used_invite.is_some() {
                    preferences.used_invite.clone_from(&used_invite);
                }
            });
        }
    }

    /// The Join page starts with this code, until the player has got into a room.
    pub(crate) fn remember_code(&mut self, code: RoomCode) {
        self.preferences.change(&mut self.storage, move |preferences| preferences.unused_code = Some(code.to_string()));
    }

    /// Forgets the room that was being kept for the next game.
    pub(crate) fn end_party(&mut self) {
        if *self.party.get() != Party::default() {
            self.party.change(&mut self.storage, |party| *party = Party::default());
        }
    }
}

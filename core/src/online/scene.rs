//! The room screen's side of online play: what it is shown, and what its actions do.

use std::time::Instant;

use contra_netplay::{
    PlayerKey, Wiring,
    transport::Role,
    wire::{Farewell, Member},
};

use super::{
    Online,
    match_play::{Ending, period_of},
    room::Room,
    wishes::Choice,
    words,
};
use crate::{
    libretro::Frontend,
    options::Options,
    room_screen::{Action, Connection, RoomScene, Scene, SeatRow, VoiceScene},
    solo::Solo,
    stored::Party,
};

impl Online {
    pub(crate) fn scene(&self, frontend: &Frontend, options: &Options, solo: &Solo) -> Scene {
        let last_room = self.preferences.get().last_room.as_ref().and_then(Choice::recall);
        Scene {
            game: self.game.title.clone(),
            name: self.own_name(frontend),
            room: self.room.as_ref().map(|room| self.room_scene(room, solo)),
            last_room: last_room.map(|choice| (choice.role, choice.code)),
            last_word: self.last_word.clone(),
            shows_presence: options.presence,
            voice: VoiceScene { options: options.voice, is_latched: self.voice.is_latched, level: self.voice.level() },
            acquaintances: self.friends.acquaintances(),
        }
    }

    fn room_scene(&self, room: &Room, solo: &Solo) -> RoomScene {
        let (Room { lobby, choice, .. }, current) = (room, self.current.as_ref());
        let wiring = current.map_or(Wiring::STRAIGHT, |current| current.session.wiring());
        let period = period_of(self.console().unwrap_or(&solo.console));
        let row = |(seat, member): (usize, &Member)| {
            let peer = current.filter(|current| seat != current.own_seat());
            let frame_cost = if current.is_some() { member.frame_cost } else { solo.stopwatch.frame_cost() };
            SeatRow {
                seat,
                is_muted: peer.and(room.peer.as_ref()).is_some_and(|peer| self.voice.is_muted(peer.key)),
                pad: wiring.0[seat],
                name: lobby.name_of(seat),
                connection: peer.map_or(Connection::Own, |current| current.connection()),
                fitness: words::fitness(frame_cost, period),
                is_ready: lobby.is_ready(&member.card),
            }
        };
        let is_in = room.is_open || current.is_some();
        RoomScene {
            role: choice.role,
            code: choice.code,
            seats: lobby.roster.members.iter().enumerate().filter(|_| is_in).map(row).collect(),
            status: match (choice.role, room.expected(), current) {
                (.., Some(_)) => String::new(),
                (Role::Host, ..) if !room.is_open => "Opening the room...".into(),
                (Role::Host, [guest, ..], _) => format!("A seat is kept for {}", guest.name),
                (Role::Host, ..) => "Read this code to a friend".into(),
                _ => format!("{}...", room.banner),
            },
            lines: lobby.lines.iter().map(|(_, line)| line.clone()).collect(),
            is_locked: lobby.roster.is_locked,
            is_ready: lobby.is_ready_here(),
            may_start: lobby.all_are_ready(),
            expected: room.expected().first().filter(|_| choice.role == Role::Host).map(|guest| guest.name.clone()),
        }
    }

    pub(crate) fn act(&mut self, frontend: &Frontend, options: &Options, solo: &mut Solo, action: Action) {
        let host =
            || Choice::host(options.code).inspect_err(|&error| frontend.say(&words::bad_code(Role::Host, error))).ok();
        match action {
            Action::Host => self.go_to(frontend, solo, host()),
            Action::Join(code) => self.go_to(frontend, solo, Some(Choice::join(code))),
            Action::Resume => {
                self.go_to(frontend, solo, self.preferences.get().last_room.as_ref().and_then(Choice::recall))
            }
            Action::JoinFriend(key) => self.join_friend(frontend, solo, key),
            Action::InviteFriend(key) => {
                if self.room.is_none() {
                    self.go_to(frontend, solo, host());
                }
                self.friends.invite(key);
            }
            Action::AddFriend(key) => _ = self.friends.add(&mut self.disk, key).inspect(|told| frontend.say(told)),
            Action::RemoveFriend(key) => self.friends.remove(&mut self.disk, key),
            // The player's own settings are not online play's to change.
            Action::StepOption(_) => {}
            Action::ToggleMicrophone => self.voice.is_latched = !self.voice.is_latched,
            Action::ToggleMute(seat) => {
                let peer = self.room.as_ref().and_then(|room| room.peer.as_ref());
                peer.into_iter().for_each(|peer| self.voice.toggle_mute(seat, peer.key));
            }
            Action::Rename(name) => {
                let kept = Some(name.to_string()).filter(|name| !name.is_empty());
                self.preferences.change(&mut self.disk, move |preferences| preferences.name = kept.clone());
                let name = self.own_name(frontend);
                self.room.iter_mut().for_each(|room| room.lobby.rename(name.clone()));
                self.friends.show_name(name);
            }
            Action::Leave => {
                self.leave(frontend, solo);
                self.wishes.end_party(&mut self.disk);
                self.wishes.switch_off(frontend);
            }
            Action::ChangeGame => self.change_game(frontend, solo),
            Action::RemovePlayer => {
                self.room.iter_mut().for_each(|room| room.choice.party = None);
                self.end_match(frontend, solo, Ending::Ours(Farewell::Removed, String::new()));
                self.show_admission();
            }
            Action::SwapSeats => self.current.iter_mut().for_each(|current| current.swap_seats(frontend)),
            Action::ToggleLock => {
                self.room.iter_mut().for_each(|room| room.lobby.toggle_lock());
                self.show_admission();
            }
            Action::ToggleReady => self.room.iter_mut().for_each(|room| room.lobby.toggle_ready()),
            Action::Start => self.room.iter_mut().for_each(|room| room.lobby.start_countdown(Instant::now())),
            Action::Say(line) => {
                self.room.iter_mut().for_each(|room| room.lobby.say(Instant::now(), line.clone(), &mut room.transport));
            }
        }
    }

    /// The friend may be playing another game, and loading that one then joins them.
    fn join_friend(&mut self, frontend: &Frontend, solo: &mut Solo, key: PlayerKey) {
        let Some(choice) = self.friends.invite_of(key).map(Choice::accept) else { return };
        self.leave(frontend, solo);
        let party = Party { room: Some(choice.note()), ..Party::default() };
        let choice = self.wishes.keep_party(&mut self.disk, party).unwrap_or(choice);
        self.conflicts.asked_again();
        self.wishes.choose(frontend, choice);
    }

    fn go_to(&mut self, frontend: &Frontend, solo: &mut Solo, choice: Option<Choice>) {
        let Some(choice) = choice else { return };
        self.leave(frontend, solo);
        self.last_word.clear();
        self.conflicts.asked_again();
        self.wishes.end_party(&mut self.disk);
        self.wishes.choose(frontend, choice);
    }
}

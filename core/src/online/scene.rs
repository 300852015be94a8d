//! The room screen's side of online play: what it is shown, and what its actions do.

use std::time::Instant;

use contra_netplay::{
    PlayerKey, Seats,
    transport::Role,
    wire::{CloseReason, Roster},
};

use super::{
    Online, lobby, records,
    room::Room,
    wishes::Choice,
    words::{self, Ending},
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
            may_play_on: self.leftover.as_ref().is_some_and(|leftover| leftover.room.is_some()),
            may_keep_save: self.borrowed_saves(solo).next().is_some(),
            replays: self.shelf.rows().to_vec(),
            last_word: self.last_word.clone(),
            shows_presence: options.presence,
            voice: VoiceScene { options: options.voice, is_latched: self.voice.is_latched, level: self.voice.level() },
            acquaintances: self.friends.acquaintances(),
        }
    }

    /// The battery RAM that is not this player's own, and what to call it. Outside a match there may be two: the last
    /// match's, and that of a borrowed game on screen.
    fn borrowed_saves<'a>(&'a self, solo: &'a Solo) -> impl Iterator<Item = (&'static str, &'a [u8])> {
        let (of_match, on_screen) = match self.playing() {
            Some(current) => {
                let state = current.game.state(current.session.confirmed());
                ((state.borrowed || current.role() != Role::Host).then(|| state.battery()), None)
            }
            None => (
                self.leftover.as_ref().map(|leftover| leftover.state.battery()),
                solo.console.borrowed.then(|| solo.console.battery()),
            ),
        };
        let saves = [("The match's save", of_match), ("The save of the game on screen", on_screen)];
        saves.into_iter().filter_map(|(what, battery)| Some((what, battery.filter(|battery| !battery.is_empty())?)))
    }

    fn room_scene(&self, room: &Room, solo: &Solo) -> RoomScene {
        let (Room { lobby, choice, .. }, current) = (room, self.current.as_ref());
        let period = self.console().unwrap_or(&solo.console).region().frame_period();
        let row = |seat| {
            let member = lobby.roster.members.iter().find(|member| member.seats.contains(seat))?;
            let frame_cost = if current.is_some() { member.status.frame_cost } else { solo.stopwatch.frame_cost() };
            Some(SeatRow {
                peer: member.peer,
                seat: seat.index(),
                place_on_sofa: member.seats.iter().position(|own| own == seat)?,
                is_muted: self.voice.is_muted(member.key),
                name: lobby::name_of(member),
                connection: current.map_or(Connection::Own, |current| current.connection(member.peer, lobby)),
                fitness: words::fitness(frame_cost, period),
                is_ready: lobby.is_ready(&member.status),
            })
        };
        let is_in = room.is_open || current.is_some();
        RoomScene {
            role: choice.role,
            code: choice.code,
            seats: Seats::ALL.iter().filter(|_| is_in).filter_map(row).collect(),
            size: lobby.roster.seats.into(),
            wiring: lobby.roster.wiring,
            watching: if current.is_some() { lobby.roster.watching } else { 0 },
            spectators: lobby.roster.spectators,
            status: match (choice.role, room.expected()) {
                (Role::Host, _) if !is_in => "Opening the room...".into(),
                (Role::Host, guests @ [_, ..]) => format!("A seat is kept for {}", words::names(guests)),
                (Role::Host, _) if lobby.others().next().is_none() => "Read this code to a friend".into(),
                _ if is_in => String::new(),
                _ => format!("{}...", room.banner),
            },
            advice: match choice.role == Role::Host && room.is_open && room.expected().is_empty() {
                true => format!("or send them contra/{} from your save folder", records::INVITE_FILE),
                false => String::new(),
            },
            lines: lobby.lines.iter().map(|(_, line)| line.clone()).collect(),
            is_locked: lobby.roster.is_locked,
            is_ready: lobby.is_ready_here(),
            is_offered_seat: current.is_some_and(|current| current.session.is_offered_seat(Instant::now())),
            may_take_over: current.is_some_and(|current| current.may_take_over(lobby)),
            may_start: lobby.all_are_ready(),
            expected: room
                .expected()
                .iter()
                .filter(|_| choice.role == Role::Host)
                .map(|guest| (guest.key, guest.name.clone()))
                .collect(),
        }
    }

    pub(crate) fn act(&mut self, frontend: &Frontend, options: &Options, solo: &mut Solo, action: Action) {
        let host =
            || Choice::host(options.code).inspect_err(|&error| frontend.say(&words::bad_code(Role::Host, error))).ok();
        match action {
            Action::Host => self.go_to(frontend, solo, host()),
            Action::Join(role, code) => self.go_to(frontend, solo, Some(Choice::join(code).with_role(role))),
            Action::TakeSeat => self.take_seat(frontend, solo),
            Action::TakeOver => self.take_over(frontend, solo),
            Action::PlayOn => self.play_on(frontend, solo),
            Action::KeepSave => self.keep_save(frontend, solo),
            Action::ListReplays => self.shelf.refresh(&mut self.disk),
            Action::PlayReplay(path) => self.shelf.open(&mut self.disk, path),
            Action::ToggleKeep(path) => self.shelf.toggle_keep(&mut self.disk, &path),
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
            Action::ToggleMute(peer) => {
                if let Some(member) = self.room.as_ref().and_then(|room| room.lobby.member(peer)) {
                    self.voice.toggle_mute(member.seats.first().map_or(0, |seat| seat.index()), member.key);
                }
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
            Action::Remove(peer) => self.part(frontend, solo, peer, Ending::Ours(CloseReason::Removed, String::new())),
            Action::FreeSeat(key) => {
                self.room.iter_mut().for_each(|room| room.stop_expecting(key));
                self.show_admission();
            }
            Action::Rewire(wiring) => self.current.iter_mut().for_each(|current| current.rewire(frontend, wiring)),
            Action::ToggleLock => self.amend_rules(|roster| roster.is_locked = !roster.is_locked),
            Action::AllowSpectators(spectators) => self.amend_rules(|roster| roster.spectators = spectators),
            Action::ToggleReady => self.room.iter_mut().for_each(|room| room.lobby.toggle_ready()),
            Action::Start => self.room.iter_mut().for_each(|room| room.lobby.start_countdown(Instant::now())),
            Action::Say(line) => {
                if let Some(Room { lobby, transport, .. }) = &mut self.room {
                    lobby.add_line(Instant::now(), lobby.me, line, transport);
                }
            }
        }
    }

    fn amend_rules(&mut self, change: impl FnOnce(&mut Roster)) {
        if let Some(room) = &mut self.room {
            room.lobby.amend(change);
        }
        self.show_admission();
    }

    /// For a spectator, or a guest who has played on.
    fn take_seat(&mut self, frontend: &Frontend, solo: &mut Solo) {
        if let Some(current) = self.current.as_mut().filter(|current| current.role() == Role::Guest) {
            current.session.take_seat(Instant::now(), &current.game);
            self.screen_wish = Some(false);
        } else {
            self.go_to(frontend, solo, self.room.as_ref().map(|room| room.choice.clone().with_role(Role::Guest)));
        }
    }

    /// For a guest whose host is missing.
    fn take_over(&mut self, frontend: &Frontend, solo: &mut Solo) {
        let Some(again) = self.room_to_inherit() else { return };
        self.close(frontend, solo, CloseReason::Left);
        self.leftover.iter_mut().for_each(|leftover| leftover.room = Some(again.clone()));
        self.play_on(frontend, solo);
    }

    /// Goes on with the last match's game, as the host of its room.
    fn play_on(&mut self, frontend: &Frontend, solo: &mut Solo) {
        if let Some(leftover) = self.leftover.take() {
            self.go_to(frontend, solo, leftover.room);
            solo.take_over(&leftover.state);
            self.screen_wish = Some(false);
            if !leftover.state.battery().is_empty() {
                frontend.say(words::SAVE_IS_BORROWED);
            }
        }
    }

    fn keep_save(&mut self, frontend: &Frontend, solo: &Solo) {
        let saves = Vec::from_iter(self.borrowed_saves(solo).map(|(what, battery)| (what, battery.to_vec())));
        records::write_saves(&mut self.disk, frontend, self.game.title.as_str(), saves);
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

//! Opens and closes a room, and acts on what its transport reports.

use contra_console::{Adapter, EMULATION_REVISION};
use contra_netplay::{
    PlayerKey, RoomCode, Seats, Wiring,
    session::Arrival,
    transport::{Admission, Invite, Plan, Refusal, Report, Role, Transport, Trouble},
    wire::{CloseReason, Profile},
};

use super::{
    Online,
    company::Leftover,
    lobby::{self, Lobby},
    records,
    wishes::{self, Choice},
    words::{self, Ending},
};
use crate::{
    config,
    libretro::Frontend,
    options::{Options, Request},
    solo::Solo,
    stored::{Party, Person, RoomNote},
};

pub(super) struct Room {
    /// Its party lasts until the others are back.
    pub(super) choice: Choice,
    pub(super) transport: Transport,
    pub(super) lobby: Lobby,
    /// A host's own.
    pub(super) invite: Option<Invite>,
    pub(super) is_open: bool,
    /// What the screen says while there is no match.
    pub(super) banner: String,
    /// A host's. One who has taken the room over keeps it as it was.
    pub(super) adapter: Adapter,
    /// The options for the seats or the adapter have changed, which counts once there is no match.
    pub(super) is_outdated: bool,
}

impl Room {
    pub(super) fn expected(&self) -> &[Person] {
        self.choice.party.as_ref().map_or(&[], |party| &party.others)
    }

    pub(super) fn stop_expecting(&mut self, key: PlayerKey) {
        let Some(party) = &mut self.choice.party else { return };
        if let Some(at) = party.others.iter().position(|person| person.key == key) {
            party.others.remove(at);
            party.seats.remove(1 + at);
        }
        self.choice.party.take_if(|party| party.others.is_empty());
    }

    pub(super) fn admission(&self) -> Admission {
        admission(&self.lobby, &self.choice)
    }
}

fn admission(Lobby { roster, .. }: &Lobby, choice: &Choice) -> Admission {
    let kept = choice.party.iter().flat_map(|party| party.others.iter().zip(party.seats.iter().skip(1)));
    Admission {
        seats: Seats::ALL.take(roster.seats.into()),
        is_locked: roster.is_locked,
        expected: kept.map(|(person, &seats)| (person.key, seats.into())).collect(),
        spectators: roster.spectators,
    }
}

/// The fewest seats that a room can have with these among them.
fn size_for(seats: impl Iterator<Item = Seats>) -> u8 {
    seats.flat_map(Seats::iter).map(|seat| seat.index() as u8 + 1).max().unwrap_or(0)
}

impl Online {
    /// Opens and closes rooms to suit the player's wishes.
    pub(super) fn follow(&mut self, frontend: &Frontend, options: &Options, solo: &mut Solo) {
        self.closing.take_if(|closing| closing.is_closed());
        self.expire_party(frontend, solo);
        self.resize(options);
        let wanted = self.wishes.wanted(options).filter(|_| self.conflicts.may_go_online(frontend));
        let keeps_role = wanted.map(|request| request.role) == self.request.map(|request| request.role);
        if wanted == self.request || keeps_role && self.current.is_some() {
            return;
        }
        if keeps_role {
            self.close_room(frontend, CloseReason::Left);
        } else {
            self.leave(frontend, solo);
        }
        if self.closing.is_none() {
            self.request = wanted;
            if let Some(Err(why)) = wanted.map(|request| self.open(frontend, options, request)) {
                frontend.say(&why);
            }
        }
    }

    fn resize(&mut self, options: &Options) {
        if let Some(room) = self.room.as_mut().filter(|room| room.is_outdated && self.current.is_none()) {
            let size = options.players.max(size_for(room.lobby.roster.members.iter().map(|member| member.seats)));
            room.lobby.amend(|roster| roster.seats = size);
            (room.adapter, room.is_outdated) = (options.adapter(), false);
            self.show_admission();
        }
    }

    fn open(&mut self, frontend: &Frontend, options: &Options, request: Request) -> Result<(), String> {
        let choice = self.wishes.resolve(request).map_err(|error| words::bad_code(request.role, error))?;
        let (&Choice { role, code, is_standing, .. }, name) = (&choice, self.own_name(frontend));
        let party = choice.party.clone().filter(|_| role == Role::Host).unwrap_or_default();
        let kept = party.seats.first().map(|&seats| Seats::from(seats)).filter(|seats| !seats.is_empty());
        let seats = kept.unwrap_or(Seats::ALL.take(request.pads.into()));
        if role == Role::Host && kept.is_none() && request.pads < options.local_pads {
            frontend.say(&words::too_few_seats(request.pads, options.local_pads));
        }
        let size = options.players.max(size_for(party.seats.iter().map(|&seats| seats.into())));
        let (size, adapter) = choice.layout.unwrap_or((size, options.adapter_for(size)));
        let mut lobby = Lobby::new(name.clone(), seats, size, party.is_locked);
        lobby.show_wiring(party.wiring.map_or(Wiring::STRAIGHT, Wiring));
        lobby.amend(|roster| roster.spectators = party.spectators.unwrap_or(roster.spectators));
        let (key, relays, frame_cost) = Default::default();
        let plan = Plan {
            role,
            seats,
            code,
            is_standing,
            admission: admission(&lobby, &choice),
            invite: choice.invite.clone(),
            network: request.network,
            profile: Profile { name, key, relays, game: self.game.clone(), frame_cost },
            emulation_revision: EMULATION_REVISION,
            prepare: config::prepare(frontend.system_folder(), true),
        };
        let transport = Transport::start(plan).map_err(|error| format!("Online play can't start: {error}."))?;
        let (invite, banner, is_open, is_outdated) = Default::default();
        let mut room = Room { choice, transport, lobby, invite, is_open, banner, adapter, is_outdated };
        if role != Role::Host {
            room.banner = match room.expected() {
                [host, ..] => format!("Waiting for {}'s next game", host.name),
                [] => format!("Looking for room {code}"),
            };
            frontend.say(&format!("{}...", room.banner));
        }
        (self.room, self.viewer) = (Some(room), None);
        Ok(())
    }

    fn expire_party(&mut self, frontend: &Frontend, solo: &mut Solo) {
        let Some(room) = &mut self.room else { return };
        if room.choice.party.take_if(|party| !wishes::is_current(party)).is_none() {
        } else if room.choice.role == Role::Host {
            self.show_admission();
        } else {
            self.give_up(frontend, solo, "The host has not come back in ten minutes, so Contra has stopped waiting.");
        }
    }

    /// Tells the transport and the host's friends who may come in.
    pub(super) fn show_admission(&mut self) {
        let Some(room) = &mut self.room else { return };
        room.transport.admit(room.admission());
        let invite = room.invite.as_ref().filter(|_| !room.lobby.roster.is_locked);
        self.friends.show_room(invite.map(|invite| (self.game.title.clone(), invite)));
    }

    pub(super) fn handle(&mut self, frontend: &Frontend, options: &Options, solo: &mut Solo, report: Report) {
        let Some(room) = &mut self.room else { return };
        let Choice { role, code, .. } = room.choice;
        match report {
            Report::Opened => {
                (room.is_open, room.banner) = (true, format!("Room {code}\nWaiting for a friend"));
                if self.current.is_none() {
                    frontend.say(&words::opened(code, room.expected()));
                }
                self.remember_room();
            }
            Report::Invite(invite) => {
                log::info!("Invite: {invite}");
                records::write_invite(&mut self.disk, frontend, &invite);
                room.invite = Some(invite);
                self.show_admission();
            }
            Report::Notice(text) => frontend.say(&text),
            // The host is only taking time to choose a game.
            Report::Trouble(Trouble::NoRoom) if !room.expected().is_empty() => {}
            Report::Trouble(trouble) => frontend.say(&words::trouble(role, code, &trouble)),
            Report::TurnedAway(refusal) => self.conflicts.say_once(frontend, words::turned_away(&refusal, &self.game)),
            Report::Refused(Refusal::CodeInUse) if solo.has_taken_over() => {
                frontend.say(&format!("Room {code} still has its host, so your game goes on under a new code."));
                let renamed = Choice { code: RoomCode::random(), is_standing: false, ..room.choice.clone() };
                self.wishes.choose(frontend, renamed);
            }
            Report::Refused(refusal) => {
                let why = words::refused(role, code, &refusal, &self.game, room.choice.party.is_some());
                if !matches!(refusal, Refusal::DifferentGame(_)) {
                    self.wishes.end_party(&mut self.disk);
                }
                if refusal == Refusal::CodeInUse {
                    self.remember(Choice::join(code).note());
                }
                if self.current.as_ref().is_some_and(|current| current.session.is_playing_on()) {
                    frontend.say(&format!("{why} {}", words::PLAYS_ON));
                } else {
                    self.give_up(frontend, solo, &why);
                }
            }
            Report::Failed(why) => self.give_up(frontend, solo, &why),
            Report::Voice(at, seat, voice) => {
                if let Some(speaker) = room.lobby.others().find(|member| member.seats.contains(seat)) {
                    self.voice.receive(options.voice, (seat.index(), speaker.key), at, voice);
                }
            }
            Report::VoiceGivesWay => self.conflicts.say_once(frontend, words::VOICE_GIVES_WAY.into()),
            Report::Met(newcomer) => self.meet(frontend, options, solo, &newcomer),
            Report::Joined(host, me, seats) => self.join(frontend, options, solo, &host, (me, seats)),
            Report::Parted(peer, reason) => self.part(frontend, solo, peer, Ending::Theirs(reason)),
            Report::Violation(peer, what) => {
                self.part(frontend, solo, peer, Ending::Ours(CloseReason::Violation, what.into()))
            }
            Report::Lobby(peer, message) => self.hear(frontend, solo, peer, message),
            Report::Relayed(peer, is_relayed) => room.lobby.note_route(peer, is_relayed),
            Report::Arrival(at, peer, epoch, arrival) => {
                if matches!(arrival, Arrival::Linked) {
                    room.lobby.repeat();
                }
                if let Some(current) = &mut self.current {
                    current.session.handle(at, (peer, epoch), arrival, &mut current.game);
                }
            }
            _ => {}
        }
    }

    /// The room has worked, so the screen offers it again after a leave, and whatever led here has done its job.
    pub(super) fn remember_room(&mut self) {
        let Some(note) = self.room.as_ref().map(|room| room.choice.note()) else { return };
        self.wishes.end_party(&mut self.disk);
        self.remember(note);
    }

    fn remember(&mut self, note: RoomNote) {
        let known = self.preferences.get();
        let used = note.invite.clone().filter(|_| note.invite == self.wishes.configured_invite);
        if known.last_room.as_ref() != Some(&note) || used.is_some() && used != known.used_invite {
            self.preferences.change(&mut self.disk, move |preferences| {
                preferences.used_invite = used.clone().or(preferences.used_invite.take());
                preferences.last_room = Some(note.clone());
            });
        }
    }

    /// Closes the room, and keeps it for the next game. A guest looks for it again at once, to hear what that game is.
    pub(super) fn change_game(&mut self, frontend: &Frontend, solo: &mut Solo) {
        let Some(room) = &self.room else { return };
        let (Room { lobby, choice, .. }, earlier) = (room, room.choice.party.clone().unwrap_or_default());
        let others = || lobby.others().filter(|member| lobby.is_hosting() || member.peer == lobby.host);
        let seats = [lobby.seats_of(lobby.me)].into_iter().chain(others().map(|member| member.seats));
        let party = Party {
            room: Some(choice.note()),
            others: others().map(lobby::person_of).chain(earlier.others).collect(),
            seats: seats.map(Seats::bits).chain(earlier.seats.into_iter().skip(1)).collect(),
            wiring: Some(lobby.roster.wiring.0),
            is_locked: lobby.roster.is_locked,
            spectators: Some(lobby.roster.spectators),
            ..Party::default()
        };
        frontend.say(&words::changing_game(choice.role, &lobby.name_of(lobby.host)));
        let next = self.wishes.keep_party(&mut self.disk, party).filter(|next| next.role != Role::Host);
        self.close(frontend, solo, CloseReason::ChangingGame);
        match next {
            Some(next) => self.wishes.choose(frontend, next),
            None => self.wishes.switch_off(frontend),
        }
    }

    pub(super) fn give_up(&mut self, frontend: &Frontend, solo: &mut Solo, why: &str) {
        frontend.say(why);
        self.close(frontend, solo, CloseReason::Left);
        self.last_word = why.into();
        self.wishes.switch_off(frontend);
    }

    pub(super) fn leave(&mut self, frontend: &Frontend, solo: &mut Solo) {
        if let (Some(current), Some(room)) = (self.playing(), &self.room) {
            frontend.say(&words::left(current.role(), room.lobby.others().count()));
        }
        self.close(frontend, solo, CloseReason::Left);
    }

    /// Leaves the game on screen as it is.
    fn close_room(&mut self, frontend: &Frontend, reason: CloseReason) {
        if let Some(room) = self.room.take() {
            room.transport.close(reason);
            if room.choice.role == Role::Host && room.lobby.others().count() > 1 && reason == CloseReason::Left {
                // The room lives on under another host.
                self.remember(Choice::join(room.choice.code).note());
            }
            room.invite.iter().for_each(|_| records::remove_invite(&mut self.disk, frontend));
            self.closing = Some(room.transport);
            self.friends.show_room(None);
            self.friends.withdraw_invitations();
            self.last_word.clear();
        }
        self.request = None;
    }

    pub(super) fn close(&mut self, frontend: &Frontend, solo: &mut Solo, reason: CloseReason) {
        let had_room = self.room.is_some();
        let again = self.room_to_inherit();
        self.close_room(frontend, reason);
        let was_guest = self.playing().is_some_and(|current| current.role() == Role::Guest);
        self.finish_match(frontend, solo);
        if had_room
            && let Some(state) = solo.hand_back()
            && !was_guest
        {
            self.leftover = Some(Leftover { state, room: again });
        }
    }
}

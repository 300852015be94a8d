//! Opens and closes a room, and acts on what its transport reports.

use std::time::Instant;

use contra_console::EMULATION_REVISION;
use contra_netplay::{
    Epoch, Wiring,
    session::Arrival,
    transport::{Admission, Invite, Plan, Refusal, Report, Role, Transport, Trouble},
    wire::{Farewell, Profile},
};

use super::{
    Online,
    lobby::Lobby,
    match_play::{Ending, Match},
    records,
    wishes::{self, Choice},
    words,
};
use crate::{
    config,
    libretro::Frontend,
    options::{Options, Request},
    solo::Solo,
    stored::{Party, Person},
};

pub(super) struct Room {
    /// Its party lasts until the others are back.
    pub(super) choice: Choice,
    pub(super) transport: Transport,
    pub(super) lobby: Lobby,
    pub(super) peer: Option<Person>,
    /// A host's own.
    invite: Option<Invite>,
    pub(super) is_open: bool,
    /// What the screen says while there is no match.
    pub(super) banner: String,
    /// Reports are about a guest who has been dismissed, until the transport confirms that.
    is_vacating: bool,
}

impl Room {
    pub(super) fn expected(&self) -> &[Person] {
        self.choice.party.as_ref().map_or(&[], |party| &party.others)
    }
}

fn admission(lobby: &Lobby, choice: &Choice) -> Admission {
    let expected = choice.party.iter().flat_map(|party| &party.others).map(|person| person.key).collect();
    Admission { is_locked: lobby.roster.is_locked, expected }
}

impl Online {
    /// Opens and closes rooms to suit the player's wishes.
    pub(super) fn follow(&mut self, frontend: &Frontend, options: &Options, solo: &mut Solo) {
        self.closing.take_if(|closing| closing.is_closed());
        self.expire_party(frontend, solo);
        let wanted = self.wishes.wanted(options).filter(|_| self.conflicts.may_go_online(frontend));
        let keeps_role = wanted.map(|request| request.role) == self.request.map(|request| request.role);
        if wanted == self.request || keeps_role && self.current.is_some() {
            return;
        }
        self.leave(frontend, solo);
        if self.closing.is_none() {
            self.request = wanted;
            if let Some(Err(why)) = wanted.map(|request| self.open(frontend, request)) {
                frontend.say(&why);
            }
        }
    }

    fn open(&mut self, frontend: &Frontend, request: Request) -> Result<(), String> {
        let choice = self.wishes.resolve(request).map_err(|error| words::bad_code(request.role, error))?;
        let (&Choice { role, code, is_standing, .. }, name) = (&choice, self.own_name(frontend));
        let lobby = Lobby::new(role, name.clone(), choice.party.as_ref().is_some_and(|party| party.is_locked));
        let (key, relays, frame_cost) = Default::default();
        let plan = Plan {
            role,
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
        let (peer, invite, banner) = (None, None, String::new());
        let mut room = Room { choice, transport, lobby, peer, invite, is_open: false, banner, is_vacating: false };
        if role == Role::Guest {
            room.banner = match room.expected() {
                [host, ..] => format!("Waiting for {}'s next game", host.name),
                [] => format!("Looking for room {code}"),
            };
            frontend.say(&format!("{}...", room.banner));
        }
        self.room = Some(room);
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
        let Some(room) = &self.room else { return };
        room.transport.admit(admission(&room.lobby, &room.choice));
        let invite = room.invite.as_ref().filter(|_| !room.lobby.roster.is_locked);
        self.friends.show_room(invite.map(|invite| (self.game.title.clone(), invite)));
    }

    pub(super) fn handle(&mut self, frontend: &Frontend, options: &Options, solo: &mut Solo, report: Report) {
        let Some(room) = &mut self.room else { return };
        let Choice { role, code, .. } = room.choice;
        match report {
            Report::Vacated => room.is_vacating = false,
            Report::Opened => {
                (room.is_open, room.banner) = (true, format!("Room {code}\nWaiting for a friend"));
                frontend.say(&words::opened(code, room.expected()));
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
            Report::Refused(refusal) => {
                let why = words::refused(code, &refusal, &self.game, room.choice.party.is_some());
                if !matches!(refusal, Refusal::DifferentGame(_)) {
                    self.wishes.end_party(&mut self.disk);
                }
                self.give_up(frontend, solo, &why);
            }
            Report::Failed(why) => self.give_up(frontend, solo, &why),
            _ if room.is_vacating => {}
            Report::Voice(at, voice) => {
                if let Some(peer) = &room.peer {
                    self.voice.receive(options.voice, (usize::from(role == Role::Host), peer.key), at, voice);
                }
            }
            Report::VoiceGivesWay => self.conflicts.say_once(frontend, words::VOICE_GIVES_WAY.into()),
            Report::Met(epoch, peer) => self.meet(frontend, options, solo, epoch, peer),
            Report::Parted(Farewell::ChangingGame) if role == Role::Guest => self.change_game(frontend, solo),
            Report::Parted(farewell) => self.end_match(frontend, solo, Ending::Theirs(farewell)),
            Report::Violation(what) => self.end_match(frontend, solo, Ending::Ours(Farewell::Violation, what.into())),
            Report::Lobby(message) => match (room.lobby.handle(Instant::now(), message), &mut self.current) {
                (Err(what), _) => self.end_match(frontend, solo, Ending::Ours(Farewell::Violation, what.into())),
                (Ok(Some(line)), _) => frontend.say(&line),
                (Ok(None), current) => current.iter_mut().for_each(|current| current.peer = room.lobby.peer_name()),
            },
            report => {
                if let Report::Arrival(_, epoch, Arrival::Linked) = report {
                    room.lobby.relink(epoch);
                }
                self.current.as_mut().into_iter().zip([report]).for_each(|(current, report)| current.handle(report));
            }
        }
    }

    fn meet(&mut self, frontend: &Frontend, options: &Options, solo: &mut Solo, epoch: Epoch, peer: Profile) {
        self.finish_match(frontend, solo);
        self.conflicts.forget();
        let Some(room) = &mut self.room else { return };
        if let (Role::Guest, Some(host)) =
            (room.choice.role, room.expected().first().filter(|host| host.key != peer.key))
        {
            let why = format!("Room {} is no longer {}'s, so you have not joined it.", room.choice.code, host.name);
            self.wishes.end_party(&mut self.disk);
            return self.give_up(frontend, solo, &why);
        }
        let wiring = room.choice.party.take().and_then(|party| party.wiring).map_or(Wiring::STRAIGHT, Wiring);
        room.lobby.meet(epoch, solo.stopwatch.frame_cost(), peer.name.clone(), peer.frame_cost);
        let person = Person { key: peer.key, name: room.lobby.peer_name(), relays: peer.relays.clone() };
        room.peer = Some(person.clone());
        match Match::new(frontend, room.choice.role, epoch, peer, wiring, options, solo) {
            Ok(started) => self.current = Some(started),
            Err(why) => return self.give_up(frontend, solo, &why),
        }
        self.friends.meet(&mut self.disk, person);
        self.remember_room();
        self.show_admission();
    }

    /// The room has worked, so the screen offers it again after a leave, and whatever led here has done its job.
    fn remember_room(&mut self) {
        let Some(note) = self.room.as_ref().map(|room| room.choice.note()) else { return };
        self.wishes.end_party(&mut self.disk);
        if self.preferences.get().last_room.as_ref() != Some(&note) {
            self.preferences.change(&mut self.disk, move |preferences| {
                preferences.used_invite = note.invite.clone().or(preferences.used_invite.take());
                preferences.last_room = Some(note.clone());
            });
        }
    }

    /// Closes the room, and keeps it for the next game. A guest looks for it again at once, to hear what that game is.
    pub(super) fn change_game(&mut self, frontend: &Frontend, solo: &mut Solo) {
        let Some(room) = &self.room else { return };
        let peer = room.peer.clone().map(|peer| Person { name: room.lobby.peer_name(), ..peer });
        let wiring = self.current.as_ref().map(|current| current.session.wiring().0);
        let party = Party {
            room: Some(room.choice.note()),
            others: peer.into_iter().chain(room.expected().iter().cloned()).collect(),
            wiring: wiring.or(room.choice.party.as_ref().and_then(|party| party.wiring)),
            is_locked: room.lobby.roster.is_locked,
            ..Party::default()
        };
        frontend.say(&words::changing_game(room.choice.role, &room.lobby.peer_name()));
        let next = self.wishes.keep_party(&mut self.disk, party).filter(|next| next.role == Role::Guest);
        self.close(frontend, solo, Farewell::ChangingGame);
        match next {
            Some(next) => self.wishes.choose(frontend, next),
            None => self.wishes.switch_off(frontend),
        }
    }

    /// A host's room stays open, and a guest goes back to its own game.
    pub(super) fn end_match(&mut self, frontend: &Frontend, solo: &mut Solo, ending: Ending) {
        let (Some(room), Some(current)) = (&mut self.room, &self.current) else { return };
        let (why, farewell) = (words::ended(room.choice.role, &current.peer, &ending), ending.farewell());
        frontend.say(&why);
        if room.choice.role == Role::Guest {
            self.close(frontend, solo, farewell.unwrap_or(Farewell::Left));
            self.last_word = why;
            return self.wishes.switch_off(frontend);
        }
        if let Some(farewell) = farewell {
            room.transport.dismiss(farewell);
            room.is_vacating = true;
        }
        self.finish_match(frontend, solo);
    }

    fn finish_match(&mut self, frontend: &Frontend, solo: &mut Solo) {
        if let Some(room) = &mut self.room {
            room.lobby.part(solo.stopwatch.frame_cost());
            room.peer = None;
        }
        if let Some(finished) = self.current.take() {
            finished.finish(frontend, solo, &mut self.disk);
        }
    }

    fn give_up(&mut self, frontend: &Frontend, solo: &mut Solo, why: &str) {
        frontend.say(why);
        self.close(frontend, solo, Farewell::Left);
        self.last_word = why.into();
        self.wishes.switch_off(frontend);
    }

    pub(super) fn leave(&mut self, frontend: &Frontend, solo: &mut Solo) {
        if let Some(current) = self.playing() {
            frontend.say(&words::left(current.role));
        }
        self.close(frontend, solo, Farewell::Left);
    }

    pub(super) fn close(&mut self, frontend: &Frontend, solo: &mut Solo, farewell: Farewell) {
        if let Some(room) = self.room.take() {
            room.transport.close(farewell);
            room.invite.iter().for_each(|_| records::remove_invite(&mut self.disk, frontend));
            self.closing = Some(room.transport);
            self.friends.show_room(None);
            self.friends.withdraw_invitations();
            self.last_word.clear();
        }
        self.request = None;
        self.finish_match(frontend, solo);
    }
}

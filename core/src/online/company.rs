//! Who is in the room: those who come, those who go, and a change of host.

use std::time::Instant;

use contra_console::Snapshot;
use contra_netplay::{
    Epoch, Peer, Seats, Wiring,
    session::Event,
    transport::{Meeting, Role},
    wire::{self, CloseReason},
};

use super::{
    Online,
    lobby::{self, News},
    match_play::Match,
    records,
    room::Room,
    wishes::Choice,
    words::{self, Ending},
};
use crate::{
    libretro::Frontend,
    options::Options,
    replays::Recorder,
    solo::Solo,
    stored::{Party, Person},
};

/// The game of the last match that began as another player's.
pub(super) struct Leftover {
    pub(super) state: Snapshot,
    /// The room to open again, if this player was left alone in it or was its host.
    pub(super) room: Option<Choice>,
}

impl Online {
    fn start_match(&mut self, frontend: &Frontend, options: &Options, solo: &mut Solo, link: Option<Epoch>) {
        self.conflicts.forget();
        let Some(room) = &mut self.room else { return };
        room.lobby.set_own_cost(solo.stopwatch.frame_cost());
        match Match::new(frontend, &room.lobby, link, options, solo) {
            Ok(started) => {
                let folder = records::folder(frontend).filter(|_| options.records);
                let recorder =
                    folder.and_then(|folder| Recorder::start(&folder, &solo.console, &self.game.title, &self.disk));
                self.current.insert(started).recorder = recorder;
            }
            Err(why) => self.give_up(frontend, solo, &why),
        }
    }

    fn greet(&mut self, frontend: &Frontend, solo: &Solo, peer: Peer) {
        let Some(member) = self.room.as_ref().and_then(|room| room.lobby.member(peer)) else { return };
        let (person, period) = (lobby::person_of(member), solo.console.region().frame_period());
        let checks =
            [("This".into(), solo.stopwatch.frame_cost()), (format!("{}'s", person.name), member.status.frame_cost)];
        for (whose, cost) in checks {
            words::machine_check(&whose, cost, period).inspect(|warning| frontend.say(warning));
        }
        self.friends.meet(&mut self.disk, person);
    }

    /// For a host.
    pub(super) fn meet(&mut self, frontend: &Frontend, options: &Options, solo: &mut Solo, newcomer: &Meeting) {
        if self.current.is_none() {
            self.start_match(frontend, options, solo, None);
        }
        let (Some(room), Some(current)) = (&mut self.room, &mut self.current) else { return };
        room.lobby.meet(newcomer);
        current.session.meet(Instant::now(), newcomer.peer, newcomer.epoch, newcomer.seats);
        if newcomer.seats.is_empty() {
            let name = Some(newcomer.profile.name.as_str()).filter(|name| !name.is_empty());
            return self.conflicts.say_once(frontend, format!("{} is watching.", name.unwrap_or("Someone")));
        }
        room.stop_expecting(newcomer.profile.key);
        self.greet(frontend, solo, newcomer.peer);
        self.remember_room();
        self.show_admission();
    }

    /// For anyone else, and for a host whose guests have gone on under another.
    pub(super) fn join(
        &mut self,
        frontend: &Frontend,
        options: &Options,
        solo: &mut Solo,
        host: &Meeting,
        (me, seats): (Peer, Seats),
    ) {
        if let (Some(room), Some(current)) = (&mut self.room, &mut self.current)
            && current.session.is_apart()
        {
            room.lobby.join(host, me, seats);
            return current.rejoin(&room.lobby, host.epoch);
        }
        self.finish_match(frontend, solo);
        let Some(room) = &mut self.room else { return };
        let is_other = |expected: &&Person| expected.key != host.profile.key && room.choice.role != Role::Host;
        if let Some(expected) = room.expected().first().filter(is_other) {
            let why = format!("Room {} is no longer {}'s, so you have not joined it.", room.choice.code, expected.name);
            self.wishes.end_party(&mut self.disk);
            return self.give_up(frontend, solo, &why);
        }
        room.choice.party = None;
        room.lobby.join(host, me, seats);
        if room.choice.role == Role::Host {
            frontend
                .say(&format!("The match went on without you, and {} is now the host.", room.lobby.name_of(host.peer)));
            self.become_a(frontend, options, Role::Guest);
        } else if (1..options.local_pads.into()).contains(&seats.len()) {
            frontend.say(&format!("The room has seats for only {} of your {} pads.", seats.len(), options.local_pads));
        }
        self.start_match(frontend, options, solo, Some(host.epoch));
        if seats.is_empty() {
            self.warn_of_achievements(frontend, solo);
        } else {
            self.greet(frontend, solo, host.peer);
        }
        self.remember_room();
    }

    /// Changes this player's part in the room that they are in.
    fn become_a(&mut self, frontend: &Frontend, options: &Options, role: Role) {
        let Some(room) = &mut self.room else { return };
        (room.choice.role, room.choice.invite, room.is_open) = (role, None, false);
        room.invite.take().into_iter().for_each(|_| records::remove_invite(&mut self.disk, frontend));
        self.friends.show_room(None);
        self.wishes.choose(frontend, room.choice.clone());
        self.request = self.wishes.wanted(options);
    }

    pub(super) fn hear(&mut self, frontend: &Frontend, solo: &mut Solo, from: Peer, message: wire::Lobby) {
        let Some(room) = self.room.as_mut().filter(|room| room.lobby.knows(from)) else { return };
        let news = match room.lobby.handle((Instant::now(), from), message, &mut room.transport) {
            Ok(news) => news,
            Err(what) => return self.part(frontend, solo, from, Ending::Ours(CloseReason::Violation, what.into())),
        };
        for news in news {
            match news {
                News::Line(line) => frontend.say(&line),
                News::Left(name) => frontend.say(&format!("{name} left.")),
                News::Met(person) if room.choice.role == Role::Guest => self.friends.meet(&mut self.disk, person),
                News::Met(_) => {}
            }
        }
    }

    /// Acts on what has happened in the match.
    pub(super) fn take_events(&mut self, frontend: &Frontend, options: &Options, solo: &mut Solo, now: Instant) {
        while let (Some(room), Some(current)) = (&mut self.room, &mut self.current) {
            let Some((peer, event)) = current.session.poll_event() else {
                current.comment(frontend, now, &room.lobby);
                if current.game.is_faulty {
                    self.give_up(frontend, solo, "The emulated console broke down, so the match has ended.");
                }
                return;
            };
            current.statistics.add_event(&event);
            match event {
                Event::Ended { reason: CloseReason::Left, .. } => {
                    let reason = current.hosts_farewell.unwrap_or(CloseReason::Left);
                    self.leave_host(frontend, solo, &Ending::Theirs(reason));
                }
                Event::Ended { reason: CloseReason::TimedOut, .. } if current.hosts_farewell == Some(CloseReason::Left) => {
                    self.leave_host(frontend, solo, &Ending::Theirs(CloseReason::Left));
                }
                Event::Ended { reason, detail } => self.part(frontend, solo, peer, Ending::Ours(reason, detail)),
                Event::NewHost => self.change_host(frontend, options, peer),
                event => {
                    if event == Event::Seated {
                        room.lobby.repeat();
                    }
                    current
                        .describe(frontend, (peer, event), &room.lobby, &mut self.disk)
                        .inspect(|text| frontend.say(text));
                }
            }
        }
    }

    fn change_host(&mut self, frontend: &Frontend, options: &Options, host: Peer) {
        let (Some(room), Some(current)) = (&mut self.room, &mut self.current) else { return };
        let (lobby, has_left) = (&mut room.lobby, current.hosts_farewell.take().is_some());
        let heir = (host != lobby.me).then(|| lobby.name_of(host));
        frontend.say(&words::new_host(&lobby.name_of(lobby.host), has_left, heir.as_ref()));
        lobby.follow(host);
        if heir.is_some() {
            return room.transport.follow(host);
        }
        let guests = Vec::from_iter(current.session.players());
        lobby.amend(|roster| roster.members.retain(|member| member.peer == host || guests.contains(&member.peer)));
        room.adapter = current.game.console.adapter;
        room.transport.lead(guests, room.admission());
        if !current.game.state(current.session.confirmed()).battery().is_empty() {
            frontend.say(words::SAVE_IS_BORROWED);
        }
        let inherited = self.room_to_inherit();
        self.become_a(frontend, options, Role::Host);
        // So that the room keeps its seats and adapter if it is opened again.
        inherited.into_iter().for_each(|choice| self.wishes.choose(frontend, choice));
    }

    /// That machine is out of the room, by its own choice or by this one's.
    pub(super) fn part(&mut self, frontend: &Frontend, solo: &mut Solo, peer: Peer, ending: Ending) {
        let (Some(room), Some(current)) = (&mut self.room, &mut self.current) else { return };
        let lobby = &mut room.lobby;
        current.session.part(Instant::now(), peer);
        if lobby.is_hosting() && lobby.knows(peer) {
            ending.reason().into_iter().for_each(|reason| room.transport.dismiss(peer, reason));
            lobby
                .member(peer)
                .inspect(|guest| frontend.say(&words::ended(Role::Host, &lobby::name_of(guest), &ending)));
            lobby.part(peer);
            let is_only_watched = lobby.others().next().is_none() && room.choice.party.is_none();
            if lobby.is_empty() {
                self.finish_match(frontend, solo);
            } else if is_only_watched && current.session.wiring() != lobby.wiring_when_alone() {
                current.rewire(frontend, lobby.wiring_when_alone());
            }
        } else if peer == lobby.host {
            let has_heir = lobby.others().any(|member| member.peer != peer);
            match ending {
                Ending::Theirs(CloseReason::ChangingGame) => self.change_game(frontend, solo),
                Ending::Theirs(reason @ (CloseReason::Left | CloseReason::Fault)) if has_heir => {
                    current.hosts_farewell = Some(reason);
                    if current.role() == Role::Spectator {
                        frontend.say(&words::awaits_heir(&lobby.name_of(peer)));
                    }
                }
                ending => self.leave_host(frontend, solo, &ending),
            }
        }
    }

    /// The same room with this player as its host, for a game that began as another's.
    pub(super) fn room_to_inherit(&self) -> Option<Choice> {
        let room @ Room { lobby, choice, .. } = self.room.as_ref()?;
        let adapter = match (choice.role, self.playing()) {
            (Role::Host, _) => room.adapter,
            (Role::Guest, Some(current)) => current.game.console.adapter,
            _ => return None,
        };
        let Wiring(wiring) =
            if lobby.roster.wiring.takes_turns() { lobby.wiring_when_alone() } else { lobby.roster.wiring };
        let party =
            Some(Party { seats: vec![lobby.seats_of(lobby.me).bits()], wiring: Some(wiring), ..Party::fresh() });
        let layout = Some((lobby.roster.seats.max(2), adapter));
        Some(Choice { role: Role::Host, is_standing: true, party, layout, ..Choice::join(choice.code) })
    }

    /// Back to this player's own game.
    fn leave_host(&mut self, frontend: &Frontend, solo: &mut Solo, ending: &Ending) {
        let Some(room) = &self.room else { return };
        let why = words::ended(room.choice.role, &room.lobby.name_of(room.lobby.host), ending);
        let is_abandoned = matches!(ending, Ending::Theirs(CloseReason::Left) | Ending::Ours(CloseReason::TimedOut, _));
        let again = self.room_to_inherit().filter(|_| is_abandoned);
        frontend.say(&why);
        self.close(frontend, solo, ending.reason().unwrap_or(CloseReason::Left));
        self.last_word = why;
        self.wishes.switch_off(frontend);
        if let (Some(leftover), Some(_)) = (&mut self.leftover, &again) {
            frontend.say("To go on with the match's game instead, press L and choose Play on.");
            leftover.room = again;
        }
    }

    pub(super) fn finish_match(&mut self, frontend: &Frontend, solo: &mut Solo) {
        let Some(finished) = self.current.take() else { return };
        if finished.role() == Role::Guest && finished.session.is_playing() {
            self.leftover = Some(Leftover { state: finished.confirmed_state(), room: None });
        } else if finished.role() == Role::Host && finished.game.console.borrowed {
            // Its game stays on screen, and an earlier match's must not pass for it.
            self.leftover = None;
        }
        if let Some(Room { lobby, choice, .. }) = &mut self.room {
            let wiring = if choice.party.is_some() { lobby.roster.wiring } else { lobby.wiring_when_alone() };
            lobby.amend(|roster| (roster.wiring, roster.countdown) = (wiring, None));
        }
        finished.finish(frontend, solo, &mut self.disk);
    }
}

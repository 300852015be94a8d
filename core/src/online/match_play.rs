//! One match: the session, its console, and what the player sees of them.

use std::{
    hash::{BuildHasher, RandomState},
    time::Instant,
};

use contra_console::Snapshot;
use contra_netplay::{
    Epoch, FrameCost, Pad, Peer, SEATS, Seats, Wiring,
    session::{Config, HoldReason, Place, Session, Step},
    transport::{Role, Transport},
    wire::{self, CloseReason},
};

use super::{
    lobby::Lobby,
    overlay::{NOTICEABLE, Overlay},
    records,
    statistics::Statistics,
};
use crate::{
    disk::Disk,
    drawing::Canvas,
    libretro::Frontend,
    mirrors::Mirrors,
    options::Options,
    pads,
    replays::Recorder,
    rollback::{Command, Rollback},
    room_screen::Connection,
    solo::Solo,
};

const TOO_MANY_CHANGES: &str = "Too many changes are waiting for the other players. Try again in a moment.";

/// What the player has been told so far.
#[derive(Default)]
pub(super) struct Told {
    pub(super) seated: Vec<Peer>,
    /// This player has played with another.
    pub(super) has_had_company: bool,
    pub(super) own_pads: Option<Seats>,
    pub(super) is_offered_seat: bool,
    pub(super) unannounced_pauses: Vec<(Peer, Instant)>,
    pub(super) last_bundle: Option<String>,
}

pub(super) struct Match {
    me: Peer,
    pub(super) seats: Seats,
    pub(super) session: Session,
    pub(super) game: Rollback,
    pub(super) told: Told,
    pub(super) statistics: Statistics,
    pub(super) recorder: Option<Recorder>,
    /// What the host said as it went.
    pub(super) hosts_farewell: Option<CloseReason>,
    began_as_guest: bool,
    step: Step,
    overlay: Overlay,
    /// The buttons that chose to play on don't reach the game until they are let go.
    swallows_chord: bool,
}

fn place_in(lobby: &Lobby, now: Instant) -> Place {
    Place { peer: lobby.me, seats: lobby.seats_of(lobby.me), seed: RandomState::new().hash_one(now) }
}

impl Match {
    /// A guest or spectator gives the epoch of its link to the host.
    pub(super) fn new(
        frontend: &Frontend,
        lobby: &Lobby,
        link: Option<Epoch>,
        options: &Options,
        solo: &Solo,
    ) -> Result<Self, String> {
        let (now, game) = (Instant::now(), Rollback::new(&solo.console, &solo.stopwatch, link.is_some())?);
        let config = Config {
            sync: options.sync,
            delay: options.input_delay,
            frame_period: game.console.region().frame_period(),
            frame_cost: solo.stopwatch.frame_cost(),
            // A guest's state has battery RAM in it, and no guest may write the host's save.
            adopts_states: solo.mirrors.save().is_empty(),
            wiring: lobby.roster.wiring,
        };
        let place = place_in(lobby, now);
        frontend.block_fast_forward(true);
        Ok(Self {
            me: place.peer,
            seats: place.seats,
            session: match link {
                None => Session::host(now, place, config),
                Some(epoch) => Session::join(now, place, (lobby.host, epoch), config, &game),
            },
            game,
            told: Told::default(),
            statistics: Statistics::new(now),
            recorder: None,
            hosts_farewell: None,
            began_as_guest: link.is_some(),
            step: Step::Outside,
            overlay: Overlay::default(),
            swallows_chord: false,
        })
    }

    /// For a guest who has played on, and keeps that game in the room that it has found.
    pub(super) fn rejoin(&mut self, lobby: &Lobby, epoch: Epoch) {
        let now = Instant::now();
        let place = place_in(lobby, now);
        (self.me, self.seats, self.hosts_farewell) = (place.peer, place.seats, None);
        self.told.seated.clear();
        self.session.rejoin(now, place, (lobby.host, epoch), &mut self.game);
    }

    pub(super) fn role(&self) -> Role {
        match self.session.host_peer() == self.me {
            true => Role::Host,
            false if self.seats.is_empty() => Role::Spectator,
            false => Role::Guest,
        }
    }

    pub(super) fn all_are_here(&self, now: Instant) -> bool {
        self.session.players().all(|peer| self.session.absence_of(peer, now).is_none())
    }

    pub(super) fn connection(&self, peer: Peer, lobby: &Lobby) -> Connection {
        match (self.session.absence_of(peer, Instant::now()), self.session.ping_to(peer)) {
            _ if peer == self.me => Connection::Own,
            (Some(HoldReason::Lost(_)), _) => Connection::Missing,
            (Some(HoldReason::Paused(time)), _) if time >= NOTICEABLE => Connection::Paused,
            (_, Some(ping)) => Connection::Up { ping, is_relayed: lobby.is_relayed(peer) },
            (_, None) => Connection::ThroughHost,
        }
    }

    /// Two hold no election, so a guest whose host has crashed must choose to open the room again.
    pub(super) fn may_take_over(&self, lobby: &Lobby) -> bool {
        let is_one_of_two = self.role() == Role::Guest && self.session.is_playing() && lobby.others().count() == 1;
        is_one_of_two && !self.session.is_apart() && self.connection(lobby.host, lobby) == Connection::Missing
    }

    pub(super) fn rewire(&mut self, frontend: &Frontend, wiring: Wiring) {
        if !self.session.rewire(wiring) {
            frontend.say(TOO_MANY_CHANGES);
        }
    }

    pub(super) fn run_frame(
        &mut self,
        frontend: &Frontend,
        (now, mut pads): (Instant, [Pad; SEATS]),
        lobby: &Lobby,
        transport: &mut Transport,
        mirrors: &mut Mirrors,
    ) -> Step {
        self.watch_for_chord(frontend, now, &mut pads[0], lobby);
        let slowest =
            lobby.roster.members.iter().map(|member| member.status.frame_cost).fold(FrameCost::default(), FrameCost::max);
        self.session.set_timing(self.game.console.region().frame_period(), slowest);
        self.session.begin_frame(now, pads);
        self.transmit(transport);
        self.step = self.session.run_frame(now, &mut self.game);
        self.transmit(transport);

        match self.step {
            Step::Outside => return Step::Outside,
            Step::Advanced { .. } if self.seats.is_empty() => mirrors.show_watched(&mut self.game.console),
            Step::Advanced { .. } => mirrors.show_ram(&mut self.game.console),
            Step::Held(_) => self.game.resimulate_a_slice(),
        }
        let confirmed = self.game.state(self.session.confirmed());
        if self.role() == Role::Host && !confirmed.borrowed {
            mirrors.show_save(confirmed.battery());
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.follow(&self.session, &mut self.game, &lobby.roster.members);
        }
        if self.told.has_had_company {
            self.measure(frontend, now, lobby);
        }
        self.step
    }

    fn watch_for_chord(&mut self, frontend: &Frontend, now: Instant, pad: &mut Pad, lobby: &Lobby) {
        let chord = pads::SELECT | pads::START;
        if pad.0 & chord == chord && self.session.may_play_on(now) {
            self.session.play_on(now);
            self.swallows_chord = true;
            frontend.say(&match self.session.is_apart() {
                true => "Playing on alone. You will be offered your seat when the room is found again.".into(),
                false if self.may_take_over(lobby) => format!(
                    "Playing on without {}, who can drop back in. If their game has closed, press L and choose Take over.",
                    lobby.name_of(lobby.host)
                ),
                false => format!("Playing on without {}, who can drop back in.", lobby.name_of(self.session.awaited())),
            });
        }
        self.swallows_chord &= pad.0 & chord != 0;
        if self.swallows_chord {
            pad.0 &= !chord;
        }
    }

    fn measure(&mut self, frontend: &Frontend, now: Instant, lobby: &Lobby) {
        let gauges = self.session.gauges();
        let mut paired =
            lobby.others().map(|member| member.peer).filter(|&peer| lobby.is_hosting() || peer == lobby.host);
        self.statistics.is_relayed = paired.any(|peer| lobby.is_relayed(peer));
        self.statistics.add_frame(self.step, gauges);
        self.overlay.add_frame(self.step, gauges);
        let bad_link = self.session.bad_link();
        if let (true, Some(peer)) = (self.overlay.warns(now, bad_link.is_some()), bad_link) {
            frontend.say(&format!("The link to {} has turned bad. Expect some jumps.", lobby.name_of(peer)));
        }
    }

    fn transmit(&mut self, transport: &mut Transport) {
        while let Some(transmit) = self.session.poll_transmit() {
            transport.send(transmit);
        }
    }

    /// For a host.
    pub(super) fn command(&mut self, frontend: &Frontend, command: &Command) {
        if !self.session.command(wire::encode(command)) {
            frontend.say(TOO_MANY_CHANGES);
        }
    }

    /// For a host. A match on another player's save stays on it.
    pub(super) fn start_from_power_on(&mut self, frontend: &Frontend, solo: &mut Solo) {
        let state = if self.game.console.borrowed {
            let console = self.game.console.restarted(self.game.state(self.session.confirmed()).battery());
            console.pack_state(&console.snapshot())
        } else {
            solo.restart_like(&self.game.console);
            solo.pack_state()
        };
        self.command(frontend, &Command::Start(state));
    }

    pub(super) fn confirmed_state(&self) -> Snapshot {
        let mut state = self.game.state(self.session.confirmed()).clone();
        state.borrowed |= self.role() != Role::Host;
        state
    }

    pub(super) fn draw(&mut self, canvas: &mut Canvas<'_>, now: Instant, lobby: &Lobby, with_overlay: bool) {
        if with_overlay && self.told.has_had_company {
            self.overlay.draw_figures(canvas, self.session.gauges(), self.statistics.is_relayed);
        }
        match self.step {
            Step::Held(HoldReason::Lost(_)) if self.hosts_farewell.is_some() && self.seats.is_empty() => {
                self.overlay.draw_vacancy(canvas, &lobby.name_of(lobby.host));
            }
            Step::Held(reason @ (HoldReason::Paused(_) | HoldReason::Lost(_))) => {
                let name = lobby.name_of(self.session.awaited());
                self.overlay.draw_absence(canvas, &name, reason, self.session.may_play_on(now));
            }
            Step::Outside => self.overlay.draw_waiting(canvas, &lobby.name_of(lobby.host)),
            _ => {}
        }
    }

    /// The host's game goes on from the match. Anyone else's is as it was.
    pub(super) fn finish(mut self, frontend: &Frontend, solo: &mut Solo, disk: &mut Disk) {
        frontend.block_fast_forward(false);
        let (role, sync) = (self.role(), self.session.sync());
        self.recorder.take().into_iter().for_each(|recorder| recorder.finish(&self.game, disk));
        if role == Role::Host {
            self.session.close(&mut self.game);
            if self.began_as_guest { solo.take_over(self.game.settle()) } else { solo.go_to(self.game.settle()) }
        } else {
            solo.mirrors.show_ram(&mut solo.console);
        }
        if self.told.has_had_company {
            frontend.say(&self.statistics.summary());
            records::write_report(disk, frontend, role, &self.statistics.report(role, sync));
        }
    }
}

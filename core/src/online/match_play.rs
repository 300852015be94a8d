//! One match: the session, its console, and what the player sees of them.

use std::time::{Duration, Instant};

use contra_console::{Console, Snapshot};
use contra_netplay::{
    Epoch, Name, Pad, Wiring,
    session::{Config, Event, HoldReason, Session, Step},
    transport::{Report, Role, Transport},
    wire::{self, Farewell, Profile},
};

use super::{bundle, overlay::Overlay, records, statistics::Statistics, words};
use crate::{
    disk::Disk,
    drawing::Canvas,
    libretro::Frontend,
    mirrors::Mirrors,
    options::Options,
    pads,
    rollback::{Command, Rollback},
    room_screen::Connection,
    solo::Solo,
};

/// A shorter pause is a hiccup, and not worth a word.
pub(super) const NOTICEABLE: Duration = Duration::from_millis(250);

const TOO_MANY_CHANGES: &str = "Too many changes are waiting for the other player. Try again in a moment.";

/// Who ended a match, and why.
pub(super) enum Ending {
    Ours(Farewell, String),
    Theirs(Farewell),
}

impl Ending {
    /// What the peer has to be told.
    pub(super) fn farewell(&self) -> Option<Farewell> {
        if let Self::Ours(farewell, _) = self { Some(*farewell) } else { None }
    }
}

pub(super) struct Match {
    pub(super) role: Role,
    pub(super) peer: Name,
    pub(super) session: Session,
    pub(super) game: Rollback,
    step: Step,
    overlay: Overlay,
    statistics: Statistics,
    has_been_seated: bool,
    /// The one that the player has been told of.
    wiring: Wiring,
    unannounced_pause: Option<Instant>,
    /// The buttons that chose to play on don't reach the game until they are let go.
    swallows_chord: bool,
    last_bundle: Option<String>,
}

pub(super) fn period_of(console: &Console) -> Duration {
    Duration::from_secs_f64(console.region().frame_rate().recip())
}

impl Match {
    pub(super) fn new(
        frontend: &Frontend,
        role: Role,
        epoch: Epoch,
        peer: Profile,
        wiring: Wiring,
        options: &Options,
        solo: &Solo,
    ) -> Result<Self, String> {
        let game = Rollback::new(&solo.console, &solo.stopwatch)?;
        let name = peer.name.or_player(if role == Role::Host { 2 } else { 1 });
        let (now, own_cost, frame_period) = (Instant::now(), solo.stopwatch.frame_cost(), period_of(&game.console));
        for (whose, cost) in [("This".into(), own_cost), (format!("{name}'s"), peer.frame_cost)] {
            words::machine_check(&whose, cost, frame_period).inspect(|warning| frontend.say(warning));
        }
        let config = Config {
            sync: options.sync,
            delay: options.input_delay,
            frame_period,
            frame_cost: own_cost.max(peer.frame_cost),
            // A guest's state has battery RAM in it, and no guest may write the host's save.
            adopts_states: solo.mirrors.save().is_empty(),
            wiring,
        };
        frontend.block_fast_forward(true);
        Ok(Self {
            role,
            peer: name,
            session: if role == Role::Host {
                Session::host(now, epoch, config)
            } else {
                Session::guest(now, epoch, config, &game)
            },
            game,
            step: Step::Outside,
            overlay: Overlay::default(),
            statistics: Statistics::new(now),
            has_been_seated: false,
            wiring,
            unannounced_pause: None,
            swallows_chord: false,
            last_bundle: None,
        })
    }

    pub(super) fn own_seat(&self) -> usize {
        usize::from(self.role == Role::Guest)
    }

    /// Why the other player is sending no input, if they aren't.
    pub(super) fn absence(&self) -> Option<HoldReason> {
        self.session.absence(Instant::now())
    }

    pub(super) fn connection(&self) -> Connection {
        match self.absence() {
            Some(HoldReason::Lost(_)) => Connection::Missing,
            Some(HoldReason::Paused(time)) if time >= NOTICEABLE => Connection::Paused,
            _ => Connection::Up { ping: self.session.gauges().ping, is_relayed: self.statistics.is_relayed },
        }
    }

    pub(super) fn swap_seats(&mut self, frontend: &Frontend) {
        let mut wiring = self.session.wiring();
        wiring.0.swap(0, 1);
        if !self.session.rewire(wiring) {
            frontend.say(TOO_MANY_CHANGES);
        }
    }

    pub(super) fn handle(&mut self, report: Report) {
        match report {
            Report::Arrival(at, epoch, arrival) => self.session.handle(at, epoch, arrival, &mut self.game),
            Report::Relayed(relayed) => self.statistics.is_relayed = relayed,
            _ => {}
        }
    }

    pub(super) fn run_frame(
        &mut self,
        frontend: &Frontend,
        now: Instant,
        mut pad: Pad,
        transport: &mut Transport,
        mirrors: &mut Mirrors,
    ) -> Step {
        let chord = pads::SELECT | pads::START;
        if pad.0 & chord == chord && self.session.may_play_on(now) {
            self.session.play_on(now);
            self.swallows_chord = true;
            frontend.say(&format!("Playing on without {}, who can drop back in.", self.peer));
        }
        self.swallows_chord &= pad.0 & chord != 0;
        if self.swallows_chord {
            pad.0 &= !chord;
        }

        self.session.set_frame_period(period_of(&self.game.console));
        self.session.begin_frame(now, pad);
        self.transmit(transport);
        self.step = self.session.run_frame(now, &mut self.game);
        self.transmit(transport);

        match self.step {
            Step::Outside => return Step::Outside,
            Step::Advanced { .. } => mirrors.show_ram(&mut self.game.console),
            Step::Held(_) => self.game.catch_up(),
        }
        let confirmed = self.game.state(self.session.confirmed());
        if self.role == Role::Host && !confirmed.borrowed {
            mirrors.show_save(confirmed.battery());
        }
        if self.has_been_seated {
            let gauges = self.session.gauges();
            self.statistics.add_frame(self.step, gauges);
            if self.overlay.add_frame(now, self.step, gauges) {
                frontend.say(&format!("The link to {} has turned bad. Expect some jumps.", self.peer));
            }
        }
        self.step
    }

    fn transmit(&mut self, transport: &mut Transport) {
        while let Some(transmit) = self.session.poll_transmit() {
            transport.send(transmit);
        }
    }

    /// Tells the player what has happened. Returns how the match has ended, if it has.
    pub(super) fn take_events(&mut self, frontend: &Frontend, now: Instant, disk: &mut Disk) -> Option<Ending> {
        if let Some(deed) = self.game.deed.take() {
            frontend.say(&format!("{} {deed}.", self.peer));
        }
        if self.unannounced_pause.take_if(|since| now - *since >= NOTICEABLE).is_some() {
            frontend.say(&format!("{} paused", self.peer));
        }
        while let Some(event) = self.session.poll_event() {
            self.statistics.add_event(&event);
            if let Event::Ended { farewell, detail } = event {
                return Some(Ending::Ours(farewell, detail));
            }
            self.react(frontend, now, event, disk).inspect(|text| frontend.say(text));
        }
        if std::mem::replace(&mut self.wiring, self.session.wiring()) != self.wiring {
            frontend.say(&format!("You now play pad {}.", u32::from(self.wiring.0[self.own_seat()]) + 1));
        }
        self.game.is_faulty.then_some(Ending::Ours(Farewell::Fault, String::new()))
    }

    /// Returns what to say.
    fn react(&mut self, frontend: &Frontend, now: Instant, event: Event, disk: &mut Disk) -> Option<String> {
        let peer = &self.peer;
        match event {
            Event::Seated => {
                self.wiring = self.session.wiring();
                let pad = u32::from(self.wiring.0[1]) + 1;
                Some(match (self.role, std::mem::replace(&mut self.has_been_seated, true)) {
                    (Role::Host, false) => format!("{peer} joined on pad {pad}."),
                    (Role::Host, true) => format!("{peer} is back on pad {pad}."),
                    (_, false) => format!("You joined {peer}'s game on pad {pad}."),
                    (_, true) => format!("You are back in {peer}'s game."),
                })
            }
            Event::Adopted => Some(format!("{peer} played on meanwhile, and the game goes on from there.")),
            Event::Lost => {
                self.unannounced_pause = None;
                Some(format!("Lost the link to {peer}. Reconnecting..."))
            }
            Event::Reconnected => Some(format!("Reconnected to {peer}.")),
            Event::Paused(paused) => {
                self.unannounced_pause = paused.then_some(now);
                None
            }
            Event::Desync(desync) => {
                self.last_bundle = Some(bundle::write(disk, frontend, self.role, &self.game.console, &desync));
                Some(
                    "A desync was found, and repaired from the host's game. The details are in your save folder."
                        .into(),
                )
            }
            Event::Evidence(state) => {
                bundle::add_guest_state(disk, frontend, self.last_bundle.as_ref()?, &self.game.console, &state);
                None
            }
            Event::Delay(frames) => {
                Some(format!("Input delay is now {frames} frame{}.", if frames == 1 { "" } else { "s" }))
            }
            Event::Slowed(culprit) => Some(words::slowed(peer, culprit)),
            Event::DecreaseCancelled => {
                log::info!("A lower delay was cancelled, since play went on");
                None
            }
            Event::Agreed { frame, barrier: true } => {
                log::info!("The reconnection is proved by the hash at frame {}", frame.0);
                None
            }
            _ => None,
        }
    }

    pub(super) fn command(&mut self, frontend: &Frontend, command: &Command) -> bool {
        let accepted = self.session.command(wire::encode(command));
        match (accepted, self.role) {
            (true, _) => {}
            (false, Role::Host) => frontend.say(TOO_MANY_CHANGES),
            (false, _) => frontend.say("Only the host can reset the game in a match."),
        }
        accepted
    }

    pub(super) fn confirmed_state(&self) -> Snapshot {
        let mut state = self.game.state(self.session.confirmed()).clone();
        state.borrowed |= self.role == Role::Guest;
        state
    }

    pub(super) fn draw(&mut self, canvas: &mut Canvas<'_>, now: Instant, with_overlay: bool) {
        if with_overlay && self.has_been_seated {
            self.overlay.draw_figures(canvas, self.session.gauges(), self.statistics.is_relayed);
        }
        match self.step {
            Step::Held(reason @ (HoldReason::Paused(_) | HoldReason::Lost(_))) => {
                self.overlay.draw_absence(canvas, &self.peer, reason, self.session.may_play_on(now));
            }
            Step::Outside => self.overlay.draw_waiting(canvas, &self.peer),
            _ => {}
        }
    }

    /// The host's own game goes on from the match. A guest's is as it was.
    pub(super) fn finish(mut self, frontend: &Frontend, solo: &mut Solo, disk: &mut Disk) {
        frontend.block_fast_forward(false);
        let sync = self.session.sync();
        if self.role == Role::Host {
            self.session.close(&mut self.game);
            solo.go_to(self.game.settle());
        } else {
            solo.mirrors.show_ram(&mut solo.console);
        }
        if self.has_been_seated {
            frontend.say(&self.statistics.summary());
            records::write_report(disk, frontend, self.role, &self.statistics.report(self.role, sync));
        }
    }
}

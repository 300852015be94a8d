//! Online play as a player meets it: the room that the options ask for, and the match in it.

mod bundle;
mod conflicts;
mod match_play;
mod overlay;
mod records;
mod statistics;
mod words;

use std::time::{Duration, Instant};

use contra_console::{Console, EMULATION_REVISION, Output, Snapshot};
use contra_netplay::{
    CodeError, Name, Pad, RoomCode,
    session::Step,
    transport::{Plan, Report, Role, Transport},
    wire::{Farewell, Profile},
};

pub(crate) use self::conflicts::Conflict;
use self::{
    conflicts::Conflicts,
    match_play::{Ending, Match},
    records::Records,
};
use crate::{
    config,
    drawing::{Canvas, Place},
    libretro::Frontend,
    options::{Options, Request},
    rollback::Command,
    solo::Solo,
};

/// A report that brings a state costs a frame's trial. Past this, the rest wait, so that no peer can stall a frame.
const TIME_FOR_REPORTS: Duration = Duration::from_millis(4);

struct Room {
    role: Role,
    code: RoomCode,
    transport: Transport,
    /// What the screen says while there is no match.
    banner: String,
    /// Reports are about a guest who has been dismissed, until the transport confirms that.
    is_vacating: bool,
}

pub(crate) struct Online {
    title: String,
    /// The request that has been acted on, successfully or not.
    request: Option<Request>,
    room: Option<Room>,
    /// A room that is still closing. The next waits for it, since it may need the same port.
    closing: Option<Transport>,
    current: Option<Match>,
    /// The request that ended by itself, in a frontend whose option may still show it.
    spent: Option<Request>,
    frontend_took_off: bool,
    conflicts: Conflicts,
    records: Records,
}

impl Online {
    /// Opens nothing: a frontend may load a second copy of the core for run-ahead, which only its first frame shows.
    pub(crate) fn new(title: String) -> Self {
        let (conflicts, records) = (Conflicts::default(), Records::default());
        Self {
            title,
            request: None,
            room: None,
            closing: None,
            current: None,
            spent: None,
            frontend_took_off: false,
            conflicts,
            records,
        }
    }

    fn playing(&self) -> Option<&Match> {
        self.current.as_ref().filter(|current| current.session.is_playing())
    }

    /// Whether the game on screen is a match's.
    pub(crate) fn is_playing(&self) -> bool {
        self.playing().is_some()
    }

    pub(crate) fn is_guest_in_match(&self) -> bool {
        self.playing().is_some_and(|current| current.role == Role::Guest)
    }

    pub(crate) fn console(&self) -> Option<&Console> {
        self.playing().map(|current| &current.game.console)
    }

    pub(crate) fn confirmed_state(&self) -> Option<Snapshot> {
        self.playing().map(Match::confirmed_state)
    }

    pub(crate) fn sound_trim(&self) -> f64 {
        self.playing().map_or(0.0, |current| current.session.sound_trim().into())
    }

    /// Returns whether it will be carried out.
    pub(crate) fn command(&mut self, frontend: &Frontend, command: &Command) -> bool {
        self.current.as_mut().is_some_and(|current| current.command(frontend, command))
    }

    pub(crate) fn options_changed(&mut self, frontend: &Frontend, before: &Options, now: &Options) {
        // A frontend that has taken the core's own Off reports it as a change, and any Host or Join after it is new.
        self.spent =
            self.spent.filter(|_| !std::mem::take(&mut self.frontend_took_off) && before.request == now.request);
        if before.request != now.request {
            self.conflicts.asked_again();
        }
        let fixed_in_a_match =
            |options: &Options| (options.request, options.sync, options.region, options.opposite_directions);
        let stays = before.request.map(|request| request.role) == now.request.map(|request| request.role);
        if self.is_playing() && stays && fixed_in_a_match(before) != fixed_in_a_match(now) {
            frontend.say("That change takes effect when this match ends.");
        }
    }

    pub(crate) fn run_frame(
        &mut self,
        frontend: &Frontend,
        options: &Options,
        solo: &mut Solo,
        pad: Pad,
        output: Output,
    ) -> Step {
        let now = Instant::now();
        self.conflicts.note_frame();
        self.follow(frontend, options, solo);
        let Some(room) = &self.room else { return Step::Outside };
        room.transport.note_frame(
            now,
            self.current.as_ref().map_or(&solo.stopwatch, |current| &current.game.stopwatch).frame_cost(),
        );
        self.current.iter_mut().for_each(|current| current.game.collect());
        while now.elapsed() < TIME_FOR_REPORTS {
            let Some(report) = self.room.as_mut().and_then(|room| room.transport.poll()) else { break };
            self.handle(frontend, options, solo, report);
        }
        if self.is_playing() {
            self.conflicts.check_speed(frontend);
        }
        let (Some(room), Some(current)) = (&mut self.room, &mut self.current) else { return Step::Outside };
        current.game.output = output;
        current.session.set_delay(options.input_delay);
        let step = current.run_frame(frontend, now, pad, &mut room.transport, &mut solo.mirrors);
        match current.take_events(frontend, now, &mut self.records) {
            None => step,
            Some(ending) => {
                self.end_match(frontend, solo, ending);
                Step::Outside
            }
        }
    }

    /// Opens and closes rooms to suit the options.
    fn follow(&mut self, frontend: &Frontend, options: &Options, solo: &mut Solo) {
        self.closing.take_if(|closing| closing.is_closed());
        let wanted =
            options.request.filter(|&request| Some(request) != self.spent && self.conflicts.may_go_online(frontend));
        let keeps_role = wanted.map(|request| request.role) == self.request.map(|request| request.role);
        if wanted == self.request || keeps_role && self.current.is_some() {
            return;
        }
        if self.room.is_some() {
            self.leave(frontend, solo);
        }
        if self.closing.is_none() {
            self.request = wanted;
            if let Some(Err(why)) = wanted.map(|request| self.open(frontend, request, solo)) {
                frontend.say(&why);
            }
        }
    }

    fn open(
        &mut self,
        frontend: &Frontend,
        Request { role, code, network }: Request,
        solo: &Solo,
    ) -> Result<(), String> {
        let code = match (role, code) {
            (Role::Host, Err(CodeError::Blank)) => RoomCode::random(),
            (_, code) => code.map_err(|error| words::bad_code(role, error))?,
        };
        let name = Name::from(frontend.user_name());
        let profile = Profile {
            name,
            game: solo.console.cartridge().id(),
            title: self.title.clone().into(),
            frame_cost: Default::default(),
        };
        let system_folder = frontend.system_folder();
        let settings = Box::new(move || config::load(system_folder.as_deref()));
        let plan = Plan { role, code, network, profile, emulation_revision: EMULATION_REVISION, settings };
        let transport = Transport::start(plan).map_err(|error| format!("Online play can't start: {error}."))?;
        let mut banner = String::new();
        if role == Role::Guest {
            banner = format!("Looking for room {code}");
            frontend.say(&format!("{banner}..."));
        }
        self.room = Some(Room { role, code, transport, banner, is_vacating: false });
        Ok(())
    }

    fn handle(&mut self, frontend: &Frontend, options: &Options, solo: &mut Solo, report: Report) {
        let Some(room) = &mut self.room else { return };
        match report {
            Report::Vacated => room.is_vacating = false,
            Report::Opened => {
                room.banner = format!("Room {}\nWaiting for a friend", room.code);
                frontend.say(&format!("Room {} is open. Read this code to a friend.", room.code));
            }
            Report::Trouble(trouble) => frontend.say(&words::trouble(room.role, room.code, &trouble)),
            Report::TurnedAway(refusal) => self.conflicts.say_once(frontend, words::turned_away(&refusal)),
            Report::Refused(refusal) => {
                let why = words::refused(room.code, &refusal);
                self.give_up(frontend, solo, &why);
            }
            Report::Failed(why) => self.give_up(frontend, solo, &why),
            _ if room.is_vacating => {}
            Report::Met(epoch, peer) => {
                let role = room.role;
                self.finish_match(frontend, solo);
                self.conflicts.forget();
                match Match::new(frontend, role, epoch, peer, options, solo) {
                    Ok(started) => self.current = Some(started),
                    Err(why) => self.give_up(frontend, solo, &why),
                }
            }
            Report::Parted(farewell) => self.end_match(frontend, solo, Ending::Theirs(farewell)),
            Report::Violation(what) => self.end_match(frontend, solo, Ending::Ours(Farewell::Violation, what.into())),
            report => {
                if let Some(current) = &mut self.current {
                    current.handle(report);
                }
            }
        }
    }

    /// A host's room stays open, and a guest goes back to its own game.
    fn end_match(&mut self, frontend: &Frontend, solo: &mut Solo, ending: Ending) {
        let (Some(room), Some(current)) = (&mut self.room, &self.current) else { return };
        frontend.say(&words::ended(room.role, &current.peer, &ending));
        let farewell = if let Ending::Ours(farewell, _) = ending { Some(farewell) } else { None };
        if room.role == Role::Guest {
            self.close(frontend, solo, farewell.unwrap_or(Farewell::Left));
            return self.switch_off(frontend);
        }
        if let Some(farewell) = farewell {
            room.transport.dismiss(farewell);
            room.is_vacating = true;
        }
        self.finish_match(frontend, solo);
    }

    fn finish_match(&mut self, frontend: &Frontend, solo: &mut Solo) {
        if let Some(finished) = self.current.take() {
            finished.finish(frontend, solo, &mut self.records);
        }
    }

    fn give_up(&mut self, frontend: &Frontend, solo: &mut Solo, why: &str) {
        frontend.say(why);
        self.close(frontend, solo, Farewell::Left);
        self.switch_off(frontend);
    }

    /// So that choosing Host or Join again is a change, which tries again.
    fn switch_off(&mut self, frontend: &Frontend) {
        self.spent = self.request.take();
        self.frontend_took_off = frontend.set_option(c"contra_netplay", c"off");
    }

    fn leave(&mut self, frontend: &Frontend, solo: &mut Solo) {
        if let Some(current) = self.playing() {
            frontend.say(&words::left(current.role));
        }
        self.close(frontend, solo, Farewell::Left);
        self.request = None;
    }

    fn close(&mut self, frontend: &Frontend, solo: &mut Solo, farewell: Farewell) {
        if let Some(room) = self.room.take() {
            room.transport.close(farewell);
            self.closing = Some(room.transport);
        }
        self.finish_match(frontend, solo);
    }

    /// Ends everything without looking at the match again.
    pub(crate) fn abandon(&mut self, frontend: &Frontend, farewell: Farewell) {
        self.current = None;
        self.room.take().into_iter().for_each(|room| room.transport.close(farewell));
        frontend.block_fast_forward(false);
        self.switch_off(frontend);
    }

    pub(crate) fn unload(&mut self, frontend: &Frontend, solo: &mut Solo) {
        self.close(frontend, solo, Farewell::Left);
        if self.conflicts.is_main_copy() && frontend.option("contra_netplay").is_some_and(|value| value != "off") {
            self.switch_off(frontend);
        }
    }

    pub(crate) fn draw(&mut self, canvas: &mut Canvas<'_>, now: Instant, with_overlay: bool) {
        match (&mut self.current, &self.room) {
            (Some(current), _) => current.draw(canvas, now, with_overlay),
            (None, Some(room)) if !room.banner.is_empty() => _ = canvas.panel(&room.banner, Place::Top, 0),
            _ => {}
        }
    }
}

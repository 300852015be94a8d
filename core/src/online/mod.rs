//! Online play as a player meets it: the room that they ask for, and the match in it.

mod bundle;
mod commentary;
mod company;
mod conflicts;
mod friends;
mod kinship;
mod lobby;
mod match_play;
mod overlay;
mod records;
mod room;
mod scene;
mod statistics;
mod wishes;
mod words;

use std::time::{Duration, Instant};

use contra_console::{Adapter, Console, Controls, Output, Snapshot};
use contra_netplay::{
    Name, Pad, SEATS, Seats,
    session::Step,
    transport::{Invite, Role, Transport},
    wire::{GameInfo, CloseReason, Member},
};

pub(crate) use self::conflicts::Conflict;
use self::{company::Leftover, conflicts::Conflicts, friends::Friends, match_play::Match, room::Room, wishes::Wishes};
use crate::{
    disk::Disk,
    drawing::{Canvas, Place},
    libretro::Frontend,
    options::{Options, Request},
    replays::{Shelf, Viewer},
    rollback::Command,
    room_screen,
    solo::Solo,
    stored::{Preferences, Stored},
    voice::{Intent, Voice},
};

/// A report that brings a state costs a frame's trial. Past this, the rest wait, so that no peer can stall a frame.
const TIME_FOR_REPORTS: Duration = Duration::from_millis(4);

pub(crate) struct Online {
    game: GameInfo,
    wishes: Wishes,
    /// The request that has been acted on, successfully or not.
    request: Option<Request>,
    room: Option<Room>,
    /// A room that is still closing. The next waits for it, since it may need the same port.
    closing: Option<Transport>,
    current: Option<Match>,
    leftover: Option<Leftover>,
    shelf: Shelf,
    /// The replay on screen, which there never is in a room.
    viewer: Option<Viewer>,
    /// Whether the room screen should open or close by itself.
    screen_wish: Option<bool>,
    /// Why the last room ended, which the room screen shows for longer than the frontend does.
    last_word: String,
    conflicts: Conflicts,
    friends: Friends,
    pub(crate) voice: Voice,
    preferences: Stored<Preferences>,
    /// What the first frame has to say.
    greetings: Option<Vec<String>>,
    disk: Disk,
}

impl Online {
    /// Opens nothing: a frontend may load a second copy of the core for run-ahead, which only its first frame shows.
    pub(crate) fn new(
        frontend: &Frontend,
        options: &Options,
        solo: &Solo,
        title: String,
        invite: Option<Invite>,
    ) -> Self {
        let (folder, mut notices) = (frontend.system_folder(), Vec::new());
        let mut preferences = Stored::<Preferences>::open(folder.as_deref(), &mut notices);
        let used_invite = preferences.get().used_invite.as_deref();
        let wishes = Wishes::at_load(folder.as_deref(), options, invite, used_invite, &mut notices);
        if !preferences.get().has_seen_hint {
            let purpose = if wishes.wanted(options).is_some() { "To see your room" } else { "To play online" };
            notices.push(format!("{purpose}, {}.", room_screen::HOW_TO_OPEN));
            // A folder that can't be written to gets its message when online play needs it.
            let _ = preferences.change_now(|preferences| preferences.has_seen_hint = true);
        }
        Self {
            game: kinship::edition(solo.console.cartridge(), title),
            wishes,
            request: None,
            room: None,
            closing: None,
            current: None,
            leftover: None,
            shelf: Shelf::new(records::folder(frontend), solo.console.cartridge().id()),
            viewer: None,
            screen_wish: None,
            last_word: String::new(),
            conflicts: Conflicts::default(),
            friends: Friends::open(folder.as_deref(), &mut notices),
            voice: Voice::default(),
            preferences,
            greetings: Some(notices),
            disk: Disk::new(),
        }
    }

    fn own_name(&self, frontend: &Frontend) -> Name {
        self.preferences.get().name.clone().unwrap_or_else(|| frontend.user_name()).into()
    }

    fn playing(&self) -> Option<&Match> {
        self.current.as_ref().filter(|current| current.session.is_playing())
    }

    /// Whether the game on screen is a match's.
    pub(crate) fn is_playing(&self) -> bool {
        self.playing().is_some()
    }

    /// Whether the player is in a room, or about to be.
    pub(crate) fn is_wanted(&self, options: &Options) -> bool {
        self.room.is_some() || self.wishes.wanted(options).is_some()
    }

    /// Whether the game on screen is not this player's to change: another host's, or a replay.
    pub(crate) fn follows_another(&self) -> bool {
        self.viewer.is_some() || self.playing().is_some_and(|current| current.role() != Role::Host)
    }

    /// The one on screen, unless that is the player's own.
    pub(crate) fn console(&self) -> Option<&Console> {
        self.playing().map(|current| &current.game.console).or(self.viewer.as_ref().map(Viewer::console))
    }

    pub(crate) fn confirmed_state(&self) -> Option<Snapshot> {
        self.playing().map(Match::confirmed_state).or(self.viewer.as_ref().map(Viewer::state))
    }

    /// For the player's own console.
    pub(crate) fn adapter(&self, options: &Options) -> Adapter {
        let hosted = self.room.as_ref().filter(|room| room.choice.role == Role::Host);
        hosted.map_or(options.adapter(), |room| room.adapter)
    }

    /// Keeps a player who has taken a match over on the pads that they had in it, while they are alone there.
    pub(crate) fn seat(&self, controls: Controls, solo: &Solo) -> Controls {
        let Some(Room { lobby, .. }) = self.room.as_ref().filter(|room| room.choice.role == Role::Host) else {
            return controls;
        };
        let (own, wiring, mut pads) = (lobby.seats_of(lobby.me), lobby.roster.wiring, [0; SEATS]);
        if !solo.console.borrowed || wiring.takes_turns() {
            return controls;
        }
        for (seat, pad) in own.iter().chain((Seats::ALL - own).iter()).zip(controls.pads) {
            pads[usize::from(wiring.0[seat.index()])] = pad;
        }
        Controls { pads, ..controls }
    }

    pub(crate) fn sound_trim(&self) -> f64 {
        self.playing().map_or(0.0, |current| current.session.sound_trim().into())
    }

    /// Seconds until everyone starts from power-on.
    fn countdown(&self) -> Option<u8> {
        self.room.as_ref()?.lobby.roster.countdown
    }

    /// Whether the room screen should now be open, if that is not the player's choice. Everyone gets to see a start.
    pub(crate) fn wants_room_screen(&mut self) -> Option<bool> {
        self.screen_wish.take().or(self.countdown().map(|_| false))
    }

    pub(crate) fn command(&mut self, frontend: &Frontend, command: &Command) {
        if self.follows_another() {
            return self.refuse(frontend, "reset the game");
        }
        self.current.iter_mut().for_each(|current| current.command(frontend, command));
    }

    pub(crate) fn options_changed(&mut self, frontend: &Frontend, before: &Options, now: &Options) {
        self.wishes.options_changed(&mut self.disk, before, now);
        if before.request() != now.request() {
            self.conflicts.asked_again();
        }
        let seating = |options: &Options| (options.players, options.adapter());
        self.room.iter_mut().for_each(|room| room.is_outdated |= seating(before) != seating(now));
        let fixed_in_a_match = |options: &Options| {
            (
                options.request(),
                seating(options),
                options.records,
                options.sync,
                options.region,
                options.opposite_directions,
            )
        };
        if self.is_playing() && before.role == now.role && fixed_in_a_match(before) != fixed_in_a_match(now) {
            frontend.say("That change takes effect when this match ends.");
        }
    }

    /// Before the frame's input is sent, so that both leave in one packet.
    pub(crate) fn talk(&mut self, frontend: &Frontend, options: &Options, intent: Intent) {
        let room = self.room.as_ref().filter(|room| room.is_open || self.current.is_some());
        let room = room.filter(|room| room.choice.role != Role::Spectator);
        let send = |voice| {
            room.filter(|_| self.current.is_some())
                .into_iter()
                .zip([voice])
                .for_each(|(room, voice)| room.transport.speak(voice))
        };
        self.voice.talk(frontend, options.voice, intent, room.is_some(), send);
    }

    pub(crate) fn draw_voice(&self, canvas: &mut Canvas<'_>, options: &Options) {
        let speaker = |seat| {
            let is_in_seat = |member: &&Member| member.seats.iter().any(|own| own.index() == seat);
            self.room.as_ref()?.lobby.others().find(is_in_seat).map(|member| &member.status.name)
        };
        let speakers = self.voice.speaking_seats().filter_map(speaker);
        self.voice.draw(canvas, options.voice, speakers);
    }

    /// The work of a frame that doesn't depend on a room.
    fn keep_house(&mut self, frontend: &Frontend, options: &Options) {
        self.conflicts.note_frame();
        if !self.conflicts.is_main_copy() {
            return;
        }
        if let Some(greetings) = self.greetings.take() {
            greetings.iter().for_each(|text| frontend.say(text));
            self.wishes.show_choice(frontend);
            self.friends.show_name(self.own_name(frontend));
        }
        self.disk.notice().inspect(|text| frontend.say(text));
        self.friends.tend(frontend, options.presence.then_some(options.network));
    }

    pub(crate) fn run_frame(
        &mut self,
        frontend: &Frontend,
        options: &Options,
        solo: &mut Solo,
        pads: [Pad; SEATS],
        output: Output,
    ) -> Step {
        let now = Instant::now();
        self.keep_house(frontend, options);
        self.follow(frontend, options, solo);
        let Some(room) = &self.room else { return self.run_replay(frontend, solo, pads[0], output) };
        let (stopwatch, console) = match self.current.as_mut().filter(|current| current.session.is_playing()) {
            Some(Match { game, .. }) => (&mut game.stopwatch, &mut game.console),
            None => (&mut solo.stopwatch, &mut solo.console),
        };
        stopwatch.time_a_hidden_frame_if_due(console);
        let (frame_cost, period) = (stopwatch.frame_cost(), console.region().frame_period());
        room.transport.note_frame(now, frame_cost);
        let began_reports = Instant::now();
        while began_reports.elapsed() < TIME_FOR_REPORTS {
            let Some(report) = self.room.as_mut().and_then(|room| room.transport.poll()) else { break };
            self.handle(frontend, options, solo, report);
        }
        if self.is_playing() {
            self.conflicts.check_speed(frontend);
        }
        let (Some(room), Some(current)) = (&mut self.room, &mut self.current) else { return Step::Outside };
        if room.lobby.count_down(now, current.all_are_here(now)) {
            current.start_from_power_on(frontend, solo);
        }
        if current.session.is_playing() && current.role() != Role::Spectator {
            room.lobby.show_wiring(current.session.wiring());
        }
        room.lobby.note_own_cost(frame_cost, period);
        room.lobby.transmit(&mut room.transport);
        current.game.output = output;
        current.session.set_delay(options.input_delay);
        let step = current.run_frame(frontend, (now, pads), &room.lobby, &mut room.transport, &mut solo.mirrors);
        self.take_events(frontend, options, solo, now);
        if self.current.is_some() { step } else { Step::Outside }
    }

    fn run_replay(&mut self, frontend: &Frontend, solo: &mut Solo, pad: Pad, output: Output) -> Step {
        match self.shelf.poll().map(|opened| Viewer::new(opened?, solo)) {
            Some(Ok(viewer)) => {
                (self.viewer, self.screen_wish) = (Some(viewer), Some(false));
                self.warn_of_achievements(frontend, solo);
            }
            Some(Err(why)) => frontend.say(&format!("Can't play this replay: {why}.")),
            None => {}
        }
        let step = self.viewer.as_mut().map(|viewer| viewer.run_frame(frontend, pad, output, &mut solo.mirrors));
        if step == Some(Step::Outside) {
            (self.viewer, self.screen_wish) = (None, Some(true));
        }
        step.unwrap_or(Step::Outside)
    }

    /// Ends everything without looking at the match again.
    pub(crate) fn abandon(&mut self, frontend: &Frontend, solo: &mut Solo, reason: CloseReason) {
        (self.current, self.viewer) = (None, None);
        self.close(frontend, solo, reason);
        frontend.block_fast_forward(false);
        self.wishes.switch_off(frontend);
    }

    pub(crate) fn unload(&mut self, frontend: &Frontend, solo: &mut Solo) {
        self.close(frontend, solo, CloseReason::Left);
        self.friends.tend(frontend, None);
        if self.conflicts.is_main_copy() && frontend.option("contra_netplay").is_some_and(|value| value != "off") {
            self.wishes.switch_off(frontend);
        }
    }

    pub(crate) fn draw(&mut self, canvas: &mut Canvas<'_>, now: Instant, with_overlay: bool) {
        match (&mut self.current, &self.room) {
            (Some(current), Some(room)) => current.draw(canvas, now, &room.lobby, with_overlay),
            (None, Some(room)) if !room.banner.is_empty() => _ = canvas.panel(&room.banner, Place::Top, 0),
            _ => self.viewer.iter().for_each(|viewer| viewer.draw(canvas)),
        }
        self.countdown().into_iter().for_each(|seconds| room_screen::draw_countdown(canvas, seconds));
    }
}

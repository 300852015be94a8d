//! A loaded game, and what each of the frontend's calls means for it, alone or in a match.

use std::time::Instant;

use contra_console::{Cheat, Controls, Mixer, Output, SAMPLE_RATE, Snapshot, StateError};
use contra_netplay::{Pad, session::Step, wire::CloseReason};

use crate::{
    cheats::Cheats,
    content::Content,
    libretro::{Frontend, Speed, StateUse, Timing},
    mirrors::Mirrors,
    online::{Conflict, Online},
    options::{Options, Switches},
    pads::{self, Pads},
    rollback::Command,
    room_screen::{Action, RoomScreen},
    screen::Screen,
    solo::Solo,
    voice::Intent,
};

pub(crate) struct Player {
    options: Options,
    switches: Switches,
    solo: Solo,
    online: Online,
    room_screen: RoomScreen,
    pads: Pads,
    cheats: Cheats,
    screen: Screen,
    mixer: Mixer,
    state_len: usize,
    /// The frontend has run ahead or rolled back. Until then, one that wants no picture or sound merely has no driver for it.
    frontend_replays: bool,
    /// A host's load waits for the next call, since RetroArch may first write back the save that it was told to keep.
    load_is_due: bool,
    /// At the last look, the game on screen was not this player's to change.
    was_following: bool,
}

impl Player {
    /// An error is a message for the player.
    pub(crate) fn load(frontend: &Frontend, mut content: Content<'_>) -> Result<Self, String> {
        let switches = Switches::default();
        let options = Options::read(frontend, &switches);
        let (cartridge, invite) = content.open()?;
        let solo = Solo::new(&cartridge, &options, &content.save_paths(frontend.save_folder().as_deref()))?;
        log::info!("Loaded {} as {:?}", content.title(), solo.console.region());
        let (mut room_screen, is_invited) = (RoomScreen::default(), invite.is_some());
        let online = Online::new(frontend, &options, &solo, content.title(), invite);
        if is_invited || content.is_empty() && !online.is_wanted(&options) {
            room_screen.open();
        }
        Ok(Self {
            online,
            room_screen,
            pads: Pads::new(),
            cheats: Cheats::default(),
            screen: Screen::new(options.look, solo.console.region()),
            mixer: Mixer::default(),
            state_len: solo.console.state_len(),
            frontend_replays: false,
            load_is_due: false,
            was_following: false,
            options,
            switches,
            solo,
        })
    }

    pub(crate) fn unload(mut self, frontend: &Frontend) {
        self.online.unload(frontend, &mut self.solo);
    }

    pub(crate) fn timing(&self) -> Timing {
        self.screen.timing()
    }

    pub(crate) fn mirrors(&self) -> &Mirrors {
        &self.solo.mirrors
    }

    pub(crate) fn plug_in(&mut self, port: usize, device: u32) {
        self.pads.plug_in(port, device);
    }

    fn read_options(&mut self, frontend: &Frontend) {
        let before = std::mem::replace(&mut self.options, Options::read(frontend, &self.switches));
        // A player who goes online from the frontend's menu has no need of this one.
        if before.role.is_none() && self.options.role.is_some() && !self.online.is_wanted(&before) {
            self.room_screen.close();
        }
        self.online.options_changed(frontend, &before, &self.options);
    }

    pub(crate) fn run(&mut self, frontend: &Frontend) {
        if frontend.options_changed() {
            self.read_options(frontend);
        }
        self.apply_changes(frontend);
        frontend.poll_input();
        let picture = !self.frontend_replays || frontend.wants_picture();
        let wants_sound = !self.frontend_replays || frontend.wants_sound();
        let controls = self.read_controls(frontend);
        let Self { options, solo, online, room_screen, pads, screen, mixer, .. } = self;
        let sound = wants_sound.then_some(options.volumes);
        let output = Output { picture, extra_sprites: picture && options.extra_sprites, sound };
        if pads.has_zapper() {
            online.conflict(frontend, Conflict::Zapper);
        }

        let step = online.run_frame(frontend, options, solo, controls.pads.map(|pad| Pad(pad.into())), output);
        if step == Step::Outside {
            solo.run_frame(frontend, online.seat(controls, solo), output);
        }

        let console = online.console().unwrap_or(&solo.console);
        let samples = SAMPLE_RATE / console.region().frame_rate() * (1.0 + online.sound_trim());
        screen.adjust(frontend, options.look, console.region());
        let is_held = matches!(step, Step::Held(_));
        if picture && !is_held {
            screen.paint(console);
        }
        let sound = wants_sound.then(|| if is_held { mixer.hold(samples) } else { mixer.play(console, samples) });
        screen.show(frontend, |canvas| {
            if room_screen.is_open() {
                room_screen.draw(canvas, &online.scene(frontend, options, solo));
            } else {
                pads.crosshair().filter(|_| step == Step::Outside).into_iter().for_each(|at| canvas.crosshair(at));
                online.draw(canvas, Instant::now(), options.overlay);
            }
            online.draw_voice(canvas, options);
        });
        if let Some(sound) = sound {
            frontend.play(online.voice.mix(options.voice, sound));
        }
    }

    /// Gives the room screen its presses, and returns what is left for the game.
    fn read_controls(&mut self, frontend: &Frontend) -> Controls {
        let (mut held, key, was_open) =
            (self.pads.held(frontend, &self.options), frontend.next_key(), self.room_screen.is_open());
        let scene = || self.online.scene(frontend, &self.options, &self.solo);
        match self.online.allows_room_screen().then(|| self.room_screen.take_input(held[0], key, scene)) {
            None => self.room_screen.close(),
            Some(None) => {}
            Some(Some(Action::StepOption(key))) => {
                self.switches.step(frontend, key);
                self.read_options(frontend);
            }
            Some(Some(action)) => self.online.act(frontend, &self.options, &mut self.solo, action),
        }
        let Self { options, solo, online, room_screen, pads, .. } = self;
        let intent = Intent { holds_button: held[0] & pads::TALK != 0, watches_meter: room_screen.shows_meter() };
        online.talk(frontend, options, intent);
        match online.wants_room_screen() {
            Some(true) => room_screen.open(),
            Some(false) => room_screen.close(),
            None => {}
        }
        if was_open || room_screen.is_open() {
            return Controls::default();
        }
        held[0] &= !room_screen.swallowed();
        pads.controls(frontend, held, options, online.console().unwrap_or(&solo.console).frame_count())
    }

    /// Catches up with what the frontend has done since it last called.
    fn apply_changes(&mut self, frontend: &Frontend) {
        let was_following = std::mem::replace(&mut self.was_following, self.online.follows_another());
        if self.was_following {
            return;
        }
        let mut cheats = self.cheats.take_change();
        // What a guest changed was for its own game, even if it is now the host.
        cheats.take_if(|_| was_following).inspect(|cheats| self.solo.console.set_cheats(cheats));
        if self.online.is_playing() {
            if std::mem::take(&mut self.load_is_due) {
                self.send_own_game(frontend);
            }
            cheats.into_iter().for_each(|cheats| self.online.command(frontend, &Command::Cheats(cheats)));
        } else {
            cheats.into_iter().for_each(|cheats| self.solo.console.set_cheats(&cheats));
            self.solo.take_writes();
            self.solo.follow(&self.options, self.online.adapter(&self.options));
        }
    }

    /// Makes the host's own console, which a match otherwise leaves idle, everyone's.
    fn send_own_game(&mut self, frontend: &Frontend) {
        let Solo { console, mirrors, .. } = &mut self.solo;
        if !console.borrowed {
            mirrors.give_save(console);
        }
        self.online.command(frontend, &Command::Load(self.solo.pack_state()));
    }

    pub(crate) fn reset(&mut self, frontend: &Frontend) {
        self.apply_changes(frontend);
        match self.online.console() {
            None => self.solo.reset(),
            Some(console) if console.borrowed && !self.online.follows_another() => {
                self.solo.restart_like(console);
                self.send_own_game(frontend);
            }
            Some(_) => self.online.command(frontend, &Command::Reset),
        }
    }

    pub(crate) fn clear_cheats(&mut self) {
        self.cheats.clear();
    }

    pub(crate) fn set_cheat(&mut self, frontend: &Frontend, index: u32, code: &str) {
        // A guest's list belongs to its own game. It may shrink during a match, and the frontend then repeats the rest.
        let is_in_own_game = |cheats: Vec<Cheat>| cheats.iter().all(|cheat| self.solo.console.cheats().contains(cheat));
        if self.online.follows_another() && !Cheat::parse_all(code).is_ok_and(is_in_own_game) {
            self.online.refuse(frontend, "use cheats");
        } else if let Err(why) = self.cheats.set(index, code) {
            frontend.say(&why);
        }
    }

    pub(crate) fn state_len(&mut self, frontend: &Frontend) -> usize {
        if frontend.state_use() == StateUse::Netplay {
            self.online.note_frontend_netplay();
        }
        self.state_len
    }

    pub(crate) fn save_state(&mut self, frontend: &Frontend, file: &mut [u8]) -> bool {
        if !self.online.allows(frontend, frontend.state_use(), &self.options) {
            // A second copy, which will now never run, has left the frontend with a map of its own memory.
            frontend.declare_game(&self.solo.mirrors);
            return false;
        }
        self.apply_changes(frontend);
        let state = self.online.confirmed_state().unwrap_or_else(|| self.solo.console.snapshot());
        let written = self.solo.console.write_state(&state, file);
        written.inspect_err(|why| frontend.say(&format!("Can't save the state: {why}."))).is_ok()
    }

    pub(crate) fn load_state(&mut self, frontend: &Frontend, file: &[u8]) -> bool {
        let purpose = frontend.state_use();
        self.frontend_replays |= purpose != StateUse::Normal;
        if purpose == StateUse::SecondInstance {
            self.online.become_shadow();
        }
        if !self.online.allows(frontend, purpose, &self.options) || !self.online.allows_load(frontend) {
            return false;
        }
        self.apply_changes(frontend);
        // The frontend's own states, sixty a second, are not worth a frame's trial each.
        let is_routine = purpose != StateUse::Normal || frontend.speed() == Speed::Rewind;
        let state = self.read_state(file, is_routine);
        let Ok(state) = state.inspect_err(|why| frontend.say(&format!("Can't load the state: {why}."))) else {
            return false;
        };
        let console = self.online.console().unwrap_or(&self.solo.console);
        if state.borrowed && !console.borrowed && !self.solo.mirrors.save().is_empty() {
            frontend.say("This state is from another player's game, so it plays on a private copy of their save. Yours is untouched: reset to go back to it.");
        }
        self.solo.go_to(&state);
        self.load_is_due = self.online.is_playing();
        if self.load_is_due && self.cheats.are_managed {
            // The match may not have played the frame of their last change yet.
            self.solo.console.set_cheats(&self.cheats.list());
        }
        true
    }

    fn read_state(&mut self, file: &[u8], is_routine: bool) -> Result<Snapshot, StateError> {
        let mut state = self.solo.console.read_state(file)?;
        if !is_routine {
            self.solo.console.try_out(&state)?;
        }
        self.online.console().unwrap_or(&self.solo.console).share_settings(&mut state, self.cheats.are_managed);
        Ok(state)
    }

    /// After a panic, nothing that was in progress can be trusted, but the exposed save is still whole.
    pub(crate) fn recover_from_bug(&mut self, frontend: &Frontend) {
        frontend.say("Contra hit a bug, so the game restarts. Your save is safe.");
        self.online.abandon(frontend, &mut self.solo, CloseReason::Fault);
        self.solo.switch_off_and_on();
    }
}

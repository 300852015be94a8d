//! One person's computer: a frontend's loop around a player, and what outlasts it.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::AtomicU32},
    time::Duration,
};

use contra_machine::{Clock, Machine, RunAhead, Runner, SaveOwner, buttons};
use contra_netplay::{
    Frame, FrameCost, Name, PlayerKey, RoomCode,
    room::{Role, Routes},
    session::{Session, Step},
    wire::Sync,
};
use contra_player::{
    Event, FrameInput, GameOnScreen, Invites, MicrophoneSource, Notice, Platform, Player, Settings, Startup,
    VoicePolicy, VoiceSettings,
    ui::{Action, MenuSetting, Question, RoomScene, Scene},
};
use rand::{RngExt, rngs::StdRng};
use web_time::Instant;

use crate::{
    checker::{
        history::History, own_games::OwnGameChecker, rules::RuleChecker, saves::SaveChecker, waits::WaitChecker,
    },
    clock::{VirtualClock, ms},
    disk::{Disk, Jobs},
    hands::Hands,
    network::{Port, key_of},
    shelf::{Shelf, ShelfLibrary},
    silence::Silence,
    toy::{Game, Memory, PERIOD, Toy},
};

/// The code in every computer's settings at first.
pub const CODE: &str = "K7QM-2XWD";
const NAMES: [&str; 8] = ["Ann", "Ben", "Cat", "Dan", "Eve", "Fay", "Gus", "Hal"];
/// What follows the second game in a state file.
const ATTACHMENT_TRAILER_LEN: usize = 20;
/// A person presses nothing new once the picture has stood still for this many frames.
const FRAMES_TO_NOTICE_A_HOLD: u32 = 6;

/// One person's computer.
pub struct Computer {
    /// The frontend's user name.
    pub name: &'static str,
    /// The game that the next start loads.
    pub game: Game,
    /// The player is given them before every frame.
    pub settings: Settings,
    /// What a frame costs, from the next start on.
    pub frame_cost: FrameCost,
    /// The time between the frontend's frames, unless they take longer.
    pub period: Duration,
    /// The frontend runs no frames, as in its menu. The network goes on.
    pub is_paused: bool,
    /// What the person holds.
    pub hands: Hands,
    /// The rest of each frame's input. At first the room screen takes no presses.
    pub input: FrameInput,
    /// The chance on each frame that a guest who has played on alone takes a seat that is offered.
    pub take_seat_chance: f64,
    /// Contra's files.
    pub disk: Disk,
    /// The battery saves that the frontend has stored, by the game's id.
    pub saves: BTreeMap<u8, Vec<u8>>,
    /// From the next start on, the player has this as a library.
    pub shelf: Option<Shelf>,
    /// All that the player has been told.
    pub notices: Vec<Notice>,
    /// Each change of role that the frontend has been told of.
    pub role_changes: Vec<Option<Role>>,
    /// What became of each frame in a match.
    pub steps: Vec<Step>,
    /// What its matches have confirmed.
    pub history: History,
    pub(crate) save_checker: SaveChecker,
    pub(crate) rule_checker: RuleChecker,
    pub(crate) own_game_checker: OwnGameChecker,
    pub(crate) games_played: Vec<Game>,
    pub(crate) wait_checker: WaitChecker,
    pub(crate) clock: VirtualClock,
    who: usize,
    running: Option<Running>,
    /// The last serial number that any of its consoles has given out.
    serial: Arc<AtomicU32>,
    frames_standing_still: u32,
}

/// What a crash loses.
struct Running {
    player: Player<Toy>,
    game: Game,
    jobs: Jobs,
    port: Port,
    /// After the last call.
    was_game_picked: bool,
}

impl Computer {
    pub(crate) fn new(who: usize, origin: Instant) -> Self {
        let clock = VirtualClock::new(origin);
        let voice = VoiceSettings {
            policy: VoicePolicy::PushToTalk,
            source: MicrophoneSource::Auto,
            volume_percent: 100,
            gain_db: 0,
        };
        Self {
            name: NAMES[who % NAMES.len()],
            game: Game::ARCADE,
            settings: Settings {
                code: CODE.parse::<RoomCode>(),
                routes: Routes::Internet,
                presence: false,
                players: 4,
                local_pads: 1,
                records_replays: true,
                sync: Sync::Rollback,
                input_delay: None,
                run_ahead: RunAhead::Off,
                shows_overlay: false,
                voice,
            },
            frame_cost: FrameCost { shown: ms(1), hidden: Duration::from_micros(300) },
            period: PERIOD,
            is_paused: false,
            hands: Hands::default(),
            input: FrameInput { allows_room_screen: false, ..FrameInput::default() },
            take_seat_chance: 0.0,
            disk: Disk::new(clock.clone()),
            saves: BTreeMap::new(),
            shelf: None,
            notices: Vec::new(),
            role_changes: Vec::new(),
            steps: Vec::new(),
            history: History::default(),
            save_checker: SaveChecker::default(),
            rule_checker: RuleChecker::default(),
            own_game_checker: OwnGameChecker::default(),
            games_played: Vec::new(),
            wait_checker: WaitChecker::default(),
            clock,
            who,
            running: None,
            serial: Arc::default(),
            frames_standing_still: FRAMES_TO_NOTICE_A_HOLD,
        }
    }

    /// Whether a game is loaded.
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Its player. [`crate::World::with_player`] lends it to be changed.
    pub fn player(&self) -> &Player<Toy> {
        &self.running.as_ref().expect("the computer is running").player
    }

    /// Its console.
    pub fn toy(&mut self) -> &mut Toy {
        self.running.as_mut().expect("the computer is running").player.machine_mut()
    }

    /// A second console like its own, just switched on, that no player runs.
    pub fn spare_runner(&self) -> Runner<Toy> {
        let toy = Toy::new(self.game, self.frame_cost, self.who, Arc::default(), self.clock.clone());
        Runner::new(toy, Box::new(self.clock.clone()))
    }

    /// The game on screen.
    pub fn memory(&self) -> &Memory {
        self.player().machine().memory()
    }

    /// The buttons that the picture shows, of all pads together.
    pub fn pictured_buttons(&mut self) -> u32 {
        self.running.as_mut().expect("the computer is running").player.output(None).picture.pixels()[0]
    }

    /// What the room screen would show.
    pub fn scene(&self) -> Scene {
        self.player().scene()
    }

    /// The room in that.
    pub fn room(&self) -> RoomScene {
        self.scene().room.expect("the player is in a room")
    }

    /// Whose game is on screen.
    pub fn game_on_screen(&self) -> GameOnScreen {
        self.player().game_on_screen()
    }

    /// The player's part in the match whose game is on screen, if there is one.
    pub fn role_in_match(&self) -> Option<Role> {
        match self.running.as_ref()?.player.game_on_screen() {
            GameOnScreen::Match(role) => Some(role),
            GameOnScreen::Own | GameOnScreen::Replay => None,
        }
    }

    /// The session of its match, if it is in one.
    pub fn try_session(&self) -> Option<&Session> {
        Some(self.running.as_ref()?.player.current_match()?.session)
    }

    /// The session of its match.
    pub fn session(&self) -> &Session {
        self.try_session().expect("the player is in a match")
    }

    /// The player's lasting key.
    pub fn key(&self) -> PlayerKey {
        key_of(self.who)
    }

    /// [`Self::name`], as notices have it.
    pub fn shown_name(&self) -> Name {
        self.name.to_owned().into()
    }

    /// The battery save that the frontend has stored for [`Self::game`]. It is empty if the game saves nothing.
    pub fn stored_save(&self) -> &[u8] {
        self.saves.get(&self.game.id).map_or(&[], Vec::as_slice)
    }

    /// How many of the notices pass that test.
    pub fn count(&self, is_wanted: impl Fn(&Notice) -> bool) -> usize {
        self.notices.iter().filter(|notice| is_wanted(notice)).count()
    }

    /// Whether any does.
    pub fn was_told(&self, is_wanted: impl Fn(&Notice) -> bool) -> bool {
        self.count(is_wanted) > 0
    }

    /// How many of the steps were holds.
    pub fn holds(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step, Step::Held(_))).count()
    }

    pub(crate) fn start(&mut self, port: Port, random_seed: [u8; 32], change: impl FnOnce(&mut Startup)) {
        let jobs = Jobs::default();
        let platform = Platform {
            clock: Box::new(self.clock.clone()),
            network: Box::new(port.clone()),
            storage: Box::new(jobs.clone()),
            voice: Box::new(Silence),
            random_seed,
        };
        let mut startup = Startup {
            title: self.game.title.into(),
            user_name: self.name.into(),
            settings: self.settings,
            role: None,
            invites: Invites::default(),
            is_built_in_game: false,
            web_player: None,
        };
        change(&mut startup);
        self.settings = startup.settings;
        self.games_played.push(self.game);
        let (frame_cost, who, serial, clock) = (self.frame_cost, self.who, self.serial.clone(), self.clock.clone());
        let make_console = Box::new(move |game| Toy::new(game, frame_cost, who, serial.clone(), clock.clone()));
        let mut player = Player::new(make_console(self.game), platform, &mut self.disk, startup);
        if let Some(shelf) = self.shelf.clone() {
            self.games_played.extend(&shelf.contents().games);
            player.set_library(Some(Box::new(ShelfLibrary { shelf, make_console, events: Default::default() })));
        }
        player.set_save(self.stored_save());
        self.saves.insert(self.game.id, player.save().to_vec());
        self.save_checker.start(player.save());
        self.running = Some(Running { player, game: self.game, jobs, port, was_game_picked: false });
    }

    pub(crate) fn crash(&mut self) {
        if let Some(running) = self.running.take() {
            self.rule_checker.note_crash();
            self.save_checker.crash();
            self.own_game_checker.crash(running.player.game_on_screen() == GameOnScreen::Match(Role::Host));
        }
    }

    pub(crate) fn run_jobs(&mut self) {
        if let Some(running) = &self.running {
            running.jobs.run_on(&mut self.disk);
            self.save_checker.note_jobs_run(&self.disk);
        }
    }

    /// Lets `work` call the player between two frames.
    pub(crate) fn with_player<T>(&mut self, work: impl FnOnce(&mut Player<Toy>) -> T) -> T {
        let player = &mut self.running.as_mut().expect("the computer is running").player;
        player.set_settings(self.settings);
        let result = work(player);
        self.check_call(None);
        result
    }

    pub(crate) fn act(&mut self, action: Action) {
        self.rule_checker.note_action(&action);
        match action {
            Action::TakeSeat | Action::TakeGame => self.own_game_checker.note_request(),
            Action::UseSave => self.save_checker.note_use_save(),
            Action::GoBack(_) | Action::Answer(Question::GoBack(..), true)
                if self.role_in_match() == Some(Role::Host) =>
            {
                self.save_checker.note_going_back();
            }
            _ => {}
        }
        self.with_player(|player| player.act(action));
    }

    /// It has room for a second game.
    pub(crate) fn save_state(&mut self) -> Vec<u8> {
        let state_len = self.game.state_len;
        let mut file = vec![0; 2 * state_len + ATTACHMENT_TRAILER_LEN];
        assert!(self.with_player(|player| player.save_state(&mut file, false)));
        let Running { player, game, .. } = self.running.as_ref().unwrap();
        match player.picked_game() {
            Some(_) => assert_eq!(Memory::in_state_file(&file).battery(), self.saves[&game.id]),
            None => self.own_game_checker.check_state(player, &file, state_len, &self.saves[&game.id]),
        }
        file
    }

    pub(crate) fn load_state(&mut self, file: &[u8]) -> bool {
        if self.game_on_screen().may_be_changed() {
            let toy = self.player().machine();
            if let Ok((state, SaveOwner::ThisPlayer)) = toy.read_state(file) {
                let attached = file.get(self.game.state_len..).and_then(|rest| toy.read_state(rest).ok());
                for state in [state].into_iter().chain(attached.map(|(attached, _)| attached)) {
                    self.save_checker.note_load(state.memory.battery());
                }
            }
        }
        self.with_player(|player| player.load_state(file, false))
    }

    pub(crate) fn run_frame(&mut self, now: Duration, dice: &mut StdRng) {
        let Some(Running { player, port, .. }) = &mut self.running else { return };
        player.set_settings(self.settings);
        if self.frames_standing_still < FRAMES_TO_NOTICE_A_HOLD {
            self.hands.play(dice);
        }
        self.input.held = self.hands.held;
        let wants_to_play_on = std::mem::take(&mut self.hands.wants_to_play_on);
        if let Some(session) = player.current_match().map(|current| current.session) {
            let instant = self.clock.now();
            if wants_to_play_on && session.may_play_on(instant) {
                self.input.held = self.hands.with_play_on_chord();
                self.history.record_playing_on(now, instant, session);
            }
            if session.is_offered_seat(instant) && dice.random_bool(self.take_seat_chance) {
                self.own_game_checker.note_request();
                player.act(Action::TakeSeat);
            }
        }
        if self.input.allows_room_screen && self.input.held[0] & buttons::A != 0 {
            // Any choice on the room screen may be one to give a game up.
            self.own_game_checker.note_request();
        }
        let is_only_watched = player.game_on_screen() == GameOnScreen::Match(Role::Host)
            && player.current_match().is_some_and(|current| current.session.players().next().is_none());
        player.run_frame(&self.input);
        self.input.key = None;

        let current = player.current_match();
        let step = current.as_ref().map(|current| current.last_step);
        self.steps.extend(step);
        self.wait_checker.check_frame(player, self.clock.now());
        let is_moving = matches!(step, Some(Step::Advanced { .. }));
        self.frames_standing_still = if is_moving { 0 } else { self.frames_standing_still.saturating_add(1) };
        if is_only_watched && current.is_none() {
            // The match has ended with its last spectator's link, and a later one can't have the presses from before it.
            self.hands.pressed.clear();
            self.frames_standing_still = FRAMES_TO_NOTICE_A_HOLD;
        }
        let newly_confirmed = self.history.record_frame(now, self.who, player, port);
        self.check_call(Some(newly_confirmed));
    }

    /// Call this after each call to the player. After a frame, `newly_confirmed` is the first that it has confirmed.
    fn check_call(&mut self, newly_confirmed: Option<Frame>) {
        let stored_before = self.running.as_ref().filter(|running| running.was_game_picked).map(|_| self.saves.clone());
        self.take_events();
        let Running { player, game, was_game_picked, .. } = self.running.as_mut().unwrap();
        *was_game_picked = player.picked_game().is_some();
        // The other checks are of the game that the frontend has loaded.
        if *was_game_picked && newly_confirmed.is_none() {
            // The frontend may have loaded a state into the game that waits.
            return self.save_checker.start(&self.saves[&game.id]);
        } else if *was_game_picked {
            assert!(
                stored_before.is_none_or(|saves| saves == self.saves),
                "a picked game has changed the frontend's save"
            );
            return;
        }
        self.save_checker.add_saves_made(player.machine_mut());
        self.save_checker.check(player, newly_confirmed, &self.saves[&game.id], &self.disk);
        self.own_game_checker.check(player, &self.history, newly_confirmed.is_none());
    }

    fn take_events(&mut self) {
        let Some(Running { player, game, port, .. }) = &mut self.running else { return };
        let told_before = self.notices.len();
        while let Some(event) = player.poll_event() {
            match event {
                Event::Notice(notice) => self.notices.push(notice),
                Event::RoleChanged(role) => self.role_changes.push(role),
                Event::SaveChanged => player.save().clone_into(self.saves.entry(game.id).or_default()),
                Event::RunInBackground => panic!("this edge has not offered that"),
                Event::StepSetting(MenuSetting::Presence) => self.settings.presence = !self.settings.presence,
                Event::StepSetting(
                    MenuSetting::VoicePolicy | MenuSetting::MicrophoneGain | MenuSetting::VoiceVolume,
                ) => {}
            }
        }
        let traffic = std::mem::take(&mut port.queues().rule_traffic);
        self.rule_checker.check_step(player, traffic, &self.notices[told_before..], self.input.allows_room_screen);
    }
}

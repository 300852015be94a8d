//! A player's process: the mock frontend at a steady pace, taking orders between frames.

use std::{
    collections::VecDeque,
    ffi::CString,
    fs::File,
    io::{Read, Write},
    os::fd::AsFd,
    path::{Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError},
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    frontend::{
        Frontend, SAVE_RAM, SYSTEM_RAM,
        microphone::{Device, Usage},
    },
    games::witness,
    introspection::{self, ALLOCATIONS, Needle, Resources},
    laggard::Shown,
    room_screen::AtThePad,
};

const CHAT_COLOUR: u32 = 0x98_F0_B0;

#[derive(Debug, Serialize, Deserialize)]
pub enum Order {
    Look,
    Name(String),
    Option(String, String),
    Load(PathBuf),
    Unload,
    /// Frames a second, or `None` to stop as a menu does.
    Pace(Option<f64>),
    Hold(u16),
    Tap(u16),
    Type(String),
    /// Changes one of these buttons this often a second, on average.
    Mash {
        buttons: u16,
        rate: f64,
    },
    SaveState,
    LoadState(Vec<u8>),
    Reset,
    Cheats(Vec<String>),
    Poke(u32, usize, Vec<u8>),
    PlugIn(u32),
    /// Sets one input of the second port's device: the device, the input's id, and its value.
    Point(u32, u32, i16),
    StateContext(i32),
    Throttle(u32),
    Screenshot(PathBuf),
    Find(Needle),
    Corrupt(Needle, usize),
    /// Starts the tally and the trace afresh. The trace is kept only if this says so.
    Watch {
        traces: bool,
    },
    TakeTrace,
    Microphone(Device),
    /// Gives the sound since the last such order.
    TakeSound,
}

/// One run of the witness cartridge.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Run {
    pub began: Duration,
    pub ended: Duration,
    pub fed: u8,
    pub seen: [u8; 2],
    /// What the picture shows, if the cartridge is the laggard.
    pub laggard_pads: [u8; 2],
}

/// Since the last [`Order::Watch`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub runs: u32,
    /// Runs that left RAM as it was.
    pub held: u32,
    pub advanced_in_a_row: u32,
    pub allocating_runs: u32,
    pub pad_changes: u32,
    pub odd_sound_runs: u32,
    pub largest_sound_step: i32,
    /// Hashes of the last different contents of RAM.
    pub recent_ram: VecDeque<u64>,
}

/// The answer to every order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct View {
    /// What the order's own call returned.
    pub succeeded: bool,
    pub took: Duration,
    pub state: Vec<u8>,
    pub trace: Vec<Run>,
    pub sound: Vec<i16>,
    pub microphone: Usage,
    pub ram: Vec<u8>,
    /// The witness cartridge's count of frames, as achievements would read it.
    pub mapped_frame: u8,
    pub save: Vec<u8>,
    pub picture: u64,
    /// The frame that the picture shows, if the cartridge is the laggard.
    pub laggard_frame: u8,
    pub messages: Vec<String>,
    /// How many of those the frontend was asked to show.
    pub notifications: usize,
    /// The core has drawn a line of chat over the game.
    pub shows_chat: bool,
    pub log: Vec<String>,
    pub netplay_option: String,
    pub blocks_fast_forward: bool,
    pub frame_rate: f64,
    pub tally: Tally,
    pub resources: Resources,
}

impl View {
    pub fn frame(&self) -> u32 {
        witness::frame(&self.ram)
    }

    pub fn times_said(&self, words: &str) -> usize {
        self.messages.iter().filter(|message| message.contains(words)).count()
    }
}

pub(crate) fn send(pipe: &mut impl Write, message: &impl Serialize) {
    pipe.write_all(&bincode::serde::encode_to_vec(message, bincode::config::standard()).unwrap())
        .and_then(|()| pipe.flush())
        .unwrap();
}

pub(crate) fn receive<T: DeserializeOwned>(pipe: &mut impl Read) -> Option<T> {
    bincode::serde::decode_from_std_read(pipe, bincode::config::standard()).ok()
}

struct Player {
    frontend: Frontend,
    pace: Option<f64>,
    mash: Option<(u16, f64)>,
    dice: StdRng,
    pad_before: u16,
    last_sample: Option<i16>,
    tally: Tally,
    trace: Option<Vec<Run>>,
    sound: Option<Vec<i16>>,
}

/// Plays until its standard input closes.
pub fn serve(core: &Path, folder: &Path, seed: u64) {
    // An inner core may print, so the answers get the standard output to themselves.
    let mut answers = File::from(std::io::stdout().as_fd().try_clone_to_owned().unwrap());
    // SAFETY: both descriptors are open, and stay so.
    unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) };
    let (sender, orders) = mpsc::channel();
    std::thread::spawn(move || {
        std::iter::from_fn(|| receive::<Order>(&mut std::io::stdin())).try_for_each(|order| sender.send(order))
    });
    let (frontend, dice) = (Frontend::new(core, folder), StdRng::seed_from_u64(seed));
    let mut player = Player {
        frontend,
        pace: None,
        mash: None,
        dice,
        pad_before: 0,
        last_sample: None,
        tally: Tally::default(),
        trace: None,
        sound: None,
    };
    let mut due = Instant::now();
    loop {
        match orders.recv_timeout(player.pace.map_or(Duration::MAX, |_| due.saturating_duration_since(Instant::now())))
        {
            Ok(order) => send(&mut answers, &player.obey(order)),
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Some(pace) = player.pace.filter(|_| Instant::now() >= due) {
            // Like a frontend with vsync, it doesn't make up for lost time.
            due = due.max(Instant::now() - Duration::from_millis(20)) + Duration::from_secs_f64(pace.recip());
            player.run();
        }
    }
}

impl Player {
    fn run(&mut self) {
        if let Some((buttons, _)) = self.mash.filter(|(_, rate)| self.dice.random_bool(rate / 60.0)) {
            let bits: Vec<_> = (0..16).filter(|bit| buttons >> bit & 1 == 1).collect();
            self.frontend.desk(|desk| desk.pads[0] ^= 1 << bits[self.dice.random_range(0..bits.len())]);
        }
        let (fed, began, allocations) =
            (self.frontend.desk(|desk| desk.pads[0]), introspection::now(), ALLOCATIONS.get());
        self.frontend.run();
        let (ended, tally) = (introspection::now(), &mut self.tally);
        tally.allocating_runs += u32::from(ALLOCATIONS.get() != allocations);
        tally.pad_changes += u32::from(std::mem::replace(&mut self.pad_before, fed) != fed);
        tally.runs += 1;
        let ram = self.frontend.memory(SYSTEM_RAM);
        if tally.recent_ram.back() == Some(&xxh3_64(&ram)) {
            tally.held += 1;
            tally.advanced_in_a_row = 0;
        } else {
            tally.advanced_in_a_row += 1;
            tally.recent_ram.push_back(xxh3_64(&ram));
            tally.recent_ram.drain(..tally.recent_ram.len().saturating_sub(120));
        }
        let timing = self.frontend.av_info().timing;
        self.frontend.desk(|desk| {
            tally.odd_sound_runs +=
                u32::from((desk.sound.len() as f64 * timing.fps / timing.sample_rate - 1.0).abs() > 0.015);
            if let Some(sound) = &mut self.sound {
                sound.extend(&desk.sound);
            }
            for &sample in &desk.sound {
                let step = i32::from(sample) - i32::from(self.last_sample.replace(sample).unwrap_or(sample));
                tally.largest_sound_step = tally.largest_sound_step.max(step.abs());
            }
        });
        if let Some(trace) = &mut self.trace {
            let seen = [ram[witness::PADS], ram[witness::PADS + 1]];
            let laggard_pads = self.frontend.desk(|desk| Shown::on(desk)).pads;
            trace.push(Run { began, ended, fed: fed as u8, seen, laggard_pads });
        }
    }

    fn obey(&mut self, order: Order) -> View {
        let (frontend, began, mut view) = (&self.frontend, Instant::now(), View::default());
        match order {
            Order::Look => {}
            Order::Name(name) => frontend.desk(|desk| desk.user_name = CString::new(name).unwrap()),
            Order::Option(key, value) => frontend.set_option(&key, &value),
            Order::Load(path) => frontend.load_file(&path),
            Order::Unload => {
                frontend.unload();
                self.pace = None;
            }
            Order::Pace(pace) => self.pace = pace,
            Order::Hold(pad) => {
                frontend.desk(|desk| desk.pads[0] = pad);
                self.mash = None;
            }
            Order::Tap(button) => frontend.tap(button),
            Order::Type(text) => frontend.type_keys(&text),
            Order::Mash { buttons, rate } => self.mash = Some((buttons, rate)),
            Order::SaveState => view.state = frontend.save_state().unwrap_or_default(),
            Order::LoadState(state) => view.succeeded = frontend.load_state(&state),
            Order::Reset => frontend.reset(),
            Order::Cheats(codes) => frontend.set_cheats(&codes),
            Order::Poke(id, at, bytes) => frontend.poke(id, at, &bytes),
            Order::PlugIn(device) => frontend.plug_in(1, device),
            Order::Point(device, id, value) => _ = frontend.desk(|desk| desk.pointer.insert((device, id), value)),
            Order::StateContext(context) => frontend.desk(|desk| desk.state_context = context),
            Order::Throttle(mode) => frontend.desk(|desk| desk.throttle_mode = mode),
            Order::Screenshot(path) => frontend.screenshot(&path),
            Order::Find(needle) => view.succeeded = !needle.find().is_empty(),
            Order::Corrupt(needle, index) => view.succeeded = needle.corrupt(index) > 0,
            Order::Watch { traces } => (self.tally, self.trace) = (Tally::default(), traces.then(Vec::new)),
            Order::TakeTrace => view.trace = self.trace.take().unwrap_or_default(),
            Order::Microphone(device) => frontend.desk(|desk| desk.microphone.device = device),
            Order::TakeSound => view.sound = self.sound.replace(Vec::new()).unwrap_or_default(),
        }
        view.took = began.elapsed();
        view.ram = frontend.memory(SYSTEM_RAM);
        view.save = frontend.memory(SAVE_RAM);
        view.frame_rate = frontend.av_info().timing.fps;
        let is_nes_running = view.ram.len() == 0x800 && frontend.desk(|desk| !desk.memory_map.is_empty());
        view.mapped_frame = if is_nes_running { frontend.peek_mapped(0) } else { 0 };
        view.picture = frontend.hashes().1;
        view.tally = self.tally.clone();
        view.resources = introspection::resources();
        frontend.desk(|desk| {
            view.messages = desk.messages.clone();
            view.notifications = desk.notifications;
            view.shows_chat = desk.picture.contains(&CHAT_COLOUR);
            view.laggard_frame = Shown::on(desk).frame;
            view.log = desk.log.clone();
            view.blocks_fast_forward = desk.blocks_fast_forward;
            view.microphone = desk.microphone.usage;
            view.netplay_option =
                desk.options.get("contra_netplay").map(|value| value.to_string_lossy().into()).unwrap_or_default();
        });
        view
    }
}

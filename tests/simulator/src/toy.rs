//! A console whose game is a hash of all the input that it has read.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use contra_machine::{
    Buttons, Command, Controls, Fault, Machine, MachineInfo, Output, PowerOn, SaveOwner, Sound, StateError, buttons,
};
use contra_netplay::{
    FrameCost, Pad, SEATS,
    session::{Input, Played},
    wire::{self, GameInfo},
};
use contra_player::LibraryGame;

use crate::clock::VirtualClock;

/// The time from one frame to the next.
pub const PERIOD: Duration = Duration::from_micros(16_639);
/// A game with a battery saves on each frame on which it reads this button on any pad.
pub const SAVE_BUTTON: Buttons = buttons::A;
/// The length of a state file with no filler.
pub const MIN_STATE_LEN: usize = 160;
const MAGIC: &[u8] = b"TOY";
const BATTERY_LEN: usize = 8;
const MAX_CHEATS: usize = 4;
/// The picture is one pixel, with the buttons that the game had read this many frames before.
const LAG: usize = 2;

/// A cartridge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Game {
    /// Games are the same if this is.
    pub id: u8,
    /// What its file is called.
    pub title: &'static str,
    /// Whether it saves.
    pub has_battery: bool,
    /// The length of a packed state. At least [`MIN_STATE_LEN`].
    pub state_len: usize,
    /// That of the emulator which runs it.
    pub emulation_revision: u16,
}

impl Game {
    /// A game that saves nothing.
    pub const ARCADE: Self =
        Self { id: 1, title: "Arcade", has_battery: false, state_len: MIN_STATE_LEN, emulation_revision: 1 };
    /// A game with a battery save.
    pub const QUEST: Self = Self { id: 2, title: "Quest", has_battery: true, ..Self::ARCADE };
    /// Another.
    pub const SEQUEL: Self = Self { id: 3, title: "Sequel", ..Self::QUEST };

    /// As a library lists it.
    pub fn listed(self) -> LibraryGame {
        LibraryGame { id: [self.id; 16], title: self.title.to_owned().into() }
    }
}

/// How often the game has saved to this battery.
pub fn times_saved(battery: &[u8]) -> u32 {
    battery.first_chunk().map_or(0, |count| u32::from_le_bytes(*count))
}

fn mix(hash: u64, value: u64) -> u64 {
    (hash ^ value).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(23) ^ 1
}

/// All that decides the game's future.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    /// Of all the input since power-on.
    pub input_hash: u64,
    /// Since power-on.
    pub frames: u32,
    /// Since power-on.
    pub resets: u8,
    /// How many pads are plugged in.
    pub players: u8,
    /// As the game last read them. Like a real game, it doesn't on every frame.
    pub pads: [Pad; SEATS],
    battery: [u8; BATTERY_LEN],
    has_battery: bool,
    cheats: [u8; MAX_CHEATS],
    cheat_count: u8,
}

impl Memory {
    /// Empty if the game saves nothing.
    pub fn battery(&self) -> &[u8] {
        if self.has_battery { &self.battery } else { &[] }
    }

    /// The one in a state file.
    pub fn in_state_file(file: &[u8]) -> Self {
        StateFile::read(file).unwrap().memory
    }

    /// Whether the next frame reads the pads.
    pub fn reads_pads(&self) -> bool {
        self.frames % 5 != 4
    }

    fn step(&mut self, pads: [Pad; SEATS]) -> Played {
        let reads_pads = self.reads_pads();
        self.frames += 1;
        self.input_hash = mix(self.input_hash, u32::from_le_bytes(self.cheats).into());
        if let Some(light_gun) = (Controls { pads }).light_gun() {
            let bytes = Pad { light_gun: Some(light_gun), ..Pad::default() }.to_bytes();
            self.input_hash = bytes.into_iter().fold(self.input_hash, |hash, byte| mix(hash, byte.into()));
        }
        if reads_pads {
            self.pads = pads.map(|pad| Pad::holding(pad.buttons));
            self.input_hash = pads.iter().fold(self.input_hash, |hash, pad| mix(hash, pad.buttons.into()));
            if self.has_battery && pads.iter().any(|pad| pad.buttons & SAVE_BUTTON != 0) {
                let count = u64::from(times_saved(&self.battery) + 1);
                self.battery = (mix(self.input_hash, u64::from_le_bytes(self.battery)) << 32 | count).to_le_bytes();
            }
        }
        Played { pads_read: if reads_pads { 0xF } else { 0 }, blank: false }
    }

    fn reset(&mut self) {
        self.resets = self.resets.wrapping_add(1);
    }

    fn set_cheats(&mut self, cheats: &[u8]) {
        let cheats = &cheats[..cheats.len().min(MAX_CHEATS)];
        self.cheats = [0; MAX_CHEATS];
        self.cheats[..cheats.len()].copy_from_slice(cheats);
        self.cheat_count = cheats.len() as u8;
    }

    /// What a frame of a match leads to, worked out with none of the product's code for playing one.
    #[must_use]
    pub fn after(mut self, input: &Input) -> Self {
        match input.command.as_deref().map(|command| Command::<u8>::decode(command).unwrap()) {
            None => {}
            Some(Command::Reset) => self.reset(),
            Some(Command::Cheats(cheats)) => self.set_cheats(&cheats),
            Some(Command::Load(file) | Command::Start(file) | Command::GoBack(file)) => {
                self = Self::in_state_file(&file)
            }
            Some(Command::ResetTo(_)) => unreachable!("the toy resets alike on every computer"),
            Some(Command::PlugIn(file)) => self.players = Self::in_state_file(&file).players,
            Some(Command::LoadKeepingSave(file) | Command::StartKeepingSave(file)) => {
                self = Self { battery: self.battery, ..Self::in_state_file(&file) };
            }
        }
        if !input.pads.iter().any(|pad| pad.pauses) {
            self.step(input.pads);
        }
        self
    }

    fn to_words(self) -> [u64; 5] {
        let small = [self.resets, self.players, self.has_battery.into(), self.cheat_count];
        [
            self.input_hash,
            u64::from(self.frames) << 32 | u64::from(u32::from_le_bytes(small)),
            self.pads.iter().rev().fold(0, |word, pad| word << 16 | u64::from(pad.buttons)),
            u64::from_le_bytes(self.battery),
            u32::from_le_bytes(self.cheats).into(),
        ]
    }

    fn from_words([input_hash, counts, pads, battery, cheats]: [u64; 5]) -> Self {
        let [resets, players, has_battery, cheat_count] = (counts as u32).to_le_bytes();
        Self {
            input_hash,
            frames: (counts >> 32) as u32,
            resets,
            players,
            pads: std::array::from_fn(|pad| Pad::holding((pads >> (16 * pad)) as u16)),
            battery: battery.to_le_bytes(),
            has_battery: has_battery != 0,
            cheats: (cheats as u32).to_le_bytes(),
            cheat_count,
        }
    }

    /// Equal for equal memories.
    pub fn hash(&self) -> u64 {
        self.to_words().into_iter().fold(0, mix)
    }
}

/// A moment on one computer. Its serial number goes up whenever its console makes or reads a whole state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub(crate) computer: usize,
    pub(crate) serial: u32,
}

/// A [`Memory`], and notes for the checker that are no part of its hash.
#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    /// The game.
    pub memory: Memory,
    /// The pixel of the last frame, and those of the next.
    pixels: [u32; LAG + 1],
    /// It has been on another computer since it was switched on, so its save is not this player's.
    pub(crate) is_borrowed: bool,
    /// Not 0 only in a state as [`Machine::save`] or [`Machine::read_state`] gave it. A match starts and jumps only from
    /// those, so this marks the place in a rollback's ring.
    pub(crate) serial: u32,
    /// For a state as it was read, when its file was written.
    pub(crate) written: Option<Stamp>,
}

struct StateFile {
    game_id: u8,
    memory: Memory,
    owner: SaveOwner,
    is_borrowed: bool,
    written: Stamp,
}

impl StateFile {
    /// The filler shows a lost, repeated or misplaced chunk.
    fn to_bytes(&self, len: usize) -> Vec<u8> {
        let hash = self.memory.hash();
        let mut bytes = vec![hash as u8; len];
        for (index, block) in (0..).zip(bytes.chunks_exact_mut(4096)) {
            block[4088..].copy_from_slice(&hash.wrapping_add(index).to_le_bytes());
        }
        let is_own = self.owner == SaveOwner::ThisPlayer;
        let Stamp { computer, serial } = self.written;
        let fields = wire::encode(&(self.game_id, self.memory.to_words(), is_own, self.is_borrowed, computer, serial));
        let head = [MAGIC, &[fields.len() as u8], &fields].concat();
        bytes[..head.len()].copy_from_slice(&head);
        bytes
    }

    fn read(bytes: &[u8]) -> Result<Self, StateError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(StateError::Foreign)?;
        let fields = rest.split_first().and_then(|(&len, rest)| rest.get(..len.into())).ok_or(StateError::Truncated)?;
        let (game_id, words, is_own, is_borrowed, computer, serial) =
            wire::decode(fields).map_err(|_| StateError::Damaged("its fields"))?;
        let owner = if is_own { SaveOwner::ThisPlayer } else { SaveOwner::AnotherPlayer };
        Ok(Self { game_id, memory: Memory::from_words(words), owner, is_borrowed, written: Stamp { computer, serial } })
    }
}

/// The console.
pub struct Toy {
    /// What each frame takes of its computer's time.
    pub frame_cost: FrameCost,
    /// A deliberate fault: a hidden frame plays differently from a shown one.
    pub hidden_frames_differ: bool,
    game: Game,
    pub(crate) state: State,
    /// The value of [`Memory::frames`] after which a bit flips.
    desync_at: Option<u32>,
    is_broken: bool,
    /// Each save that the game has made since the checker last looked, with the one that it was made from.
    pub(crate) saves_made: Vec<([u8; BATTERY_LEN], [u8; BATTERY_LEN])>,
    computer: usize,
    /// All of a computer's consoles count on together.
    serial: Arc<AtomicU32>,
    clock: VirtualClock,
}

impl Toy {
    pub(crate) fn new(
        game: Game,
        frame_cost: FrameCost,
        computer: usize,
        serial: Arc<AtomicU32>,
        clock: VirtualClock,
    ) -> Self {
        let memory = Memory { has_battery: game.has_battery, players: 2, ..Memory::default() };
        Self {
            frame_cost,
            hidden_frames_differ: false,
            game,
            state: State { memory, ..State::default() },
            desync_at: None,
            is_broken: false,
            saves_made: Vec::new(),
            computer,
            serial,
            clock,
        }
    }

    /// The game on screen.
    pub fn memory(&self) -> &Memory {
        &self.state.memory
    }

    /// Flips a bit on the next frame, and whenever that frame is played again, as a bug in an emulator would.
    pub fn desync(&mut self) {
        self.desync_at = Some(self.state.memory.frames + 1);
    }

    /// Every frame is a fault until it is switched off and on.
    pub fn break_down(&mut self) {
        self.is_broken = true;
    }

    pub(crate) fn serial(&self) -> u32 {
        self.serial.load(Relaxed)
    }

    pub(crate) fn next_serial(&self) -> u32 {
        self.serial.fetch_add(1, Relaxed) + 1
    }

    fn file_of(&self, state: &State, owner: SaveOwner) -> Vec<u8> {
        let written = Stamp { computer: self.computer, serial: self.next_serial() };
        let file =
            StateFile { game_id: self.game.id, memory: state.memory, owner, is_borrowed: state.is_borrowed, written };
        file.to_bytes(self.game.state_len)
    }
}

impl Machine for Toy {
    type State = State;
    type Cheat = u8;

    fn info(&self) -> MachineInfo {
        MachineInfo {
            game_id: [self.game.id; 16],
            emulation_revision: self.game.emulation_revision,
            frame_period: PERIOD,
            picture_size: (1, 1),
        }
    }

    fn game_info(&self) -> GameInfo {
        GameInfo { id: self.info().game_id, ..GameInfo::default() }
    }

    fn pad_for(&self, held: Buttons) -> Pad {
        Pad::holding(held)
    }

    fn run_frame(&mut self, controls: &Controls, output: Output<'_>) -> Result<Played, Fault> {
        if self.is_broken {
            return Err(Fault);
        }
        let is_hidden = output.picture.is_none();
        self.clock.spend(if is_hidden { self.frame_cost.hidden } else { self.frame_cost.shown });
        let memory = &mut self.state.memory;
        let earlier_save = memory.battery;
        let played = memory.step(controls.pads);
        if memory.battery != earlier_save {
            self.saves_made.push((memory.battery, earlier_save));
        }
        if self.desync_at == Some(memory.frames) || (is_hidden && self.hidden_frames_differ) {
            memory.input_hash ^= 1 << 40;
        }
        self.state.pixels.rotate_left(1);
        self.state.pixels[LAG] = memory.pads.iter().fold(0, |pixel, pad| pixel | u32::from(pad.buttons));
        if let Some(picture) = output.picture {
            picture.pixels_mut()[0] = self.state.pixels[0];
        }
        Ok(played)
    }

    fn hold_sound(&mut self, _: &mut Sound) {}

    fn reset(&mut self) {
        self.state.memory.reset();
    }

    fn power_cycle(&mut self, power_on: PowerOn, save: &[u8]) {
        let Memory { players, has_battery, cheats, cheat_count, .. } = self.state.memory;
        self.state.memory = Memory { players, has_battery, cheats, cheat_count, ..Memory::default() };
        self.state.is_borrowed &= power_on == PowerOn::RunningGamesSettings;
        self.set_battery(save);
        self.desync_at = None;
        self.is_broken = false;
    }

    fn apply_settings(&mut self, players: Option<u8>) -> bool {
        if let Some(players) = players {
            self.state.memory.players = players;
        }
        false
    }

    fn plug_in_for(&mut self, players: u8) {
        self.state.memory.players = players;
    }

    fn copy_settings_to(&self, state: &mut State, cheats: Option<&[u8]>) {
        state.memory.players = self.state.memory.players;
        if let Some(cheats) = cheats {
            state.memory.set_cheats(cheats);
        }
    }

    fn set_emulation_revision(&mut self, _: u16) {}

    fn cheats(&self) -> &[u8] {
        Self::cheats_in(&self.state)
    }

    fn cheats_in(state: &State) -> &[u8] {
        &state.memory.cheats[..state.memory.cheat_count.into()]
    }

    fn set_cheats(&mut self, cheats: &[u8]) {
        self.state.memory.set_cheats(cheats);
    }

    fn battery(&self) -> &[u8] {
        self.state.memory.battery()
    }

    fn set_battery(&mut self, save: &[u8]) {
        let len = save.len().min(self.battery().len());
        self.state.memory.battery[..len].copy_from_slice(&save[..len]);
    }

    fn battery_in(state: &State) -> &[u8] {
        state.memory.battery()
    }

    fn save_state(&self) -> State {
        State { serial: self.next_serial(), ..self.state }
    }

    fn save_state_into(&self, state: &mut State) {
        *state = self.state;
    }

    fn load_state(&mut self, state: &State) {
        self.state = State { serial: 0, written: None, ..*state };
    }

    fn hash(state: &State) -> u64 {
        state.memory.hash()
    }

    fn write_state(&self, state: &State, owner: SaveOwner, file: &mut [u8]) -> Result<(), StateError> {
        let (space, padding) = file.split_at_mut_checked(self.game.state_len).ok_or(StateError::NoRoom)?;
        padding.fill(0);
        space.copy_from_slice(&self.file_of(state, owner));
        Ok(())
    }

    fn pack_state(&self, state: &State) -> Vec<u8> {
        self.file_of(state, SaveOwner::AnotherPlayer)
    }

    fn read_state(&self, bytes: &[u8]) -> Result<(State, SaveOwner), StateError> {
        let file = StateFile::read(bytes)?;
        if file.game_id != self.game.id {
            return Err(StateError::OtherGame);
        }
        if bytes.get(..self.game.state_len).ok_or(StateError::Truncated)? != file.to_bytes(self.game.state_len) {
            return Err(StateError::Damaged("its filler"));
        }
        // A file of a player's own game is whoever's that loads it, as when they have moved to a new computer.
        let has_travelled = file.written.computer != self.computer && file.owner == SaveOwner::AnotherPlayer;
        let serial = self.next_serial();
        let state = State {
            memory: file.memory,
            pixels: Default::default(),
            is_borrowed: file.is_borrowed || has_travelled,
            serial,
            written: Some(file.written),
        };
        Ok((state, file.owner))
    }

    fn try_out(&mut self, _: &State) -> Result<(), StateError> {
        Ok(())
    }
}

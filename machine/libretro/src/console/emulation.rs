//! Runs frames in a core, and saves and loads its states.

use std::{
    cell::{Cell, RefCell},
    sync::Arc,
};

use contra_machine::{Fault, SaveOwner};
use libretro_rs::sys::RETRO_SERIALIZATION_QUIRK_CORE_VARIABLE_SIZE;

use super::{
    copies::{Cartridge, CoreCopy},
    hashing::Hashed,
};
use crate::{
    declared::CoreEvent,
    error::OpenError,
    ffi::{CoreFile, Instance},
    frontend::Lent,
    known_cores::OptionKind,
    options::{OptionSource, Values},
    state::{Fidelity, Plan, Position, RollingHash, Settings, Snapshot, State},
};

/// The snapshots of a match that are kept for their memory. The ring of states lets go of each before it is this old.
const MAX_RECYCLED: usize = 40;

pub(crate) struct Console {
    pub(crate) cartridge: Arc<Cartridge>,
    first_copy: CoreCopy,
    /// It is kept when the game leaves it, since a match and the player's own game may take turns.
    spare_copy: Option<CoreCopy>,
    is_in_spare_copy: bool,
    /// The states that are loaded now are not of the player's own game, and the core may write save files of its own.
    avoids_first_copy: bool,
    /// Of the first copy.
    power_on: Arc<Snapshot>,
    settings: Arc<Settings>,
    /// Where the game is, if that is known without saving. Whatever changes the game forgets it, but for a frame that goes
    /// into the journal.
    position: RefCell<Option<Position>>,
    recycled: Vec<Arc<Snapshot>>,
    rolling_hash: RollingHash,
    /// The shortest and the longest snapshot that the core has saved.
    snapshot_lens: Cell<(usize, usize)>,
    /// The core has refused the last state that it was given.
    is_broken: bool,
}

impl Console {
    pub(crate) fn new(core: CoreFile, cartridge: Cartridge, options: &mut dyn OptionSource) -> Result<Self, OpenError> {
        Ok(Self::around(CoreCopy::first(core, &cartridge, options)?, Arc::new(cartridge)))
    }

    /// Another console with the same game, which touches none of the player's files.
    pub(crate) fn spare(cartridge: &Arc<Cartridge>, options: &Values) -> Result<Self, OpenError> {
        Ok(Self::around(CoreCopy::spare(cartridge, options.clone())?, cartridge.clone()))
    }

    fn around(first_copy: CoreCopy, cartridge: Arc<Cartridge>) -> Self {
        let (power_on, len) = (first_copy.save(), first_copy.instance.state_len());
        let plan = if cartridge.is_tested() { Plan::new(Fidelity::Exact, len, true) } else { Plan::CAUTIOUS };
        let options = first_copy.first_options.clone();
        Self {
            cartridge,
            first_copy,
            spare_copy: None,
            is_in_spare_copy: false,
            avoids_first_copy: false,
            position: RefCell::new(Some(Position::at(power_on.clone()))),
            power_on,
            settings: Arc::new(Settings { options, devices: Default::default(), cheats: Vec::new(), plan }),
            recycled: Vec::new(),
            rolling_hash: RollingHash::default(),
            snapshot_lens: Cell::new((len, len)),
            is_broken: false,
        }
    }

    fn copy(&self) -> &CoreCopy {
        self.spare_copy.as_ref().filter(|_| self.is_in_spare_copy).unwrap_or(&self.first_copy)
    }

    fn copy_mut(&mut self) -> &mut CoreCopy {
        self.spare_copy.as_mut().filter(|_| self.is_in_spare_copy).unwrap_or(&mut self.first_copy)
    }

    /// The copy of the core that has the game.
    pub(crate) fn instance(&self) -> &Instance {
        &self.copy().instance
    }

    /// The same, for a call that changes the game. Use [`Self::instance_to_read`] for one that doesn't.
    pub(crate) fn instance_to_change(&mut self) -> &mut Instance {
        *self.position.get_mut() = None;
        self.instance_to_read()
    }

    pub(crate) fn instance_to_read(&mut self) -> &mut Instance {
        &mut self.copy_mut().instance
    }

    /// Lends the core's memory, to be read or written.
    pub(crate) fn lend_memory(&mut self) -> &mut Instance {
        // A match's memory is only read, and forgetting its journal would have this computer alone take a snapshot.
        self.position.get_mut().take_if(|position| position.journal.is_empty());
        self.instance_to_read()
    }

    pub(crate) fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    /// The options that the game was loaded with, but for the personal ones.
    pub(crate) fn first_options(&self) -> &Values {
        &self.first_copy.first_options
    }

    pub(crate) fn option_is(&self, key: &str, kind: OptionKind) -> bool {
        self.copy().is(key, kind)
    }

    pub(crate) fn set_personal_option(&mut self, key: &str, value: &str) {
        for copy in self.spare_copy.iter_mut().chain([&mut self.first_copy]) {
            copy.instance.frontend_mut().options.set(key, value);
        }
    }

    /// Changes the settings of the running game. Options that need a restart must stay as they are.
    pub(crate) fn change_settings(&mut self, settings: Settings) {
        if settings != *self.settings {
            *self.position.get_mut() = None;
            self.copy_mut().take(&settings);
            self.settings = Arc::new(settings);
        }
    }

    /// Says whose game the states that are loaded from now on are of.
    pub(crate) fn expect_game_of(&mut self, owner: SaveOwner) {
        self.avoids_first_copy = owner == SaveOwner::AnotherPlayer && !self.cartridge.is_tested();
        if self.is_in_spare_copy != self.needs_spare_copy() {
            *self.position.get_mut() = None;
        }
    }

    fn needs_spare_copy(&self) -> bool {
        self.avoids_first_copy || !self.first_copy.can_take(&self.settings.options)
    }

    /// For the player's own game, after a match: it goes back to the copy that writes to their save folder, if it can.
    pub(crate) fn leave_spare_copy(&mut self) {
        if self.is_in_spare_copy && !self.needs_spare_copy() {
            let snapshot = self.copy().save();
            self.restore(&snapshot, false);
            *self.position.get_mut() = None;
        }
    }

    pub(crate) fn battery(&self) -> &[u8] {
        self.copy().battery()
    }

    pub(crate) fn set_battery(&mut self, save: &[u8]) {
        *self.position.get_mut() = None;
        self.copy_mut().set_battery(save);
    }

    /// Switches off and on. With `has_first_options`, those that need a restart go back to what the game was loaded with.
    pub(crate) fn power_cycle(&mut self, has_first_options: bool) {
        let mut settings = Settings::clone(&self.settings);
        if has_first_options {
            let first =
                self.first_copy.first_options.iter().filter(|(key, _)| self.option_is(key, OptionKind::Restart));
            settings.options.extend(first.map(|(key, value)| (key.clone(), value.clone())));
        }
        let spare = (settings.options != self.first_copy.first_options).then(|| self.open_spare(&settings.options));
        let power_on = spare.flatten().map_or_else(|| self.power_on.clone(), |spare| spare.save());
        self.settings = Arc::new(settings);
        self.restore(&power_on, false);
        self.rolling_hash = RollingHash::default();
        if power_on.bytes.is_empty() {
            self.instance_to_change().reset();
        }
        *self.position.get_mut() = None;
    }

    /// Plays a frame that no other computer plays.
    pub(crate) fn run_frame(&mut self, lent: Lent<'_>) -> Result<(), Fault> {
        *self.position.get_mut() = None;
        self.run_in_core(lent)
    }

    /// Plays a frame of a match or a replay, in the way that every other computer does.
    pub(crate) fn run_shared_frame(&mut self, lent: Lent<'_>) -> Result<(), Fault> {
        let interval = usize::from(self.settings.plan.interval);
        let needs_snapshot = self.cartridge.known.runs_on_to_save || self.cartridge.known.loads_before_each_frame;
        let last_position = self.position.get_mut().take();
        let position = match last_position {
            Some(position) if (1..interval).contains(&position.journal.len()) => Some(position),
            Some(position) if position.journal.is_empty() => Some(self.begin_journal(position.snapshot)),
            _ if interval > 1 || needs_snapshot || self.hashed_ram().is_none() => {
                let snapshot = self.take_recycled_snapshot();
                Some(self.begin_journal(snapshot))
            }
            _ => None,
        };
        let pads = lent.pads;
        self.run_in_core(lent)?;

        let mut rolling_hash = self.rolling_hash;
        let hashed = self.hashed(position.as_ref().map_or(&[], |position| &position.snapshot.bytes));
        if hashed.is_long() {
            hashed.add_slice_to(&mut rolling_hash);
        }
        self.rolling_hash = rolling_hash;
        if let Some(mut position) = position.filter(|_| interval > 1) {
            position.journal.push(pads);
            *self.position.get_mut() = Some(position);
        }
        Ok(())
    }

    /// The game is at `snapshot`.
    fn begin_journal(&mut self, snapshot: Arc<Snapshot>) -> Position {
        match self.settings.plan.fidelity {
            Fidelity::Exact if !self.cartridge.known.loads_before_each_frame => {}
            Fidelity::Exact | Fidelity::AfterLoad => self.restore(&snapshot, false),
            Fidelity::AfterRestart => self.restore(&snapshot, true),
        }
        Position::at(snapshot)
    }

    /// Touching tens of megabytes for the first time takes longer than a frame, so an old snapshot's are used again.
    fn take_recycled_snapshot(&mut self) -> Arc<Snapshot> {
        let unused = self.recycled.iter().position(|snapshot| Arc::strong_count(snapshot) == 1);
        let mut snapshot = unused.map(|index| self.recycled.swap_remove(index)).unwrap_or_default();
        self.save_snapshot_into(&mut snapshot);
        if self.recycled.len() < MAX_RECYCLED {
            self.recycled.push(snapshot.clone());
        }
        snapshot
    }

    fn run_in_core(&mut self, lent: Lent<'_>) -> Result<(), Fault> {
        if self.is_broken {
            return Err(Fault);
        }
        self.copy_mut().run_frame(lent);
        Ok(())
    }

    fn hashed_ram(&self) -> Option<Hashed<'_>> {
        Hashed::ram_of(self.instance(), self.cartridge.known)
    }

    fn hashed<'a>(&'a self, snapshot: &'a [u8]) -> Hashed<'a> {
        self.hashed_ram().unwrap_or(Hashed::snapshot(snapshot))
    }

    /// The hash of all that is ever hashed, however long that takes.
    pub(crate) fn hash_whole_memory(&self) -> u64 {
        self.hashed_ram().map_or_else(|| Hashed::snapshot(&self.copy().save().bytes).whole(), |ram| ram.whole())
    }

    /// Overwrites the snapshot if no one else has it, and otherwise replaces it.
    fn save_snapshot_into(&self, shared: &mut Arc<Snapshot>) {
        if Arc::get_mut(shared).is_none() {
            *shared = Arc::default();
        }
        let snapshot = Arc::get_mut(shared).expect("no one else has it");
        if self.hashed_ram().is_none() {
            // A core may leave part of its snapshot unwritten, and this one's are hashed.
            snapshot.bytes.clear();
        }
        self.copy().save_into(snapshot);
        self.note_snapshot_lens((snapshot.bytes.len(), snapshot.bytes.len()));
    }

    pub(crate) fn snapshot_lens(&self) -> (usize, usize) {
        self.snapshot_lens.get()
    }

    /// Some cores have no snapshot until they have run, and that says nothing of a snapshot's length.
    pub(crate) fn note_snapshot_lens(&self, (shortest, longest): (usize, usize)) {
        let known = self.snapshot_lens.get();
        let shortest = [known.0, shortest].into_iter().filter(|&len| len > 0).min().unwrap_or(0);
        self.snapshot_lens.set((shortest, known.1.max(longest)));
    }

    /// Whether the core may be given a snapshot of this length.
    pub(crate) fn is_snapshot_len(&self, len: usize) -> bool {
        let (shortest, longest) = self.snapshot_lens.get();
        let says_it_varies =
            self.instance().frontend().state_quirks & u64::from(RETRO_SERIALIZATION_QUIRK_CORE_VARIABLE_SIZE) != 0;
        let is_near = (shortest / 2..=2 * longest).contains(&len) && (says_it_varies || shortest != longest);
        len > 0 && (len == longest || len == self.instance().state_len() || is_near)
    }

    /// A state with this snapshot, and the settings of the running game.
    pub(crate) fn state_at(&self, snapshot: Arc<Snapshot>) -> State {
        State {
            position: Position::at(snapshot),
            settings: self.settings.clone(),
            later_battery: Vec::new(),
            rolling_hash: RollingHash::default(),
            memory_hash: 0,
        }
    }

    pub(crate) fn save_state(&self) -> State {
        let mut state = self.state_at(Arc::default());
        self.save_state_into(&mut state);
        state
    }

    pub(crate) fn save_state_into(&self, state: &mut State) {
        let mut known_position = self.position.borrow_mut();
        match &*known_position {
            Some(position) => {
                state.position.snapshot = position.snapshot.clone();
                state.position.journal.clone_from(&position.journal);
            }
            None => {
                self.save_snapshot_into(&mut state.position.snapshot);
                state.position.journal.clear();
                *known_position = Some(state.position.clone());
            }
        }
        state.later_battery.clear();
        if !state.position.journal.is_empty() {
            state.later_battery.extend_from_slice(self.battery());
        }
        state.settings = self.settings.clone();
        state.rolling_hash = self.rolling_hash;
        let hashed = self.hashed(&state.position.snapshot.bytes);
        state.memory_hash = if hashed.is_long() { self.rolling_hash.value } else { hashed.whole() };
    }

    pub(crate) fn load_state(&mut self, state: &State) {
        let is_there = self.position.get_mut().as_ref().is_some_and(|position| position.is_same_as(&state.position));
        if !is_there || self.settings != state.settings {
            self.settings = state.settings.clone();
            let Position { snapshot, journal } = &state.position;
            self.restore(snapshot, !journal.is_empty() && self.settings.plan.fidelity == Fidelity::AfterRestart);
            for &pads in journal {
                // The next real frame reports the fault.
                let _ = self.run_in_core(Lent { pads, ..Lent::quiet() });
            }
            *self.position.get_mut() = Some(state.position.clone());
        }
        self.rolling_hash = state.rolling_hash;
    }

    /// Whether the core takes that state's snapshot. The game is left as it was.
    pub(crate) fn takes(&mut self, state: &State) -> bool {
        let running = self.save_state();
        self.load_state(&State { position: Position::at(state.position.snapshot.clone()), ..state.clone() });
        let is_taken = !self.is_broken;
        self.load_state(&running);
        is_taken
    }

    /// Loads a snapshot into a copy of the core that can go by the settings, which is a new one if it `restarts`.
    fn restore(&mut self, snapshot: &Snapshot, restarts: bool) {
        let (settings, was_in_spare_copy) = (self.settings.clone(), self.is_in_spare_copy);
        self.is_in_spare_copy = restarts || self.needs_spare_copy();
        let has_suitable_spare =
            !restarts && self.spare_copy.as_ref().is_some_and(|spare| spare.can_take(&settings.options));
        if self.is_in_spare_copy && !has_suitable_spare {
            self.spare_copy = None;
            self.spare_copy = self.open_spare(&settings.options);
        }
        if self.is_in_spare_copy != was_in_spare_copy {
            self.instance_to_read().frontend_mut().add_event(CoreEvent::MemoryMapChanged);
        }
        let has_copy = !self.is_in_spare_copy || self.spare_copy.is_some();
        self.is_broken = !(has_copy && self.copy_mut().restore(snapshot, &settings));
    }

    fn open_spare(&self, options: &Values) -> Option<CoreCopy> {
        let mut all_options = self.first_copy.instance.frontend().options.values().clone();
        all_options.extend(options.clone());
        let spare = CoreCopy::spare(&self.cartridge, all_options);
        let mut spare = spare.map_err(|error| log::warn!("No second copy of the inner core: {error}")).ok()?;
        spare.instance.frontend_mut().events.clear();
        Some(spare)
    }
}

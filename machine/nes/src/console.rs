//! A running NES.

use std::{
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use contra_machine::Fault;
use contra_netplay::session::Played;
use tetanes_core::{
    bus::Bus,
    common::ResetKind,
    input::{FourPlayer, JoypadBtnState, PortDevice},
    mapper::Mapper,
    memory::Src,
};

use crate::{
    board::{Board, RAM_BANK, Region},
    cartridge::{Cartridge, RomError},
    cheat::{self, Cheat, MAX_CHEATS},
    constants::EMULATION_REVISION,
    controls::{Adapter, Controls},
    engine_state::EngineState,
    fast::FastPath,
    flash::{self, Flash},
    frame::{Frame, Noticed, WantedLines},
    mat::{Mat, PluggedMat},
    mends::Mends,
    overclock::{ExtraCycles, MAX_OVERCLOCK, StandInApu},
    power_on,
    snapshot::Snapshot,
    sprites::ExtraSprites,
    waveform::{Volumes, Waveform},
    work_ram,
    zapper_light::ZapperLight,
};

const UP_AND_DOWN: u8 = 0x30;
const LEFT_AND_RIGHT: u8 = 0xC0;
const OFF_SCREEN: u16 = 1000;

/// What a frame makes besides the next state. None of it changes that state. The default is nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Output {
    /// Draw the picture.
    pub picture: bool,
    /// Also draw the sprites past a line's eighth.
    pub extra_sprites: bool,
    /// Record the sound at these volumes.
    pub sound: Option<Volumes>,
}

/// A NES with a cartridge in it.
pub struct Console {
    pub(crate) cartridge: Cartridge,
    pub(crate) bus: Box<Bus>,
    mends: Mends,
    fast_path: FastPath,
    /// What the flash chip held when the last frame ended, if the board saves to one.
    pub(crate) flash: Option<Arc<Flash>>,
    /// Whose rules the game runs by. It is [`EMULATION_REVISION`], except to play a replay from an earlier one.
    emulation_revision: u16,
    /// How many frames' worth of cycles the CPU gets in each frame besides its own.
    overclock: u8,
    stand_in_apu: StandInApu,
    mat: Option<PluggedMat>,
    pub(crate) waveform: Waveform,
    pub(crate) extra_sprites: ExtraSprites,
    pub(crate) board: Board,
    pub(crate) cheats: Arc<[Cheat]>,
    cheats_sharing_an_address: Vec<Cheat>,
    /// Lets a pad press left with right, or up with down, as no real one can.
    pub opposite_directions: bool,
    /// What the pads are plugged into.
    pub adapter: Adapter,
}

impl Console {
    /// Switches a console on. The same game and region always give the same console.
    pub fn new(cartridge: &Cartridge, region: Region) -> Result<Self, RomError> {
        Self::on_board(cartridge, Board { region, ..cartridge.board })
    }

    pub(crate) fn on_board(cartridge: &Cartridge, board: Board) -> Result<Self, RomError> {
        let bus = catch_unwind(|| board.power_on(cartridge.prg(), cartridge.chr(), cartridge.trainer()));
        let mut bus = bus.ok().flatten().ok_or(RomError::Mapper(board.mapper))?;
        let mut mends = Mends::new(board, &bus, EMULATION_REVISION);
        mends.rebuild_banks(&mut bus);
        // A state may come from a copy of the game whose header has lost the battery flag.
        let has_battery = board.battery || cartridge.board.battery;
        let has_flash = board.mapper == flash::MAPPER && has_battery && flash::can_save(cartridge.chr().len());
        Ok(Self {
            cartridge: cartridge.clone(),
            mends,
            fast_path: FastPath::new(&bus),
            flash: has_flash.then(|| Flash::new(cartridge.prg(), cartridge.prg())),
            emulation_revision: EMULATION_REVISION,
            overclock: 0,
            stand_in_apu: StandInApu::new(),
            mat: None,
            waveform: Waveform::new(&bus.apu),
            extra_sprites: ExtraSprites::default(),
            bus: Box::new(bus),
            board,
            cheats: Arc::new([]),
            cheats_sharing_an_address: Vec::new(),
            opposite_directions: false,
            adapter: Adapter::None,
        })
    }

    /// Runs by the rules of that revision from now on.
    pub fn set_emulation_revision(&mut self, revision: u16) {
        self.emulation_revision = revision;
        let ram_protection = self.mends.ram_protection;
        self.mends = Mends::new(self.board, &self.bus, revision);
        self.mends.ram_protection = ram_protection;
        self.mends.rebuild_banks(&mut self.bus);
    }

    /// How many frames' worth of cycles the CPU gets in each frame besides its own.
    pub fn overclock(&self) -> u8 {
        self.overclock
    }

    /// More than [`MAX_OVERCLOCK`] counts as that.
    pub fn set_overclock(&mut self, frames: u8) {
        self.overclock = frames.min(MAX_OVERCLOCK);
    }

    /// The mat that is plugged in.
    pub fn mat(&self) -> Option<Mat> {
        self.mat.map(|plugged| plugged.mat)
    }

    /// Plugs in that mat, or none.
    pub fn set_mat(&mut self, mat: Option<Mat>) {
        PluggedMat::change(&mut self.mat, mat);
    }

    /// Runs until the next picture is complete.
    pub fn run_frame(&mut self, controls: Controls, output: Output) -> Result<Played, Fault> {
        self.run_frame_by(controls, output, FastPath::run_frame)
    }

    /// `run` takes the engine to the end of the instruction in which the picture is completed.
    pub(crate) fn run_frame_by(
        &mut self,
        controls: Controls,
        output: Output,
        run: impl FnOnce(&mut FastPath, &mut Frame<'_>) -> Result<(), Fault>,
    ) -> Result<Played, Fault> {
        self.plug_in(controls);
        let noticed = catch_unwind(AssertUnwindSafe(|| {
            self.extra_sprites.clear();
            if let Some(volumes) = output.sound {
                self.waveform.begin(&self.bus, volumes);
            }
            // In revision 1, only the last cheat for an address counted.
            let cheats_sharing_an_address: &[Cheat] =
                if self.emulation_revision == 1 { &[] } else { &self.cheats_sharing_an_address };
            cheat::choose_for_banks(cheats_sharing_an_address, &mut self.bus);
            let mut frame = Frame {
                cheats_sharing_an_address,
                wanted_lines: WantedLines::of(output.picture, &self.bus.input),
                sound: output.sound.map(|_| &mut self.waveform),
                extra_sprites: output.extra_sprites.then_some(&mut self.extra_sprites),
                emulation_revision: self.emulation_revision,
                noticed: Noticed::default(),
                number: self.bus.ppu.frame.count,
                first_cycle: self.bus.cpu.cycle,
                extra_cycles: ExtraCycles::new(self.overclock, &self.bus, &mut self.stand_in_apu),
                mends: &mut self.mends,
                bus: &mut self.bus,
            };
            run(&mut self.fast_path, &mut frame)?;
            frame.bus.clock_sync();
            frame.record_sound();
            let noticed = frame.noticed;
            self.end_frame(noticed);
            Ok(noticed)
        }));
        let noticed = noticed.unwrap_or(Err(Fault))?;
        // Through an adapter, a game may read a later pad in a frame that leaves the first alone. A mat's reads go unnoticed.
        let pads_read = if self.adapter == Adapter::None && self.mat.is_none() { noticed.ports_read } else { 0xF };
        Ok(Played { pads_read, blank: !self.bus.ppu.mask_rendering_enabled })
    }

    fn plug_in(&mut self, controls: Controls) {
        if controls.zapper.is_some() {
            ZapperLight::plug_in(&mut self.bus);
        }
        let input = &mut self.bus.input;
        for (pad, mut buttons) in input.joypads.iter_mut().zip(controls.pads) {
            for axis in [UP_AND_DOWN, LEFT_AND_RIGHT] {
                if buttons & axis == axis && !self.opposite_directions {
                    buttons &= !axis;
                }
            }
            pad.buttons = JoypadBtnState::from_bits_truncate(buttons.into());
        }
        // The engine's own setter also resets the pads, which a restore must not.
        input.four_player = match self.adapter {
            Adapter::None => FourPlayer::Disabled,
            Adapter::FourScore => FourPlayer::FourScore,
            Adapter::Famicom => FourPlayer::Satellite,
        };
        let aim = controls.zapper.unwrap_or_default();
        input.ports[1] = if controls.zapper.is_some() { PortDevice::Zapper } else { PortDevice::Joypad };
        // The engine counts this down each cycle; it outlasts a frame.
        input.zapper.triggered = if aim.trigger { 100_000.0 } else { 0.0 };
        input.zapper.x = aim.at.map_or(OFF_SCREEN, |(x, _)| x.into());
        input.zapper.y = aim.at.map_or(OFF_SCREEN, |(_, y)| y.into());
        PluggedMat::connect(self.mat, controls.steps, input);
    }

    fn end_frame(&mut self, noticed: Noticed) {
        let bus = &mut *self.bus;
        // Reads are patched already; this makes a frozen byte show in memory viewers too.
        for cheat in self.cheats.iter().filter(|cheat| cheat.address < 0x800 && cheat.only_if.is_none()) {
            bus.poke(cheat.address, cheat.value);
        }
        // A restore rebuilds MMC5's banks a little differently from how they were, so every frame ends that way.
        if matches!(bus.mapper, Mapper::Exrom(_)) {
            self.mends.rebuild_banks(bus);
        }
        power_on::mirror_chip_memory(bus);
        self.mat = self.mat.map(|plugged| PluggedMat::of(plugged.mat, &bus.input.power_pad));
        if noticed.used_flash {
            self.copy_flash_if_changed();
        }
    }

    fn copy_flash_if_changed(&mut self) {
        let content = self.bus.memory.region_ref(Src::PrgRom);
        if let Some(flash) = self.flash.as_mut().filter(|flash| *flash.content != *content) {
            *flash = Flash::new(content, self.cartridge.prg());
        }
    }

    /// Presses the reset button.
    pub fn reset(&mut self) {
        self.bus.reset(ResetKind::Soft);
        // The engine's reset wipes the Namco 163's own RAM, which may hold the save.
        if self.emulation_revision > 1 && power_on::has_chip_memory(&self.bus.memory) {
            self.bus.mapper.restore_battery(&self.bus.memory);
        }
        self.mends.map_banks(&mut self.bus);
        self.bus.clock_sync();
    }

    /// Switches it off and on, as a console of that region or else of the same one. Cheats and what is plugged in stay, and
    /// the battery save is lost.
    pub fn power_cycle(&mut self, region: Option<Region>) {
        let board = region.map_or(self.board, |region| Board { region, ..self.cartridge.board });
        let fresh = Self::on_board(&self.cartridge, board).expect("its board has been built before");
        let cheats = self.cheats.clone();
        let Self { opposite_directions, adapter, overclock, mat, .. } = *self;
        *self = Self { opposite_directions, adapter, overclock, mat, ..fresh };
        self.patch(cheats);
    }

    /// A new snapshot of this console.
    pub fn snapshot(&self) -> Snapshot {
        let (board, battery, cheats) = (self.board, self.battery_range(), self.cheats.clone());
        let Self { opposite_directions, adapter, overclock, mat, .. } = *self;
        Snapshot {
            board,
            battery,
            cheats,
            opposite_directions,
            adapter,
            engine: EngineState::of(&self.bus),
            flash: self.flash.clone(),
            ram_protection: self.mends.ram_protection,
            overclock,
            mat,
            is_from_revision_1: false,
        }
    }

    /// Overwrites `snapshot` with this console, reusing its memory.
    pub fn capture(&self, snapshot: &mut Snapshot) {
        snapshot.board = self.board;
        snapshot.battery = self.battery_range();
        snapshot.cheats = self.cheats.clone();
        snapshot.opposite_directions = self.opposite_directions;
        snapshot.adapter = self.adapter;
        snapshot.ram_protection = self.mends.ram_protection;
        snapshot.overclock = self.overclock;
        snapshot.mat = self.mat;
        snapshot.is_from_revision_1 = false;
        snapshot.flash.clone_from(&self.flash);
        snapshot.engine.capture(&self.bus);
    }

    /// Goes to a snapshot of the same game, on whichever board and region it was taken.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        if snapshot.board != self.board {
            let rebuilt = Self::on_board(&self.cartridge, snapshot.board).expect("its board has been built before");
            let revision = std::mem::replace(self, rebuilt).emulation_revision;
            self.set_emulation_revision(revision);
        }
        if let (Some(ours), Some(theirs)) = (&mut self.flash, &snapshot.flash)
            && !Arc::ptr_eq(ours, theirs)
        {
            self.bus.memory.region_mut(Src::PrgRom).copy_from_slice(&theirs.content);
            *ours = theirs.clone();
        }
        if !Arc::ptr_eq(&self.cheats, &snapshot.cheats) {
            self.patch(snapshot.cheats.clone());
        }
        self.opposite_directions = snapshot.opposite_directions;
        self.adapter = snapshot.adapter;
        self.overclock = snapshot.overclock;
        self.mat = snapshot.mat;
        snapshot.engine.restore(&mut self.bus);
        self.mends.ram_protection = snapshot.ram_protection;
        self.mends.rebuild_banks(&mut self.bus);
    }

    /// Replaces the cheats with the first [`MAX_CHEATS`] of these.
    pub fn set_cheats(&mut self, cheats: &[Cheat]) {
        self.patch(cheats[..cheats.len().min(MAX_CHEATS)].into());
    }

    fn patch(&mut self, cheats: Arc<[Cheat]>) {
        self.bus.patches.clear();
        for cheat in cheats.iter() {
            cheat.put_in(&mut self.bus);
        }
        self.cheats_sharing_an_address = cheat::sharing_an_address(&cheats);
        self.cheats = cheats;
    }

    /// The cheats in force.
    pub fn cheats(&self) -> &[Cheat] {
        &self.cheats
    }

    /// The game in it.
    pub fn cartridge(&self) -> &Cartridge {
        &self.cartridge
    }

    /// Frames since the last reset.
    pub fn frame_count(&self) -> u32 {
        self.bus.ppu.frame.count
    }

    /// The region that this console is timed for.
    pub fn region(&self) -> Region {
        self.board.region
    }

    /// The console's 2 KiB of RAM.
    pub fn ram(&mut self) -> &mut [u8] {
        self.bus.wram_mut()
    }

    /// The cartridge's first 8 KiB of RAM, at $6000.
    pub fn work_ram(&mut self) -> &mut [u8] {
        &mut self.bus.memory.region_mut(Src::PrgRam)[..RAM_BANK]
    }

    /// What the game's `.srm` file would hold; empty if it saves nothing.
    pub fn battery(&self) -> &[u8] {
        self.flash.as_ref().map_or_else(|| &self.bus.memory.ram()[self.battery_range()], |flash| &flash.content)
    }

    /// Whether the save is the flash chip that also holds the program, so that only a whole one makes sense.
    pub fn saves_to_flash(&self) -> bool {
        self.flash.is_some()
    }

    /// Overwrites as much of the battery RAM as `save` covers.
    pub fn set_battery(&mut self, save: &[u8]) {
        if self.saves_to_flash() {
            let content = self.bus.memory.region_mut(Src::PrgRom);
            let len = content.len().min(save.len());
            content[..len].copy_from_slice(&save[..len]);
            return self.copy_flash_if_changed();
        }
        let range = self.battery_range();
        let Bus { memory, mapper, .. } = &mut *self.bus;
        let len = range.len().min(save.len());
        memory.ram_mut()[range][..len].copy_from_slice(&save[..len]);
        if power_on::has_chip_memory(memory) {
            mapper.restore_battery(memory);
        }
    }

    /// The part of the cartridge's RAM that other emulators keep in a `.srm` file.
    pub(crate) fn battery_range(&self) -> Range<usize> {
        // A state may come from a copy of the game whose header has lost the flag.
        let battery = self.board.battery || self.cartridge.board.battery;
        work_ram::save_range(Board { battery, ..self.board }, &self.bus.memory)
    }
}

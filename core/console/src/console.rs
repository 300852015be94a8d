//! A running NES.

use std::{
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use tetanes_core::{
    bus::Bus,
    common::ResetKind,
    input::{FourPlayer, JoypadBtnState},
    mapper::Mapper,
    memory::Src,
    patch::Patch,
};

use crate::{
    board::{self, Board, Region},
    cartridge::{Cartridge, RomError},
    cheat::{Cheat, MAX_CHEATS},
    controls::{Adapter, Controls},
    machine::Machine,
    snapshot::Snapshot,
    sprites::ExtraSprites,
    waveform::{Volumes, Waveform},
};

/// The longest frame, Dendy's, has 35,464 cycles, and an instruction takes at least two.
const MAX_INSTRUCTIONS: usize = 40_000;
/// The engine panics on some reads of $2004 in a full line of sprites. That costs a game one instruction, the same on
/// every machine, and only this many in a frame count as a fault.
const MAX_STUMBLES: usize = 32;
const UP_AND_DOWN: u8 = 0x30;
const LEFT_AND_RIGHT: u8 = 0xC0;
const WORK_RAM_LEN: usize = 0x2000;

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

/// What happened in a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Played {
    /// A bit for each pad whose buttons the game may have seen.
    pub pads_read: u8,
    /// Rendering was off, as it is between scenes.
    pub blank: bool,
}

/// The engine broke down inside a frame. The console means nothing until it is restored.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the emulated console broke down")]
pub struct Fault;

/// A NES with a cartridge in it.
pub struct Console {
    pub(crate) cartridge: Cartridge,
    pub(crate) bus: Box<Bus>,
    pub(crate) waveform: Waveform,
    pub(crate) extra_sprites: ExtraSprites,
    pub(crate) board: Board,
    pub(crate) cheats: Arc<[Cheat]>,
    /// Lets a pad press left with right, or up with down, as no real one can.
    pub opposite_directions: bool,
    /// What the pads are plugged into.
    pub adapter: Adapter,
    /// See [`Snapshot::borrowed`].
    pub borrowed: bool,
}

impl Console {
    /// Switches a console on. The same game and region always give the same console.
    pub fn new(cartridge: &Cartridge, region: Region) -> Result<Self, RomError> {
        Self::on_board(cartridge, Board { region, ..cartridge.board })
    }

    pub(crate) fn on_board(cartridge: &Cartridge, board: Board) -> Result<Self, RomError> {
        let bus = catch_unwind(|| board.power_on(cartridge.prg(), cartridge.chr(), cartridge.trainer()));
        let bus = bus.ok().flatten().ok_or(RomError::Mapper(board.mapper))?;
        Ok(Self {
            cartridge: cartridge.clone(),
            waveform: Waveform::new(&bus.apu),
            extra_sprites: ExtraSprites::default(),
            bus: Box::new(bus),
            board,
            cheats: Arc::new([]),
            opposite_directions: false,
            adapter: Adapter::None,
            borrowed: false,
        })
    }

    /// Runs until the next picture is complete.
    pub fn run_frame(&mut self, controls: Controls, output: Output) -> Result<Played, Fault> {
        self.plug_in(controls);
        self.extra_sprites.clear();
        if let Some(volumes) = output.sound {
            self.waveform.begin(&self.bus, volumes);
        }
        // Through an adapter, a game may read a later pad in a frame that leaves the first alone.
        let (frame, mut pads_read) = (self.frame_count(), if self.adapter == Adapter::None { 0 } else { 0xF });
        let mut attempt =
            || catch_unwind(AssertUnwindSafe(|| self.run_instructions(frame, output, &mut pads_read))).ok();
        (0..MAX_STUMBLES).find_map(|_| attempt()).ok_or(Fault)??;
        Ok(Played { pads_read, blank: !self.bus.ppu.mask_rendering_enabled })
    }

    fn plug_in(&mut self, controls: Controls) {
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
        input.zapper.connected = controls.zapper.is_some();
        // The engine counts this down each cycle; it outlasts a frame.
        input.zapper.triggered = if aim.trigger { 100_000.0 } else { 0.0 };
        (input.zapper.x, input.zapper.y) = aim.at.map_or((1000, 1000), |(x, y)| (x.into(), y.into()));
    }

    fn run_instructions(&mut self, frame: u32, output: Output, pads_read: &mut u8) -> Result<(), Fault> {
        let Self { bus, waveform, extra_sprites, cheats, .. } = self;
        let bus = &mut **bus;
        let unseen = !output.picture && !bus.input.zapper.connected;
        for _ in 0..MAX_INSTRUCTIONS {
            // The engine's shortcut finds sprite 0 hits by slightly different rules, so those lines are drawn.
            bus.ppu.skip_rendering = unseen && !bus.ppu.spr_zero_visible;
            let shifted = [bus.input.joypads[0].index, bus.input.joypads[1].index];
            let line = bus.ppu.scanline;
            bus.clock_instr();
            for (port, shifted) in shifted.into_iter().enumerate() {
                let pad = &bus.input.joypads[port];
                if pad.index > shifted || pad.strobe && bus.cpu.operand == 0x4016 + port as u16 {
                    *pads_read |= 1 << port;
                }
            }
            if output.sound.is_some() {
                waveform.follow(bus);
            }
            if output.extra_sprites && bus.ppu.scanline != line {
                extra_sprites.find(bus, line);
            }
            if bus.ppu.frame.count != frame {
                bus.clock_sync();
                if output.sound.is_some() {
                    waveform.follow(bus);
                }
                // Reads are patched already; this makes a frozen byte show in memory viewers too.
                for cheat in cheats.iter().filter(|cheat| cheat.address < 0x800 && cheat.only_if.is_none()) {
                    bus.poke(cheat.address, cheat.value);
                }
                // A restore rebuilds MMC5's banks a little differently from how they were, so every frame ends that way.
                if matches!(bus.mapper, Mapper::Exrom(_)) {
                    bus.rebuild_mapper_state();
                }
                board::mirror_chip_memory(bus);
                return Ok(());
            }
        }
        Err(Fault)
    }

    /// Presses the reset button.
    pub fn reset(&mut self) {
        self.bus.reset(ResetKind::Soft);
        self.bus.clock_sync();
    }

    /// This console as it would be if it were switched off and on, with that save in its cartridge.
    #[must_use]
    pub fn restarted(&self, save: &[u8]) -> Self {
        let fresh = Self::on_board(&self.cartridge, self.board).expect("its board has been built before");
        let Self { opposite_directions, adapter, borrowed, .. } = *self;
        let mut console = Self { opposite_directions, adapter, borrowed, ..fresh };
        console.patch(self.cheats.clone());
        console.set_battery(save);
        console
    }

    /// A new snapshot of this console.
    pub fn snapshot(&self) -> Snapshot {
        let (board, battery, cheats) = (self.board, self.battery_range(), self.cheats.clone());
        let Self { opposite_directions, adapter, borrowed, .. } = *self;
        Snapshot { board, battery, cheats, opposite_directions, adapter, borrowed, machine: Machine::of(&self.bus) }
    }

    /// Overwrites `snapshot` with this console, reusing its memory.
    pub fn capture(&self, snapshot: &mut Snapshot) {
        (snapshot.board, snapshot.battery, snapshot.cheats) = (self.board, self.battery_range(), self.cheats.clone());
        (snapshot.opposite_directions, snapshot.borrowed) = (self.opposite_directions, self.borrowed);
        snapshot.adapter = self.adapter;
        snapshot.machine.capture(&self.bus);
    }

    /// Gives `state` what the player has chosen here, so that loading it changes no setting.
    pub fn share_settings(&self, state: &mut Snapshot, cheats_too: bool) {
        (state.opposite_directions, state.adapter) = (self.opposite_directions, self.adapter);
        if cheats_too {
            state.cheats = self.cheats.clone();
        }
    }

    /// Goes to a snapshot of the same game, on whichever board and region it was taken.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        if snapshot.board != self.board {
            *self = Self::on_board(&self.cartridge, snapshot.board).expect("a snapshot's board has been built before");
        }
        if !Arc::ptr_eq(&self.cheats, &snapshot.cheats) {
            self.patch(snapshot.cheats.clone());
        }
        (self.opposite_directions, self.borrowed) = (snapshot.opposite_directions, snapshot.borrowed);
        self.adapter = snapshot.adapter;
        snapshot.machine.restore(&mut self.bus);
    }

    /// Replaces the cheats with the first [`MAX_CHEATS`] of these.
    pub fn set_cheats(&mut self, cheats: &[Cheat]) {
        self.patch(cheats[..cheats.len().min(MAX_CHEATS)].into());
    }

    fn patch(&mut self, cheats: Arc<[Cheat]>) {
        self.bus.patches.clear();
        for cheat in cheats.iter() {
            self.bus.patches.insert(Patch::new(cheat.address, cheat.value, cheat.only_if));
        }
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
        &mut self.bus.memory.region_mut(Src::PrgRam)[..WORK_RAM_LEN]
    }

    /// What the game's `.srm` file would hold; empty if it saves nothing.
    pub fn battery(&self) -> &[u8] {
        &self.bus.memory.ram()[self.battery_range()]
    }

    /// Overwrites as much of the battery RAM as `save` covers.
    pub fn set_battery(&mut self, save: &[u8]) {
        let range = self.battery_range();
        let Bus { memory, mapper, .. } = &mut *self.bus;
        let len = range.len().min(save.len());
        memory.ram_mut()[range][..len].copy_from_slice(&save[..len]);
        if board::has_chip_memory(memory) {
            mapper.restore_battery(memory);
        }
    }

    /// The part of the cartridge's RAM that other emulators keep in a `.srm` file.
    pub(crate) fn battery_range(&self) -> Range<usize> {
        let (work_ram, all) = (self.bus.memory.region_ref(Src::PrgRam).len(), self.bus.memory.sram().len());
        match self.board.mapper {
            // Bandai's boards save to an EEPROM, which headers seldom flag.
            16 | 157 | 159 if all > work_ram => work_ram..all,
            // A state may come from a copy of the game whose header has lost the flag.
            _ if !self.board.battery && !self.cartridge.board.battery => 0..0,
            // The engine gives MMC1 32 KiB and maps only the first 8.
            1 | 155 => 0..WORK_RAM_LEN,
            _ => 0..all,
        }
    }
}

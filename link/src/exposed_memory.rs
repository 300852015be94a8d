//! The inner core's memory, as the frontend sees it.
//!
//! These consoles have a hundred times the NES's memory, and copying it all would slow every frame down. So RAM and video
//! RAM are kept up to date only once the frontend has asked where they are. ROM is not shown.

use std::{cell::Cell, ops::Range};

use contra_inner_core::{InnerCore, MemoryArea};
use contra_libretro_edge::{Frontend, Mirror};
use contra_machine::Machine;
use libretro_rs::sys::{RETRO_MEMORY_RTC, RETRO_MEMORY_SAVE_RAM, RETRO_MEMORY_SYSTEM_RAM, RETRO_MEMORY_VIDEO_RAM};

/// Memory that the frontend asks for by its id.
struct NamedMemory {
    id: u32,
    mirror: Mirror,
    is_wanted: bool,
}

/// Memory behind the map. Many areas of a map may show parts of one block.
struct Block {
    /// The area that shows all of it.
    area: usize,
    mirror: Mirror,
}

/// The index of a block, and a range of its bytes.
type PartOfBlock = (usize, Range<usize>);

struct Map {
    areas: Vec<(MemoryArea, Option<PartOfBlock>)>,
    blocks: Vec<Block>,
}

impl Map {
    fn of(machine: &mut InnerCore) -> Self {
        let mut map =
            Self { areas: machine.memory_map().into_iter().map(|area| (area, None)).collect(), blocks: Vec::new() };
        let mut longest_first = Vec::from_iter(0..map.areas.len());
        longest_first.sort_by_key(|&area| std::cmp::Reverse(map.areas[area].0.len));
        let mut addresses_of_blocks: Vec<Range<usize>> = Vec::new();
        for area in longest_first {
            let memory = machine.mapped_memory(area);
            let (start, end) = (memory.as_ptr().addr(), memory.as_ptr().addr() + memory.len());
            if memory.is_empty() {
                continue;
            }
            let known = addresses_of_blocks.iter().position(|block| block.start <= start && end <= block.end);
            let block = known.unwrap_or_else(|| {
                map.blocks.push(Block { area, mirror: Mirror::of(memory) });
                addresses_of_blocks.push(start..end);
                map.blocks.len() - 1
            });
            let block_start = addresses_of_blocks[block].start;
            map.areas[area].1 = Some((block, start - block_start..end - block_start));
        }
        map
    }

    fn declare(&self, frontend: &Frontend) -> bool {
        let areas = self.areas.iter().map(|(area, place)| contra_libretro_edge::MemoryArea {
            memory: place.clone().map_or(&[], |(block, part)| &self.blocks[block].mirror.cells()[part]),
            flags: area.flags,
            start: area.start,
            select: area.select,
            disconnect: area.disconnect,
            len: area.len,
            address_space: area.address_space.as_deref(),
        });
        frontend.declare_memory(&Vec::from_iter(areas))
    }
}

pub(crate) struct ExposedMemory {
    /// RAM and video RAM.
    named: [NamedMemory; 2],
    /// The cartridge's clock, which the frontend stores beside the save.
    clock: Mirror,
    save: Mirror,
    /// Achievements read it, so it shows only a game that this player has a part in.
    map: Map,
    /// The frontend has taken the map.
    is_mapped: bool,
}

impl ExposedMemory {
    pub(crate) fn new(machine: &mut InnerCore, save_len: usize) -> Self {
        let named = [RETRO_MEMORY_SYSTEM_RAM, RETRO_MEMORY_VIDEO_RAM].map(|id| NamedMemory {
            id,
            mirror: Mirror::of(machine.memory(id)),
            is_wanted: false,
        });
        let mut save = Mirror::new(save_len);
        save.write(machine.battery());
        Self {
            named,
            clock: Mirror::of(machine.memory(RETRO_MEMORY_RTC)),
            save,
            map: Map::of(machine),
            is_mapped: false,
        }
    }

    pub(crate) fn with_id(&self, id: u32) -> &[Cell<u8>] {
        match id {
            RETRO_MEMORY_SAVE_RAM => self.save.cells(),
            RETRO_MEMORY_RTC => self.clock.cells(),
            _ => self.named.iter().find(|memory| memory.id == id).map_or(&[], |memory| memory.mirror.cells()),
        }
    }

    pub(crate) fn start_showing(&mut self, machine: &mut InnerCore, id: u32) {
        if let Some(memory) = self.named.iter_mut().find(|memory| memory.id == id) {
            memory.is_wanted = true;
            memory.mirror.write(machine.memory(id));
        }
    }

    /// Returns whether the frontend has taken the map.
    pub(crate) fn declare(&mut self, frontend: &Frontend) -> bool {
        self.is_mapped = self.map.declare(frontend);
        self.is_mapped
    }

    /// The inner core has declared its map again.
    pub(crate) fn follow_map(&mut self, frontend: &Frontend, machine: &mut InnerCore) {
        // Achievements keep pointers into a map for as long as they like, so its memory is replaced only if it has to be.
        if !machine.memory_map().iter().eq(self.map.areas.iter().map(|(area, _)| area)) {
            let old_map = std::mem::replace(&mut self.map, Map::of(machine));
            if !self.declare(frontend) {
                // The frontend may still have it.
                std::mem::forget(old_map);
            }
        }
    }

    /// `is_own_clock` says that the game on screen is the player's own.
    pub(crate) fn show(&mut self, machine: &mut InnerCore, earns_achievements: bool, is_own_clock: bool) {
        for memory in self.named.iter_mut().filter(|memory| memory.is_wanted) {
            memory.mirror.write(machine.memory(memory.id));
        }
        for block in self.map.blocks.iter_mut().filter(|_| self.is_mapped && earns_achievements) {
            block.mirror.write(machine.mapped_memory(block.area));
        }
        if is_own_clock && !self.clock.cells().is_empty() {
            self.clock.write(machine.memory(RETRO_MEMORY_RTC));
        }
    }

    pub(crate) fn take_changes(&mut self, machine: &mut InnerCore) {
        for memory in self.named.iter_mut().filter(|memory| memory.is_wanted && memory.mirror.is_changed()) {
            memory.mirror.take_changes(machine.memory(memory.id));
        }
        for block in self.map.blocks.iter_mut().filter(|_| self.is_mapped) {
            if block.mirror.is_changed() {
                block.mirror.take_changes(machine.mapped_memory(block.area));
            }
        }
        if self.clock.is_changed() {
            self.clock.take_changes(machine.memory(RETRO_MEMORY_RTC));
        }
    }

    pub(crate) fn show_save(&mut self, save: &[u8]) {
        self.save.write(save);
    }

    /// The whole save, if the frontend has loaded one or written to it.
    pub(crate) fn take_save_change(&mut self) -> Option<Vec<u8>> {
        let file: Vec<u8> = self.save.is_changed().then(|| self.save.cells().iter().map(Cell::get).collect())?;
        self.save.write(&file);
        Some(file)
    }
}

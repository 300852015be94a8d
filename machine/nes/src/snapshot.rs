//! A console between two frames, in memory.

use std::{ops::Range, sync::Arc};

use bincode::{
    config::{Configuration, Fixint, Limit, LittleEndian},
    enc::write::Writer,
    error::EncodeError,
};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::{
    board::{Board, WorkRam},
    cheat::Cheat,
    controls::Adapter,
    engine_state::EngineState,
    flash::Flash,
    mat::PluggedMat,
};

/// Fixed-width integers keep each field at its offset from frame to frame, which rewind's deltas rely on.
pub(crate) const ENCODING: Configuration<LittleEndian, Fixint, Limit<{ 64 << 10 }>> =
    bincode::config::standard().with_fixed_int_encoding().with_limit();

/// Everything that decides a console's future, given its game and input.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) board: Board,
    pub(crate) battery: Range<usize>,
    pub(crate) cheats: Arc<[Cheat]>,
    pub(crate) opposite_directions: bool,
    pub(crate) adapter: Adapter,
    pub(crate) engine: EngineState,
    pub(crate) flash: Option<Arc<Flash>>,
    /// See [`crate::mends::Mends::ram_protection`].
    pub(crate) ram_protection: Option<u8>,
    pub(crate) overclock: u8,
    pub(crate) mat: Option<PluggedMat>,
    /// It is as a file from emulation revision 1 had it. That is not part of the state.
    pub(crate) is_from_revision_1: bool,
}

/// The parts of a state that emulation revision 1 didn't have. They are neither stored nor hashed while they are all at their
/// defaults, as they are throughout a replay from then. The order is part of the state format.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Additions {
    pub(crate) work_ram: Option<WorkRam>,
    pub(crate) ram_protection: Option<u8>,
    pub(crate) overclock: u8,
    pub(crate) mat: Option<PluggedMat>,
}

impl Snapshot {
    pub(crate) fn additions(&self) -> Option<Additions> {
        let Self { board, ram_protection, overclock, mat, .. } = *self;
        let additions = Additions { work_ram: board.work_ram, ram_protection, overclock, mat };
        (additions != Additions::default()).then_some(additions)
    }

    /// Equal for equal consoles, whatever their sound and picture settings and held buttons.
    pub fn hash(&self) -> u64 {
        let mut hasher = Hasher(Xxh3Default::new());
        let fields = (self.board, &*self.cheats, self.opposite_directions, self.adapter, &self.engine.registers);
        bincode::serde::encode_into_writer(fields, &mut hasher, ENCODING).expect("hashing can't fail");
        hasher.0.update(&self.engine.ram);
        hasher.0.update(&self.engine.cartridge_ram);
        if let Some(flash) = self.changed_flash() {
            hasher.0.update(&flash.hash_of_changes.to_le_bytes());
        }
        if let Some(additions) = self.additions() {
            bincode::serde::encode_into_writer(additions, &mut hasher, ENCODING).expect("hashing can't fail");
        }
        hasher.0.digest()
    }

    /// The flash chip, if there is one and it differs from the ROM.
    pub(crate) fn changed_flash(&self) -> Option<&Flash> {
        self.flash.as_deref().filter(|flash| !flash.changes.is_empty())
    }

    /// What the game's `.srm` file would hold.
    pub fn battery(&self) -> &[u8] {
        self.flash.as_ref().map_or_else(|| &self.engine.cartridge_ram[self.battery.clone()], |flash| &flash.content)
    }
}

struct Hasher(Xxh3Default);

impl Writer for Hasher {
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        self.0.update(bytes);
        Ok(())
    }
}
